/* The spans are sorted by thread and start, an outer one before those inside it. Each links to the
 * latest one that was open when it began. So the spans around an instant are among the last one to
 * start before it and those that it links to, also where spans overlap without nesting. */
#include "profile/collect/spans.h"

#include "profile/labels.h"

enum {
    MAX_NESTING = 256 /* Spans further out give no labels. */
};

/* Producers number threads each in its own way, but agree on the system's id. A virtual thread has
 * only Java's. */
static int64_t thread_key_of(const profile *model, uint32_t thread)
{
    const profile_thread *about = profile_thread_at(model, thread);
    return about->os_id > 0 ? about->os_id : about->java_id > 0 ? -about->java_id : about->id;
}

static int compare_starts(const thread_span *a, const thread_span *b)
{
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    if (a->thread_key != b->thread_key)
        return a->thread_key < b->thread_key ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* Of two with the same times the inner one was written first. `outer` holds that order here. */
static int compare_spans(const void *left, const void *right)
{
    const thread_span *a = left, *b = right;
    int order = compare_starts(a, b);
    if (order == 0 && a->end_ns != b->end_ns)
        return a->end_ns > b->end_ns ? -1 : 1;
    return order ? order : (a->outer < b->outer) - (a->outer > b->outer);
}

static bool same_thread(const thread_span *a, const thread_span *b)
{
    return a->process == b->process && a->thread_key == b->thread_key;
}

void spans_sort(span_table *spans, const profile *model, const jfr_dataset *dataset)
{
    thread_span *list = spans->list.items;
    JFR_VEC_FOR_EACH (span, &spans->list) {
        span->process = dataset_stream(dataset, span->stream)->process;
        span->thread_key = thread_key_of(model, span->thread);
        span->outer = (uint32_t)(span - list);
    }
    jfr_vec_sort(&spans->list, compare_spans);
    JFR_VEC_FOR_EACH (span, &spans->list) {
        span->outer = JFR_ABSENT;
        span->reach_ns = span->end_ns;
        span->selected_reach_ns = span->is_selected ? span->end_ns : INT64_MIN;
        if (span == list || !same_thread(span, span - 1))
            continue;
        span->reach_ns = JFR_MAX(span->reach_ns, span[-1].reach_ns);
        span->selected_reach_ns = JFR_MAX(span->selected_reach_ns, span[-1].selected_reach_ns);
        span->outer = (uint32_t)(span - list) - 1;
        while (span->outer != JFR_ABSENT && list[span->outer].end_ns <= span->start_ns &&
               list[span->outer].start_ns < span->start_ns)
            span->outer = list[span->outer].outer;
    }
}

static uint32_t merge_labels(span_table *spans, profile *model, uint32_t outer, uint32_t inner)
{
    if (outer == 0 || inner == 0)
        return outer | inner;
    uint64_t pair = (uint64_t)outer << 32 | inner;
    uint32_t labels = jfr_idmap_get(&spans->merged, pair);
    if (labels == JFR_ABSENT) {
        labels = labels_merge(model, outer, inner);
        model->failed |= !jfr_idmap_put(&spans->merged, pair, labels);
    }
    return labels;
}

span_match spans_find(span_table *spans, profile *model, uint32_t process, uint32_t thread,
                      int64_t time_ns)
{
    const thread_span *list = spans->list.items;
    thread_span instant = {
        .process = process, .thread_key = thread_key_of(model, thread), .start_ns = time_ns};
    size_t low = 0, high = spans->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_starts(&list[middle], &instant) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || !same_thread(&list[low - 1], &instant))
        return (span_match){0};
    span_match match = {.is_inside = time_ns <= list[low - 1].reach_ns,
                        .is_selected = time_ns <= list[low - 1].selected_reach_ns};
    uint32_t at = (uint32_t)low - 1;
    for (int depth = 0; at != JFR_ABSENT && time_ns <= list[at].reach_ns && depth < MAX_NESTING;
         at = list[at].outer, depth++) {
        if (time_ns <= list[at].end_ns)
            match.labels = merge_labels(spans, model, list[at].labels, match.labels);
    }
    return match;
}

typedef struct {
    profile_span shown;
    size_t index;
} outermost_span;

static int compare_durations(const void *left, const void *right)
{
    const outermost_span *a = left, *b = right;
    if (a->shown.duration_ns != b->shown.duration_ns)
        return a->shown.duration_ns > b->shown.duration_ns ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

void spans_list_slowest(span_table *spans, profile *model, size_t count,
                        bool (*accept)(void *context, const profile_span *span), void *context)
{
    JFR_VEC(outermost_span) outermost = {0};
    for (size_t at = 0; at < spans->list.count; at++) {
        const thread_span *span = &spans->list.items[at];
        if (!span->is_selected ||
            (at > 0 && same_thread(span, span - 1) && span->end_ns <= span[-1].selected_reach_ns))
            continue;
        profile_span shown = {span->start_ns, subtract_clamped(span->end_ns, span->start_ns),
                              span->event,    span->labels,
                              span->thread,   (uint32_t)model->processes.count + span->process};
        if (accept(context, &shown))
            model->failed |= !jfr_vec_push(&outermost, (outermost_span){shown, at});
    }
    jfr_vec_sort(&outermost, compare_durations);
    for (size_t at = 0; at < JFR_MIN(count, outermost.count); at++) {
        model->failed |= !jfr_vec_push(&model->slowest_spans, outermost.items[at].shown);
        uint32_t *labels = &spans->list.items[outermost.items[at].index].labels;
        uint32_t mark = profile_add_labels(model, NULL, 0, (uint32_t)model->slowest_spans.count);
        *labels = labels_merge(model, *labels, mark);
    }
    jfr_vec_free(&outermost);
}

void spans_free(span_table *spans)
{
    jfr_vec_free(&spans->list);
    jfr_idmap_free(&spans->merged);
}
