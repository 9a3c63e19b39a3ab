/* Adds up a chunk's events by the ids that they hold, before any id is looked up. */
#ifndef JFRKIT_CONVERT_COLLECT_TALLY_H
#define JFRKIT_CONVERT_COLLECT_TALLY_H

#include "convert/profile/collect/facts.h"

/* In a tally's `extra`: the earliest allocation sample of its thread in this chunk. */
#define FIRST_OF_THREAD (UINT32_C(1) << 31)

typedef struct {
    uint64_t stack, detail, thread;
    uint32_t event;    /* An index into the plan. */
    uint32_t extra;    /* The span's number plus 1, or FIRST_OF_THREAD. */
    int64_t bucket_ns; /* For old objects, the time of their snapshot. */
} tally_key;

typedef struct {
    tally_key key;
    int64_t count, total;
} tally;

typedef struct {
    JFR_VEC(tally) tallies; /* In the order of their first events. */
    uint32_t *slots;        /* A tally's index plus 1, or 0. */
    size_t slot_mask;
    uint64_t seed;
    jfr_interner spans;                /* Of profile_span. */
    JFR_VEC(profile_moment) moments;   /* `sample` is a tally's index. */
    JFR_VEC(uint64_t) sampled_threads; /* All that have a FIRST_OF_THREAD, in the range or not. */
    chunk_facts facts;
    bool failed;
} tally_table;

/* The table starts zeroed. False when memory runs out. */
bool tally_events(tally_table *table, jfr_events events, const jfr_chunk *chunk,
                  const event_plan *plan, const collect_request *request);
void tally_table_free(tally_table *table);

#endif
