/* Shares a very large chunk among workers. Nothing marks where a record begins, so each slice's
 * start is a guess, which the end of the slice before it confirms. A chunk is cut the same way for
 * any number of workers, so that the result is the same too. */
#ifndef JFRKIT_PROFILE_COLLECT_SLICES_H
#define JFRKIT_PROFILE_COLLECT_SLICES_H

#include "profile/collect/group_table.h"
#include "reader/stretches.h"

typedef struct {
    const jfr_query *query;
    uint64_t summed_tags;
    bool with_threads;
    const jfr_chunk *chunk;
    int64_t bucket_ns; /* Or 0. */
} slice_request;

static inline int64_t bucket_of(int64_t time_ns, int64_t bucket_ns)
{
    return bucket_ns > 0 ? time_ns - time_ns % bucket_ns : 0;
}

/* Adds a row that stands for `count` events with one of the summed tags. */
static inline void add_summed_row(group_table *sums, const slice_request *request,
                                  const jfr_row *row, uint64_t count)
{
    group_key key = group_key_of(row, request->with_threads);
    if (request->bucket_ns > 0)
        key.bucket_ns =
            bucket_of(jfr_chunk_ticks_to_epoch_ns(request->chunk, row->columns[COLUMN_TIME]),
                      request->bucket_ns);
    group_add(sums, key, (int64_t)count, row->columns[COLUMN_VALUE]);
}

/* Gives `take` every selected event. False when memory runs out. */
bool sum_events(jfr_events *events, const slice_request *request, jfr_stretch_list *stretches,
                void (*take)(void *context, const jfr_row *row, uint64_t count), void *context);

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
