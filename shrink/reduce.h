/* Copies a chunk's kept events, and the constants that they reach, into a reduced_chunk. */
#ifndef JFRKIT_SHRINK_REDUCE_H
#define JFRKIT_SHRINK_REDUCE_H

#include "shrink/reduced_chunk.h"

/* The caller frees *out, which may be NULL, also after a failure. */
jfr_status reduced_make(reduced_chunk **out, const jfr_dataset_chunk *chunk,
                        const event_selection *selection, jfr_error *err);

/* Adds what the scan knows only at the merge. False when memory runs out. */
bool reduced_place(reduced_chunk *reduced, const jfr_dataset_chunk *chunk);

#endif
