/* Adds up a chunk's events by the ids that they hold, before any id is looked up. */
#ifndef JFRKIT_CONVERT_COLLECT_TALLY_H
#define JFRKIT_CONVERT_COLLECT_TALLY_H

#include "convert/profile/collect/facts.h"
#include "convert/profile/collect/tally_sums.h"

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
