/* From events to samples, in three steps.
 *
 * 1. A worker reads one chunk. It groups the events by the raw ids that they hold (group_events.c),
 *    so that a stack or a name is looked up once per group and not per event (constants.c).
 * 2. The chunks' results are merged in input order: their constants get the model's numbers, and
 *    their sums wait, by stream and event source (merge.c, pending_sums.c).
 * 3. Only after the last chunk is it known which streams are one process, and which source covers
 *    that process best. Then that source's sums enter the model (select_source.c), all at once or a
 *    batch of processes at a time.
 *
 * Spans cost more: a sample is matched with them by its thread and time, so it cannot be summed
 * before step 3 (spans.c, labelling.c). Most recordings have none. Unless the options speak of
 * spans, a chunk is therefore summed, and read again if it turns out to have some; and all chunks
 * are read again if a span turns out to reach into one that had none. */
#include "profile/collect/collector.h"
#include "profile/time_cells.h"

static jfr_status build_result(chunk_result *partial, const jfr_dataset_chunk *chunk,
                               event_plan *plan, const collect_request *request, jfr_error *err)
{
    JFR_TRY(plan_bind(plan, jfr_chunk_schema(chunk->chunk), request, err));
    return chunk_result_build(partial, chunk, plan, request, err);
}

static jfr_status work(void *context, const jfr_dataset_chunk *chunk, unsigned worker,
                       void **result, jfr_error *err)
{
    collector *self = context;
    worker_plans *plans = &self->plans[worker];
    chunk_result *partial = *result = calloc(1, sizeof *partial);
    if (!partial)
        return jfr_fail_nomem(err);
    jfr_status status = self->request.fits_spans
                            ? JFR_END
                            : build_result(partial, chunk, &plans->usual, &self->request, err);
    if (status != JFR_END)
        return status;
    chunk_result_free(partial);
    *partial = (chunk_result){0};
    return build_result(partial, chunk, &plans->for_spans, &self->span_request, err);
}

static jfr_status merge(void *context, const jfr_dataset_chunk *chunk, void *result, jfr_error *err)
{
    return merge_chunk_result(context, chunk, result, err);
}

static void release(void *context, void *result)
{
    (void)context;
    chunk_result_free(result);
    free(result);
}

jfr_status collector_new(collector **out, profile *model, jfr_dataset *dataset,
                         const collect_options *options, jfr_error *err)
{
    *out = NULL;
    collect_request request;
    JFR_TRY(request_make(&request, options, dataset->from_ns, dataset->to_ns, err));
    collector *self = calloc(1, sizeof *self + dataset->jobs * sizeof *self->plans);
    if (!self)
        return jfr_fail_nomem(err);
    self->model = model;
    self->options = *options;
    request.options = &self->options;
    self->request = self->span_request = request;
    request_fit_spans(&self->span_request);
    self->earlier_pause_count = model->gc_pauses.count;
    self->dataset = dataset;
    *out = self;
    return JFR_OK;
}

jfr_visitor collector_visitor(collector *self)
{
    return (jfr_visitor){work, merge, release, self};
}

