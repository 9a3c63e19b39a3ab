/* What a chunk says beside its samples. */
#ifndef JFRKIT_PROFILE_COLLECT_CONTEXT_EVENTS_H
#define JFRKIT_PROFILE_COLLECT_CONTEXT_EVENTS_H

#include "profile/collect/plan.h"

typedef struct {
    int64_t start_ns, end_ns;
    const jfr_type *type;
    const jfr_field *thread_field;
    uint64_t thread; /* Its id, and once the chunk's constants are found its number among them. */
    uint32_t labels;
    bool is_selected; /* It passes the filters on latency and tag. */
} chunk_span;

/* A malloc or a free. */
typedef struct {
    int64_t time_ns;
    uint64_t address;
    uint32_t timed_event; /* A malloc's, among the chunk's; JFR_ABSENT for a free. */
    uint32_t offset_bytes;
} heap_call;

typedef struct {
    JFR_VEC(uint64_t) started_threads;
    int64_t snapshot_ns; /* Of the latest snapshot of old objects, or 0. */
    int64_t live_ns; /* Of the latest live object whose timed event has its allocation's time. */
    int64_t bytes_lost;
    wall_coverage wall;
    JFR_VEC(profile_pause) gc_pauses;
    JFR_VEC(heap_call) heap_calls;
    JFR_VEC(chunk_span) spans;
    size_t span_event_count;     /* Of those that the filters apply to, kept or not. */
    JFR_VEC(uint32_t) endpoints; /* Their labels. */
    jfr_interner label_sets;     /* As put_labels() writes them. */
    jfr_buffer text;
    bool failed;
} context_events;

/* False when memory runs out. */
bool context_add_event(context_events *context, const planned_event *planned,
                       const jfr_event *event, const collect_request *request);
bool context_add_span(context_events *context, const planned_event *planned, const jfr_event *event,
                      const collect_request *request);

/* The number plus 1 of the event's labels among label_sets, or 0 if it has none. */
uint32_t context_add_labels(context_events *context, const label_fields *fields,
                            const jfr_event *event);
void context_free(context_events *context);

#endif
