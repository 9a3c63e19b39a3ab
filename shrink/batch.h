/* Neighbouring reduced chunks that become one chunk, and their constants, each once. Zeroed means
 * empty. */
#ifndef JFRKIT_SHRINK_BATCH_H
#define JFRKIT_SHRINK_BATCH_H

#include "shrink/reduced_chunk.h"

typedef struct {
    const value_node *node;
    uint32_t member; /* The one whose reduced chunk has the node. */
    uint32_t uses;
    uint64_t id; /* In the output. */
} batch_constant;

typedef struct {
    reduced_chunk *reduced;
    uint32_t *constant_of; /* By node, from the reduced chunk's first constant. */
} batch_member;

typedef struct {
    JFR_VEC(batch_member) members;
    JFR_VEC(batch_constant) constants;
    jfr_idmap by_fingerprint, by_kept_id;
    jfr_chunk_facts facts;
    uint64_t size, settings_hash;
    bool has_live_objects;
} chunk_batch;

/* Whether the reduced chunk can join with no change to what any reader makes of either. */
bool batch_takes(const chunk_batch *batch, const reduced_chunk *reduced, uint64_t join_bytes);

/* Takes ownership of the reduced chunk, even if memory runs out and the result is false. Constants
 * that the batch has already are counted as its duplicates. */
bool batch_add(chunk_batch *batch, reduced_chunk *reduced);

void batch_free(chunk_batch *batch); /* Leaves it empty. */

#endif
