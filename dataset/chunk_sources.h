/* Which event sources a chunk has samples of, found without reading its stacks. */
#ifndef JFRKIT_DATASET_CHUNK_SOURCES_H
#define JFRKIT_DATASET_CHUNK_SOURCES_H

#include "dataset/streams.h"

/* Sets *sources to SOURCE_BITs. counts has the number of events at each type's index. */
jfr_status find_chunk_sources(const jfr_dataset_chunk *chunk, const uint64_t *counts,
                              unsigned *sources, jfr_error *err);

/* The KIND_BITs that such sources give, once the chunk has been placed in this stream. */
unsigned kinds_in_stream(unsigned sources, const stream_info *stream);

#endif