static int compare_pauses(const void *left, const void *right)
{
    const profile_pause *a = left, *b = right;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void set_times(const collector *self)
{
    profile *model = self->model;
    time_span span = self->dataset->span;
    model->start_ns = model->start_ns ? JFR_MIN(model->start_ns, span.start_ns) : span.start_ns;
    model->end_ns = JFR_MAX(model->end_ns, span.end_ns);
    model->from_ns = self->request.from_ns;
    model->to_ns = self->request.to_ns;
    model->bucket_ns = self->request.options->bucket_ns;
    if (self->request.options->fits_cells) {
        span = selected_span(model);
        model->bucket_ns =
            JFR_MAX(self->bucket_ns, cell_width_for(subtract_clamped(span.end_ns, span.start_ns)));
    }
    jfr_vec_sort(&model->gc_pauses, compare_pauses);
}

/* Forgets all that the scan gave, but for the names. */
static void clear_sums(collector *self)
{
    JFR_VEC_FOR_EACH (state, &self->stream_states) {
        jfr_idmap_free(&state->known_threads);
        jfr_idmap_free(&state->unfreed);
    }
    jfr_vec_free(&self->stream_states);
    spans_free(&self->spans);
    pending_free(&self->pending);
    self->pending = (pending_sums){0};
    self->idle_park_ns = self->busy_park_ns = self->bytes_lost = 0;
}

static jfr_status scan_again_for_spans(collector *self, jfr_error *err)
{
    jfr_dataset *dataset = self->dataset;
    if (dataset->files.has_pipe) {
        diagnose_note(&dataset->listener, "labels-from-pipe",
                      "samples in chunks where no span ended may lack their labels, since a pipe "
                      "cannot be read twice");
        return JFR_OK;
    }
    clear_sums(self);
    self->model->gc_pauses.count = self->earlier_pause_count;
    self->request = self->span_request;
    /* The first scan has reported all that this one will find. */
    jfr_listener listener = dataset->listener;
    dataset->listener = (jfr_listener){0};
    jfr_visitor visitor = collector_visitor(self);
    jfr_status status = jfr_dataset_scan(dataset, &visitor, 1, err);
    dataset->listener = listener;
    return status;
}

/* False when memory runs out. */
static bool count_rows(collector *self)
{
    const stream_table *streams = &self->dataset->streams;
    self->row_counts = calloc(streams->processes.count + 1, sizeof *self->row_counts);
    if (!self->row_counts)
        return false;
    JFR_VEC_FOR_EACH (entry, &self->pending.entries)
        self->row_counts[streams->list.items[entry->stream].process] += entry->row_count;
    return true;
}

bool collector_has_next_batch(const collector *self)
{
    return self->batch.end < self->dataset->streams.processes.count;
}

static void note_outcomes(collector *self, profile_kind end)
{
    for (profile_kind kind = 0; kind < end; kind++) {
        if ((self->request.kinds & KIND_BIT(kind)) &&
            (self->outcomes[kind].has_samples || self->options.kinds))
            note_kind(self, kind);
    }
    note_losses_and_empty_result(self);
}

static jfr_status enter_batch(collector *self, jfr_error *err)
{
    size_t wanted = self->options.batch_samples ? self->options.batch_samples : SIZE_MAX;
    self->batch.first = self->batch.end;
    for (size_t rows = 0; rows < wanted && collector_has_next_batch(self);)
        rows += self->row_counts[self->batch.end++];
    profile_kind kind = 0;
    for (bool is_enough = false; kind < KIND_COUNT && !is_enough; kind++) {
        if (self->request.kinds & KIND_BIT(kind))
            JFR_TRY(select_source(self, kind, err));
        is_enough = self->options.first_kind_only && self->outcomes[kind].has_samples;
    }
    for (uint32_t at = self->batch.first; at < self->batch.end; at++)
        self->model->failed |=
            !jfr_vec_push(&self->model->processes, self->dataset->streams.processes.items[at]);
    if (!collector_has_next_batch(self))
        note_outcomes(self, kind);
    return self->model->failed ? jfr_fail_nomem(err) : JFR_OK;
}

jfr_status collector_finish(collector *self, jfr_error *err)
{
    JFR_TRY(check_names(self, err));
    if (spans_lack_samples(self))
        JFR_TRY(scan_again_for_spans(self, err));
    set_times(self);
    prepare_spans(self);
    self->earlier_process_count = (uint32_t)self->model->processes.count;
    return count_rows(self) ? enter_batch(self, err) : jfr_fail_nomem(err);
}

jfr_status collector_next_batch(collector *self, jfr_error *err)
{
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        profile_clear_samples(self->model, kind);
    return enter_batch(self, err);
}

void collector_free(collector *self)
{
    if (!self)
        return;
    for (unsigned worker = 0; worker < self->dataset->jobs; worker++) {
        plan_free(&self->plans[worker].usual);
        plan_free(&self->plans[worker].for_spans);
    }
    clear_sums(self);
    jfr_idmap_free(&self->endpoints);
    jfr_idmap_free(&self->final_labels);
    jfr_interner_free(&self->event_names);
    jfr_interner_free(&self->span_fields);
    jfr_schema_release(self->named_schema);
    free(self->row_counts);
    free(self);
}

jfr_status collector_run(collector *self, const jfr_visitor *others, size_t other_count,
                         jfr_error *err)
{
    jfr_visitor *visitors = malloc((other_count + 1) * sizeof *visitors);
    if (!visitors)
        return jfr_fail_nomem(err);
    for (size_t at = 0; at <= other_count; at++)
        visitors[at] = at == 0 ? collector_visitor(self) : others[at - 1];
    jfr_status status = jfr_dataset_scan(self->dataset, visitors, other_count + 1, err);
    free(visitors);
    return status == JFR_OK ? collector_finish(self, err) : status;
}

jfr_status profile_collect(profile *model, jfr_dataset *dataset, const collect_options *options,
                           const jfr_visitor *others, size_t other_count, jfr_error *err)
{
    collector *self;
    JFR_TRY(collector_new(&self, model, dataset, options, err));
    jfr_status status = collector_run(self, others, other_count, err);
    collector_free(self);
    return status;
}
