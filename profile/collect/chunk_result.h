/* All that a worker makes of one chunk: sums for every source, still in its own numbers. */
#ifndef JFRKIT_PROFILE_COLLECT_CHUNK_RESULT_H
#define JFRKIT_PROFILE_COLLECT_CHUNK_RESULT_H

#include "profile/collect/constants.h"
#include "profile/collect/group_events.h"

/* What a group turned out to be. */
typedef struct {
    uint32_t stack, thread, state;
    profile_frame object_class;
    uint8_t event_source;
    uint16_t listed_type; /* A bit for its place among the events that its kind lists, or 0. */
    bool counts;          /* False if a filter or a later snapshot leaves it out. */
    bool is_idle;         /* As the definition of its kind judges it. */
    bool is_first_sample; /* Of a platform thread, in this chunk. */
} resolved_group;

typedef struct {
    grouped_chunk table;
    resolved_group *rows; /* Parallel to the groups. */
    chunk_constants constants;
    unsigned event_sources;           /* Those with rows, or with an empty snapshot. */
    unsigned interval_event_sources;  /* Those whose totals wait for the stream's settings. */
    profile_unit units[SOURCE_COUNT]; /* As the fields say. */
    /* Of the group of busy parks that took longest: its innermost location outside the JDK. */
    int64_t longest_park_ns;
    uint32_t longest_park_caller;
    bool fits_spans;         /* As in the request that it was built for. */
    unsigned unread_sources; /* All that the chunk has, if it has none that was asked for. */
} chunk_result;

/* The result starts zeroed, and is freed also after a failure. JFR_END if the chunk has spans and
 * the request does not fit them. */
jfr_status chunk_result_build(chunk_result *partial, const jfr_dataset_chunk *chunk,
                              const event_plan *plan, const collect_request *request,
                              jfr_error *err);
void chunk_result_free(chunk_result *partial);

#endif
