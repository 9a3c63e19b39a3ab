/* The way of a sample: a worker chunk results each chunk (plan, group, constants), the chunk
 * results are merged into a pending sums in order, and at the end each kind is settled into the
 * model. */
#include "profile/collect/collector.h"

enum {
    MAX_REMARKS = 100
};

static void keep_as_remark(void *context, message_level level, const char *text)
{
    profile *model = context;
    if (model->remarks.count >= MAX_REMARKS)
        return;
    jfr_buffer remark = {0};
    jfr_buffer_printf(&remark, "%s%s", remark_prefix(level), text);
    profile_add_remark(model, jfr_buffer_text(&remark));
    model->failed |= remark.failed;
    jfr_buffer_free(&remark);
}

static jfr_status work(void *context, const scan_chunk *chunk, unsigned worker, void **result,
                       jfr_error *err)
{
    collector *self = context;
    event_plan *plan = &self->plans[worker];
    JFR_TRY(plan_bind(plan, jfr_chunk_schema(chunk->chunk), &self->request, err));
    chunk_result *partial = *result = calloc(1, sizeof *partial);
    if (!partial)
        return jfr_fail_nomem(err);
    JFR_TRY(chunk_result_build(partial, chunk, plan, &self->request, err));
    const scan_visitor *companion = self->request.options->companion;
    if (!companion || !companion->work || !(partial->event_sources & LIVE_SOURCES))
        return JFR_OK;
    return companion->work(companion->context, chunk, worker, &partial->companion_result, err);
}

static jfr_status merge(void *context, const scan_chunk *chunk, void *result, jfr_error *err)
{
    collector *self = context;
    chunk_result *partial = result;
    JFR_TRY(merge_chunk_result(self, chunk, partial, err));
    const scan_visitor *companion = self->request.options->companion;
    return companion ? companion->merge(companion->context, chunk, partial->companion_result, err)
                     : JFR_OK;
}

static void release(void *context, void *result)
{
    const scan_visitor *companion = ((const collector *)context)->request.options->companion;
    chunk_result *partial = result;
    if (partial->companion_result && companion->release)
        companion->release(companion->context, partial->companion_result);
    chunk_result_free(partial);
    free(partial);
}

static int compare_pauses(const void *left, const void *right)
{
    const profile_pause *a = left, *b = right;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void note_time_span(const collector *self)
{
    profile *model = self->model;
    JFR_VEC_FOR_EACH (stream, &self->streams->list) {
        model->start_ns =
            model->start_ns ? JFR_MIN(model->start_ns, stream->start_ns) : stream->start_ns;
        model->end_ns = JFR_MAX(model->end_ns, stream->end_ns);
    }
    model->from_ns = self->request.from_ns;
    model->to_ns = self->request.to_ns;
    model->bucket_ns = self->request.options->bucket_ns;
    jfr_vec_sort(&model->gc_pauses, compare_pauses);
}

static void add_processes(const collector *self)
{
    profile *model = self->model;
    size_t first = model->processes.count;
    JFR_VEC_FOR_EACH (stream, &self->streams->list) {
        if (first + stream->process == model->processes.count &&
            !jfr_vec_push(&model->processes,
                          (profile_process){stream->jvm, stream->start_ns, stream->end_ns})) {
            model->failed = true;
            return;
        }
        profile_process *process = &model->processes.items[first + stream->process];
        process->start_ns = JFR_MIN(process->start_ns, stream->start_ns);
        process->end_ns = JFR_MAX(process->end_ns, stream->end_ns);
    }
}

static jfr_status finish_profile(collector *self, jfr_error *err)
{
    note_time_span(self);
    sort_spans(self);
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!(self->request.kinds & KIND_BIT(kind)))
            continue;
        kind_outcome outcome;
        JFR_TRY(select_source(self, kind, &outcome, err));
        bool has_samples = self->model->series[kind].samples.count > 0;
        if (has_samples || self->request.options->kinds)
            say_kind_notes(self, kind, &outcome);
        if (has_samples && self->request.options->first_kind_only)
            break;
    }
    add_processes(self);
    say_closing_notes(self);
    return self->model->failed ? jfr_fail_nomem(err) : JFR_OK;
}

static void collector_free(collector *self, unsigned jobs)
{
    for (unsigned worker = 0; self->plans && worker < jobs; worker++)
        plan_free(&self->plans[worker]);
    free(self->plans);
    JFR_VEC_FOR_EACH (state, &self->stream_states) {
        jfr_idmap_free(&state->known_threads);
        jfr_idmap_free(&state->unfreed);
    }
    jfr_vec_free(&self->stream_states);
    jfr_vec_free(&self->spans);
    pending_free(&self->pending);
}

jfr_status profile_collect(profile *model, const scan_options *walk, const collect_options *options,
                           stream_table *streams, jfr_error *err)
{
    message_tap remarks = {walk->messages, keep_as_remark, model};
    collector self = {.model = model, .streams = streams, .messages = sink_through(&remarks)};
    time_window window;
    jfr_status status = time_window_open(&window, &options->range, walk, err);
    if (status == JFR_OK)
        status = request_make(&self.request, options, window.from_ns, window.to_ns, err);
    if (status == JFR_OK) {
        window.walk.messages = self.messages;
        self.plans = calloc(walk->jobs, sizeof *self.plans);
        scan_visitor visitor = {work, merge, release, &self};
        status =
            self.plans ? scan_run(&window.walk, &visitor, 1, streams, err) : jfr_fail_nomem(err);
    }
    if (status == JFR_OK)
        status = finish_profile(&self, err);
    collector_free(&self, walk->jobs);
    time_window_close(&window);
    return status;
}
