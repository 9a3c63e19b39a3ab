/* What a chunk says beside its samples. */
#ifndef JFRKIT_PROFILE_COLLECT_CONTEXT_EVENTS_H
#define JFRKIT_PROFILE_COLLECT_CONTEXT_EVENTS_H

#include "profile/collect/plan.h"

typedef struct {
    uint64_t thread;
    int64_t start_ns, end_ns;
    uint32_t stream;
} thread_span;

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
    int64_t bytes_lost;
    JFR_VEC(profile_pause) gc_pauses;
    JFR_VEC(heap_call) heap_calls;
    JFR_VEC(thread_span) spans;
} context_events;

/* False when memory runs out. */
bool context_add_event(context_events *context, const planned_event *planned,
                       const jfr_event *event, const collect_request *request);
void context_free(context_events *context);

#endif
