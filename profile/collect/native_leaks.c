/* --leak: a malloc that is freed loses its count. */
#include "profile/collect/collector.h"

/* Each thread's events are written in batches, so the file's order is not that of time. */
static int compare_calls(const void *left, const void *right)
{
    const heap_call *a = left, *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return a->offset_bytes < b->offset_bytes ? -1 : 1;
}

/* A JVM's successive files may be streams of their own, yet one frees what another allocated. */
static uint32_t heap_owner_of(collector *self, uint32_t stream)
{
    const stream_info *list = self->dataset->streams.list.items;
    uint32_t *owner = &self->stream_states.items[stream].heap_owner;
    if (*owner != JFR_ABSENT)
        return *owner;
    for (*owner = list[stream].jvm.pid ? 0 : stream; *owner < stream; ++*owner) {
        if (list[*owner].jvm.pid == list[stream].jvm.pid &&
            list[*owner].jvm.start_ms == list[stream].jvm.start_ms &&
            list[*owner].producer == list[stream].producer)
            break;
    }
    return *owner;
}

bool pair_heap_calls(collector *self, uint32_t stream, context_events *context,
                     const uint32_t *timed_event_numbers)
{
    stream_state *heap = &self->stream_states.items[heap_owner_of(self, stream)];
    profile_timed_event *mallocs = self->pending.timed_events[SOURCE_MALLOC].items;
    jfr_vec_sort(&context->heap_calls, compare_calls);
    JFR_VEC_FOR_EACH (call, &context->heap_calls) {
        heap->first_heap_call_ns = JFR_MIN(heap->first_heap_call_ns, call->time_ns);
        heap->last_heap_call_ns = JFR_MAX(heap->last_heap_call_ns, call->time_ns);
        /* An address that is handed out again was freed too, if unseen. */
        uint32_t earlier = jfr_idmap_remove(&heap->unfreed, call->address);
        if (earlier != JFR_ABSENT)
            mallocs[earlier].count = 0;
        uint32_t timed_event =
            call->timed_event == JFR_ABSENT ? JFR_ABSENT : timed_event_numbers[call->timed_event];
        if (timed_event != JFR_ABSENT && !jfr_idmap_put(&heap->unfreed, call->address, timed_event))
            return false;
    }
    return true;
}

bool is_in_tail(const collector *self, uint32_t stream, int64_t time_ns)
{
    uint32_t owner = self->stream_states.items[stream].heap_owner;
    if (owner == JFR_ABSENT)
        return false;
    const stream_state *heap = &self->stream_states.items[owner];
    double span_ns = (double)subtract_clamped(heap->last_heap_call_ns, heap->first_heap_call_ns);
    return (double)subtract_clamped(heap->last_heap_call_ns, time_ns) <
           span_ns * self->request.options->tail;
}
