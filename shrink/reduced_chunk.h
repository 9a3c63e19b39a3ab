/* What is kept of one chunk: its events and the distinct constants that they reach, with holes
 * where ids go. A part needs nothing of its chunk but the schema, which it retains.
 *
 * Encoded values lie on a tape. Each of its cues says: copy so many of the literal bytes, then
 * write the id of this node. NODE_END ends an event or a constant. */
#ifndef JFRKIT_SHRINK_REDUCED_CHUNK_H
#define JFRKIT_SHRINK_REDUCED_CHUNK_H

#include "shrink/plan.h"

#include <jfrkit/writer.h>

/* Stands for a value, so that equal ones are found without comparing them. `print` for short. */
typedef struct {
    uint64_t low, high;
} fingerprint;

fingerprint fingerprint_of(const void *data, size_t size);

static inline bool fingerprint_equal(fingerprint a, fingerprint b)
{
    return a.low == b.low && a.high == b.high;
}

enum {
    CUE_LENGTH_BITS = 6,
    CUE_MAX_LENGTH = (1 << CUE_LENGTH_BITS) - 1,
    MAX_NODES = 1 << (32 - CUE_LENGTH_BITS),
    TAPE_SLACK = 64, /* Bytes that may be read or written past the end. */
};

/* After these comes a node for each of the schema's types, and then the constants. */
enum {
    NODE_NONE, /* Writes nothing. */
    NODE_END,
    NODE_NULL,
    FIRST_TYPE_NODE,
};

typedef struct {
    jfr_buffer literals;
    JFR_VEC(uint32_t) cues;
} value_tape;

static inline void tape_free(value_tape *tape)
{
    jfr_buffer_free(&tape->literals);
    jfr_vec_free(&tape->cues);
}

typedef struct {
    /* Of its type and all that it reaches; for a thread and a whole pool, of its id too. */
    fingerprint print;
    uint64_t source_id;
    uint64_t names_hash; /* Of a thread. */
    size_t literals_at, literal_bytes, cues_at;
    uint32_t source_bytes;
    uint32_t uses;
    uint32_t type;  /* An index. */
    uint8_t policy; /* A pool_policy. */
    bool is_defined;
} part_node;

typedef struct {
    tally before; /* Of its events, or of its distinct and reachable constants. */
    uint64_t events_kept;
} part_type;

typedef struct {
    const jfr_schema *schema;
    fingerprint schema_print;
    jfr_chunk_facts facts; /* As they are to be written, but with the input's metadata id. */
    uint32_t stream;
    uint64_t serial; /* Differs from that of every other part. */
    value_tape events, constants;
    JFR_VEC(part_node) nodes;
    uint32_t first_constant;
    part_type *types;

    /* What keeps parts from joining. */
    uint64_t settings_hash; /* 0 if it has none. */
    bool has_live_objects, has_tlab_events;

    uint64_t events_kept;
    tally unreachable, duplicate;
    uint64_t input_bytes, metadata_bytes;
    uint64_t unreadable_values;
} chunk_part;

/* The part is *out also after a failure, unless it is NULL. */
jfr_status part_make(chunk_part **out, const walk_chunk *chunk, const event_selection *selection,
                     jfr_error *err);
void part_free(chunk_part *part);

/* About what it will take in the output, with an allowance for its types that bounds a batch's
 * memory even if its parts are empty. */
uint64_t part_size(const chunk_part *part);

#endif
