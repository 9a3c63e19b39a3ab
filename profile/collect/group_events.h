/* Adds up a chunk's events by the ids that they hold, before any id is looked up. */
#ifndef JFRKIT_PROFILE_COLLECT_GROUP_EVENTS_H
#define JFRKIT_PROFILE_COLLECT_GROUP_EVENTS_H

#include "profile/collect/context_events.h"
#include "profile/collect/group_table.h"

typedef struct {
    tally_sums sums;
    jfr_interner spans;                /* Of profile_span. */
    JFR_VEC(profile_moment) moments;   /* `sample` is a tally's index. */
    JFR_VEC(uint64_t) sampled_threads; /* All that have a FIRST_OF_THREAD, in the range or not. */
    chunk_facts facts;
    bool failed;
} tally_table;

/* The table starts zeroed. False when memory runs out. */
bool tally_events(tally_table *table, const walk_chunk *chunk, const event_plan *plan,
                  const collect_request *request);
void tally_table_free(tally_table *table);

#endif
