/* All that a worker makes of one chunk: partial sums for every source, still in its own numbers. */
#ifndef JFRKIT_PROFILE_COLLECT_CHUNK_RESULT_H
#define JFRKIT_PROFILE_COLLECT_CHUNK_RESULT_H

#include "profile/collect/constants.h"
#include "profile/collect/group_events.h"

/* What a tally turned out to be. */
typedef struct {
    uint32_t stack, thread, state;
    profile_frame object_class;
    uint8_t feed;
    bool counts;          /* False if a filter or a later snapshot leaves it out. */
    bool is_first_sample; /* Of a platform thread, in this chunk. */
} digest_row;

typedef struct {
    tally_table table;
    digest_row *rows; /* Parallel to the tallies. */
    chunk_constants constants;
    unsigned feeds;                 /* Those with rows, or with an empty snapshot. */
    unsigned interval_feeds;        /* Those whose totals wait for the stream's settings. */
    profile_unit units[FEED_COUNT]; /* As the fields say. */
    int64_t unread[FEED_COUNT]; /* Events that were not asked for, if the chunk has no others. */
    void *companion_result;
} chunk_digest;

/* The digest starts zeroed, and is freed also after a failure. */
jfr_status digest_chunk(chunk_digest *digest, const walk_chunk *chunk, const event_plan *plan,
                        const collect_request *request, jfr_error *err);
void digest_free(chunk_digest *digest);

#endif
