/* Shares a very large chunk among workers. Nothing marks where a record begins, so each slice's
 * start is a guess, which the end of the slice before it confirms. A chunk is cut the same way for
 * any number of workers, so that the result is the same too. */
#ifndef JFRKIT_PROFILE_COLLECT_SLICES_H
#define JFRKIT_PROFILE_COLLECT_SLICES_H

#include "profile/collect/group_table.h"
#include "reader/sum.h"

typedef struct {
    const jfr_query *query;
    uint64_t summed_tags;
    bool with_threads, with_times;
    const jfr_chunk *chunk;
    jfr_time_cells cells;
} slice_request;

static inline int64_t bucket_of(int64_t time_ns, int64_t bucket_ns)
{
    return bucket_ns > 0 ? time_ns - time_ns % bucket_ns : 0;
}

static inline bool is_selected(const slice_request *request, int64_t time_ns)
{
    return time_ns >= request->cells.from_ns && time_ns <= request->cells.to_ns;
}

/* Adds the row of a plain event. Gives its group's index, or JFR_ABSENT if its time is not
 * selected. */
static inline uint32_t add_plain_row(group_table *sums, const slice_request *request,
                                     const jfr_row *row)
{
    group_key key = group_key_of(row, request->with_threads);
    if (request->with_times) {
        int64_t time_ns = jfr_chunk_ticks_to_epoch_ns(request->chunk, row->columns[COLUMN_TIME]);
        if (!is_selected(request, time_ns))
            return JFR_ABSENT;
        key.bucket_ns = bucket_of(time_ns, request->cells.width_ns);
    }
    event_group *group = group_add(sums, key, 1, row->columns[COLUMN_VALUE]);
    return (uint32_t)(group - sums->groups.items);
}

/* The caller adds its functions, and the stretches. */
static inline jfr_grouping grouping_of(const slice_request *request, void *context)
{
    return (jfr_grouping){request->summed_tags, COLUMN_VALUE,
                          request->with_times ? &request->cells : NULL, .context = context};
}

typedef struct {
    size_t from_bytes, to_bytes;
    const slice_request *request;
    group_table sums;
    JFR_VEC(uint32_t) other_events; /* The offsets of those that were selected and not added up. */
    jfr_stretch_list stretches;
    bool is_sound;
} chunk_slice;

typedef JFR_VEC(chunk_slice) slice_list;

/* False if the chunk is too small for it, a guess was wrong, or memory ran out: it must then be
 * read in one piece. Free the list either way. */
bool sum_in_slices(slice_list *slices, const jfr_dataset_chunk *chunk,
                   const slice_request *request);
void slices_free(slice_list *slices);

#endif
