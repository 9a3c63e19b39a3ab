/* --latency and --tag. A span is written when it ends, perhaps chunks after its samples. */
#include "profile/collect/collector.h"

static int compare_spans(const void *left, const void *right)
{
    const thread_span *a = left, *b = right;
    if (a->stream != b->stream)
        return a->stream < b->stream ? -1 : 1;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static bool same_thread(const thread_span *a, const thread_span *b)
{
    return a->stream == b->stream && a->thread == b->thread;
}

/* Each span is stretched to the end of those around it, so the last to start answers for all. */
void sort_spans(collector *self)
{
    jfr_vec_sort(&self->spans, compare_spans);
    for (size_t at = 1; at < self->spans.count; at++) {
        thread_span *span = &self->spans.items[at];
        if (same_thread(span, span - 1))
            span->end_ns = JFR_MAX(span->end_ns, span[-1].end_ns);
    }
}

bool is_within_span(const collector *self, uint32_t stream, uint64_t thread, int64_t time_ns)
{
    const thread_span *spans = self->spans.items, instant = {thread, time_ns, time_ns, stream};
    size_t low = 0, high = self->spans.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_spans(&spans[middle], &instant) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && same_thread(&spans[low - 1], &instant) && time_ns <= spans[low - 1].end_ns;
}
