/* Turns a chunk into a reduced chunk. */
#ifndef JFRKIT_SHRINK_REDUCE_H
#define JFRKIT_SHRINK_REDUCE_H

#include "shrink/reduced_chunk.h"

/* The reduced chunk is *out also after a failure, unless it is NULL. */
jfr_status reduced_make(reduced_chunk **out, const jfr_dataset_chunk *chunk,
                        const event_selection *selection, jfr_error *err);

/* Adds what the scan knows only at the merge. False when memory runs out. */
bool reduced_place(reduced_chunk *reduced, const jfr_dataset_chunk *chunk);

#endif
