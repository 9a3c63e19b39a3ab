/* Copies a chunk's values to the tapes of its part. This is where shrinking spends its time. */
#ifndef JFRKIT_CONVERT_TRANSCRIBE_H
#define JFRKIT_CONVERT_TRANSCRIBE_H

#include "convert/shrink/part.h"

enum {
    MAX_REFERENCE_DEPTH = 48 /* Longer chains go on from a list, not from the stack. */
};

/* The constant in progress at one depth. */
typedef struct {
    value_tape tape;
    jfr_buffer prints; /* Of what it refers to. */
    uint32_t node;     /* Given out before its value was known, or 0. */
} constant_draft;

typedef struct {
    const jfr_pool *pool;
    bool is_bound;
    jfr_idmap node_by_id;
    tally reached;
} source_pool;

/* Set the first four members and zero the others. */
typedef struct {
    chunk_part *part;
    const jfr_chunk *chunk;
    const copy_plan *plans;
    int64_t origin_ns; /* When ticks are rebased, they count from here. */

    const uint8_t *chunk_end;
    const jfr_type *string_type;
    source_pool *pools; /* By type index. */
    jfr_idmap node_by_print;
    constant_draft drafts[MAX_REFERENCE_DEPTH + 1];
    unsigned depth;
    JFR_VEC(uint32_t) postponed;
    jfr_status failure; /* JFR_NOMEM or JFR_LIMIT. */
} transcriber;

/* Each notes its failure in self->failure, and counts a value that it cannot read in the part. */
void transcriber_start(transcriber *self);
void transcribe_event(transcriber *self, const jfr_event *event, size_t type_index);
void transcribe_whole_pool(transcriber *self, const jfr_type *type);
void transcribe_postponed(transcriber *self);
void transcriber_free(transcriber *self);

#endif
