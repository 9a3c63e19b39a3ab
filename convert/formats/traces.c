/* The heaviest stacks, each as a Java stack trace shows it: the leaf first. */
#include "convert/formats/ranking.h"
#include "convert/formats/series.h"

enum {
    DEFAULT_STACKS = 10,
    NO_THREAD = 0,
};

/* Stacks that differ only in how their methods were compiled are one trace. */
typedef struct {
    amount amount;
    const uint32_t *names; /* Its thread's plus one or NO_THREAD; then its frames' from the root. */
    uint32_t length;
    uint32_t inferred_depth; /* The frames at the root that none of its samples recorded. */
} trace;

typedef struct {
    ranking ranking;
    jfr_interner paths;
    JFR_VEC(trace) traces; /* By path, until they are ranked. */
    JFR_VEC(uint32_t) path;
} trace_list;

static bool add_sample(trace_list *list, const profile_sample *sample)
{
    ranking *r = &list->ranking;
    const sample_key *key = &sample->key;
    profile_stack stack = profile_stack_at(r->model, key->stack, &r->frames);
    if (!jfr_vec_reserve(&list->path, stack.depth + (size_t)2))
        return false;
    uint32_t *names = list->path.items, length = 0;
    names[length++] =
        r->options->threads && key->thread ? ranking_thread_name(r, key->thread) + 1 : NO_THREAD;
    for (uint32_t at = 0; at < stack.depth; at++)
        names[length++] = ranking_frame_name(r, stack.frames[at]);
    if (key->object_class != NO_FRAME)
        names[length++] = ranking_frame_name(r, key->object_class);
    uint32_t number = jfr_intern(&list->paths, names, length * sizeof *names);
    if (number == JFR_ABSENT)
        return false;
    trace fresh = {
        {0}, (const void *)jfr_interner_key(&list->paths, number).data, length, UINT32_MAX};
    if (number == list->traces.count && !jfr_vec_push(&list->traces, fresh))
        return false;
    trace *same = &list->traces.items[number];
    same->inferred_depth = JFR_MIN(same->inferred_depth, stack.inferred_depth);
    ranking_add(r, &same->amount, sample);
    return true;
}

static int compare_traces(const void *left, const void *right, void *context)
{
    const ranking *r = context;
    const trace *a = left, *b = right;
    double order = ranking_weight(r, b->amount) - ranking_weight(r, a->amount);
    if (order != 0)
        return (order > 0) - (order < 0);
    for (uint32_t at = 1; at < a->length && at < b->length; at++) {
        if (a->names[at] != b->names[at])
            return jfr_string_compare(jfr_interner_key(&r->names, a->names[at]),
                                      jfr_interner_key(&r->names, b->names[at]));
    }
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return (a->names[0] > b->names[0]) - (a->names[0] < b->names[0]);
}

static void put_trace(ranking *r, const trace *shown)
{
    jfr_buffer_put_u8(&r->out, '\n');
    ranking_put_amount(r, shown->amount);
    r->out.size -= r->out.size > 0;
    if (shown->names[0] != NO_THREAD) {
        jfr_buffer_put_text(&r->out, "  ");
        ranking_put_name(r, shown->names[0] - 1);
    }
    jfr_buffer_put_u8(&r->out, '\n');
    for (uint32_t line = 1; line < shown->length; line++) {
        uint32_t at = format_asked(r->options, JFR_CONVERT_REVERSE) ? line : shown->length - line;
        jfr_buffer_put_text(&r->out, "    ");
        ranking_put_name(r, shown->names[at]);
        jfr_buffer_put_text(&r->out, at <= shown->inferred_depth ? " (inferred)\n" : "\n");
    }
}

static void put_traces(trace_list *list, jfr_output *output)
{
    ranking *r = &list->ranking;
    size_t count = 0;
    JFR_VEC_FOR_EACH (each, &list->traces) {
        if (ranking_is_wide(r, each->amount))
            list->traces.items[count++] = *each;
    }
    if (count == 0)
        return;
    qsort_r(list->traces.items, count, sizeof(trace), compare_traces, r);
    if (r->options->diff) {
        jfr_buffer_put_u8(&r->out, '\n');
        ranking_put_headings(r, "");
        r->out.size -= r->out.size > 0;
    }
    size_t shown = JFR_MIN(count, r->limit);
    for (size_t at = 0; at < shown && jfr_output_drain_if_full(output, &r->out); at++)
        put_trace(r, &list->traces.items[at]);
    jfr_buffer_put_text(&r->out, shown < count ? "\n" : "");
    ranking_put_rest(r, count - shown);
}

static jfr_status write_traces(profile *model, const format_options *options, jfr_output *output,
                               jfr_error *err)
{
    JFR_TRY(check_repeated_frames(model, first_kind_with_samples(model, options->first_kind), err));
    trace_list list = {0};
    ranking *r = &list.ranking;
    ranking_begin(r, model, options, TRACES_HEADING, DEFAULT_STACKS);
    for (size_t index = 0; index < r->series->samples.count && !r->failed; index++)
        r->failed |= !add_sample(&list, &r->series->samples.items[index]);
    if (!r->failed)
        put_traces(&list, output);
    jfr_interner_free(&list.paths);
    jfr_vec_free(&list.traces);
    jfr_vec_free(&list.path);
    return ranking_finish(r, output, err);
}

const output_format format_traces = {"traces",
                                     {".traces"},
                                     FORMAT_ONE_KIND | FORMAT_DIFF | FORMAT_GRAPH | FORMAT_TERMINAL,
                                     .write = write_traces};
