/* Counts and totals by the ids that events hold. */
#ifndef JFRKIT_PROFILE_COLLECT_GROUP_TABLE_H
#define JFRKIT_PROFILE_COLLECT_GROUP_TABLE_H

#include "profile/collect/plan.h"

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
    JFR_VEC(tally) tallies; /* In the order in which they were first added to. */
    uint32_t *slots;        /* A tally's index plus 1, or 0. */
    size_t slot_mask;
    uint64_t seed;
    bool failed;
} tally_sums;

/* For zeroed sums, before anything is added. False when memory runs out. */
bool tally_sums_begin(tally_sums *sums);
void tally_sums_free(tally_sums *sums);

/* Without memory it adds to some other tally, and the sums have failed. */
tally *tally_add(tally_sums *sums, tally_key key, int64_t count, int64_t total);

static inline tally_key tally_key_of(const jfr_row *row, bool with_thread)
{
    return (tally_key){.stack = (uint64_t)row->columns[COLUMN_STACK],
                       .detail = (uint64_t)row->columns[COLUMN_DETAIL],
                       .thread = with_thread ? (uint64_t)row->columns[COLUMN_THREAD] : 0,
                       .event = row->tag};
}

#endif
