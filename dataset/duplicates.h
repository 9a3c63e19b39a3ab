/* Detects duplicate chunks: each dump of a recording repeats the chunks of the earlier dumps. */
#ifndef JFRKIT_DATASET_DUPLICATES_H
#define JFRKIT_DATASET_DUPLICATES_H

#include "base/interner.h"

#include <jfrkit/reader.h>

typedef struct {
    uint64_t size_bytes, tail_hash;
    int64_t duration_ns;
    uint32_t stream;
} seen_chunk;

typedef struct {
    jfr_interner starts;
    JFR_VEC(seen_chunk) chunks; /* Parallel to starts. */
} duplicate_table;

/* What was counted of a chunk with the same start, or NULL. Valid until the next is remembered. */
const seen_chunk *duplicates_find(const duplicate_table *table, const jfr_chunk_info *info);

/* Whether the chunk is the one seen with more records added, as a growing chunk is. */
bool duplicates_is_extension(const seen_chunk *seen, const jfr_chunk *chunk);

/* False when memory runs out. */
bool duplicates_remember(duplicate_table *table, const jfr_chunk *chunk, uint32_t stream);

void duplicates_free(duplicate_table *table);

#endif
