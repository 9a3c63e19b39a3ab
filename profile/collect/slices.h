/* Shares a very large chunk among workers. Nothing marks where a record begins, so each slice's
 * start is a guess, which the end of the slice before it confirms. A chunk is cut the same way for
 * any number of workers, so that the result is the same too. */
#ifndef JFRKIT_PROFILE_COLLECT_SLICES_H
#define JFRKIT_PROFILE_COLLECT_SLICES_H

#include "profile/collect/group_table.h"

typedef struct {
    const jfr_query *query;
    uint64_t summed_tags;
    bool with_threads;
} slice_request;

typedef struct {
    size_t from_bytes, to_bytes;
    const slice_request *request;
    group_table sums;
    JFR_VEC(uint32_t) other_events; /* The offsets of those that were selected and not added up. */
    bool is_sound;
} chunk_slice;

typedef JFR_VEC(chunk_slice) slice_list;

/* False if the chunk is too small for it, a guess was wrong, or memory ran out: it must then be
 * read in one piece. Free the list either way. */
bool sum_in_slices(slice_list *slices, const jfr_dataset_chunk *chunk,
                   const slice_request *request);
void slices_free(slice_list *slices);

#endif
