/* Adds up a chunk's events by the ids that they hold, before any id is looked up. */
#ifndef JFRKIT_PROFILE_COLLECT_GROUP_EVENTS_H
#define JFRKIT_PROFILE_COLLECT_GROUP_EVENTS_H

#include "profile/collect/context_events.h"
#include "profile/collect/group_table.h"

typedef struct {
    group_table sums;
    JFR_VEC(profile_timed_event) timed_events; /* `sample` is a group's index. */
    JFR_VEC(uint64_t) sampled_threads; /* All that have a FIRST_OF_THREAD, in the range or not. */
    jfr_interner leaf_names;
    context_events context;
    int64_t bucket_ns; /* The width of this chunk's cells, or 0. */
    bool failed;
} grouped_chunk;

/* The table starts zeroed. False when memory runs out. */
bool group_events(grouped_chunk *table, const jfr_dataset_chunk *chunk, const event_plan *plan,
                  const collect_request *request);
void grouped_chunk_free(grouped_chunk *table);

#endif
