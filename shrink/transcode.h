/* Copies a chunk's values to the buffers of its reduced chunk. This is where shrinking spends its
 * time. */
#ifndef JFRKIT_SHRINK_TRANSCODE_H
#define JFRKIT_SHRINK_TRANSCODE_H

#include "shrink/reduced_chunk.h"

enum {
    MAX_REFERENCE_DEPTH = 48 /* Longer chains go on from a list, not from the stack. */
};

/* The constant in progress at one depth. */
typedef struct {
    encoded_values encoded;
    jfr_buffer hashes; /* Of what it refers to. */
    uint32_t node;     /* Given out before its value was known, or 0. */
} constant_scratch;

typedef struct {
    const jfr_pool *pool;
    bool is_bound;
    jfr_idmap node_by_id;
    size_sum reached;
} source_pool;

typedef struct {
    reduced_chunk *reduced;
    const jfr_chunk *chunk;
    const copy_plan *plans;
    int64_t origin_ns; /* When ticks are rebased, they count from here. */

    const uint8_t *chunk_end;
    source_pool *pools; /* By type index. */
    jfr_idmap node_by_fingerprint;
    constant_scratch scratches[MAX_REFERENCE_DEPTH + 1];
    unsigned depth;
    JFR_VEC(uint32_t) postponed;
    jfr_status failure; /* JFR_NOMEM, JFR_LIMIT, or JFR_UNSUPPORTED for this type: */
    const jfr_type *refused_type;
} transcoder;

/* The event types of which every event is kept, by id. */
enum {
    PLAIN_TYPE_IDS = 1024
};

typedef struct {
    uint32_t index_plus_one[PLAIN_TYPE_IDS];
} plain_types;

/* Each function leaves its failure in self->failure, and counts the values that it cannot read in
 * the reduced chunk. plans is NULL if memory ran out. */
void transcoder_init(transcoder *self, reduced_chunk *reduced, const jfr_chunk *chunk,
                     const copy_plan *plans, int64_t origin_ns);
void transcode_constant(transcoder *self, const jfr_type *type, uint64_t id);
void transcode_event(transcoder *self, const jfr_event *event, size_t type_index);
void transcode_whole_pool(transcoder *self, const jfr_type *type);
void transcode_postponed(transcoder *self);
void transcoder_free(transcoder *self);

/* The fast way through most events. Returns the first record that is anything else. */
const uint8_t *transcode_plain_events(transcoder *self, const uint8_t *record,
                                      const plain_types *plain);

#endif
