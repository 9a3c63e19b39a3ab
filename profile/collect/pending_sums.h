/* The partial sums of every chunk and event source, until it is known which of them count. Past a
 * bound they go to a temporary file, so that memory does not grow with the number of recordings. */
#ifndef JFRKIT_PROFILE_COLLECT_PENDING_SUMS_H
#define JFRKIT_PROFILE_COLLECT_PENDING_SUMS_H

#include "dataset/catalog.h"
#include "dataset/time_point.h"
#include "profile/profile.h"

/* In place of a pending row's process, which is not known yet: it counts only inside a span. */
enum {
    ROW_IS_IDLE = 1
};

typedef struct {
    uint32_t stream;
    event_source_id event_source;
    profile_unit unit;
    unsigned listed_types; /* Of its rows; see resolved_group. */
    time_span chunk;
    bool fits_spans; /* Its rows have threads, and all of its events are timed. */
    int64_t
        live_ns; /* If not 0, the time of all its events, which hold that of their allocation. */
    int64_t covered_ns, snapshot_ns, period;
    int64_t count, truncated_count;
    int64_t first_sample_count,
        first_sample_bytes; /* First samples that were counted without their bytes. */
    size_t first_timed_event,
        timed_event_count; /* Among its event source's; their `sample` is one of its rows. */
    size_t row_count;
    profile_sample *rows; /* NULL once they are in the file, */
    uint64_t file_offset; /* here. */
} pending_entry;

typedef struct {
    JFR_VEC(pending_entry) entries;
    JFR_VEC(profile_timed_event) timed_events[SOURCE_COUNT];
    size_t held_bytes;
    bool has_file;
    int fd;
    uint64_t file_bytes;
    JFR_VEC(profile_sample) read_back;
    jfr_arena held; /* The rows that are not in the file. */
} pending_sums;

/* Takes over the entry's rows, also on failure. */
jfr_status pending_add(pending_sums *pending, pending_entry entry, jfr_error *err);

/* A copy that the caller may change, valid until the next call. */
jfr_status pending_read(pending_sums *pending, const pending_entry *entry, profile_sample **rows,
                        jfr_error *err);

void pending_free(pending_sums *pending);

#endif
