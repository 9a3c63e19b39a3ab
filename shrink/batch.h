/* Neighbouring parts that become one chunk, and their constants, each once. Zeroed means empty. */
#ifndef JFRKIT_SHRINK_BATCH_H
#define JFRKIT_SHRINK_BATCH_H

#include "shrink/reduced_chunk.h"

typedef struct {
    const part_node *node;
    uint32_t member; /* The one whose part has the node. */
    uint32_t uses;
    uint64_t id; /* In the output. */
} batch_constant;

typedef struct {
    chunk_part *part;
    uint32_t *constant_of; /* By node, from the part's first constant. */
} batch_member;

typedef struct {
    JFR_VEC(batch_member) members;
    JFR_VEC(batch_constant) constants;
    jfr_idmap by_print, by_kept_id;
    jfr_chunk_facts facts;
    uint64_t size, settings_hash;
    bool has_live_objects;
} part_batch;

/* Whether the part can join with no change to what any reader makes of either. */
bool batch_takes(const part_batch *batch, const chunk_part *part, uint64_t join_bytes);

/* Takes over the part, even if memory runs out and the result is false. What the part repeats is
 * moved to its tally of duplicates. */
bool batch_add(part_batch *batch, chunk_part *part);

void batch_free(part_batch *batch); /* Leaves it empty. */

#endif
