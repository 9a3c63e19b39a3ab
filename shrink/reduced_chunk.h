/* What is kept of one chunk: its events and the distinct constants that they reach, with references
 * where ids go. A reduced chunk needs nothing of its chunk but the schema, which it retains.
 *
 * Values are stored as literal bytes and relocations. A relocation says: copy so many literal
 * bytes, then write the id of this node. NODE_END ends an event or a constant. */
#ifndef JFRKIT_SHRINK_REDUCED_CHUNK_H
#define JFRKIT_SHRINK_REDUCED_CHUNK_H

#include "shrink/plan.h"

#include <jfrkit/writer.h>

/* Stands for a value, so that equal ones are found without comparing them.  */
typedef struct {
    uint64_t low, high;
} fingerprint;

fingerprint fingerprint_of(const void *data, size_t size);

static inline bool fingerprint_equal(fingerprint a, fingerprint b)
{
    return a.low == b.low && a.high == b.high;
}

enum {
    RELOCATION_LENGTH_BITS = 6,
    RELOCATION_MAX_LENGTH = (1 << RELOCATION_LENGTH_BITS) - 1,
    MAX_NODES = 1 << (32 - RELOCATION_LENGTH_BITS),
    ENCODED_SLACK = 64, /* Bytes that may be read or written past the end. */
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
    JFR_VEC(uint32_t) relocations;
} encoded_values;

static inline void encoded_values_free(encoded_values *encoded)
{
    jfr_buffer_free(&encoded->literals);
    jfr_vec_free(&encoded->relocations);
}

typedef struct {
    /* Of its type and all that it reaches; for a thread and a whole pool, of its id too. */
    fingerprint hash;
    uint64_t source_id;
    uint64_t names_hash; /* Of a thread. */
    size_t literals_at, literal_bytes, relocations_at;
    uint32_t source_bytes;
    uint32_t uses;
    uint32_t type;  /* An index. */
    uint8_t policy; /* A pool_policy. */
    bool is_defined;
} value_node;

typedef struct {
    size_sum before; /* Of its events, or of its distinct and reachable constants. */
    uint64_t events_kept;
} type_usage;

typedef struct {
    const jfr_schema *schema;
    fingerprint schema_fingerprint;
    jfr_chunk_facts facts; /* As they are to be written, but with the input's metadata id. */
    uint32_t stream;
    uint64_t serial; /* Differs from that of every other reduced chunk. */
    encoded_values events, constants;
    JFR_VEC(value_node) nodes;
    uint32_t first_constant;
    type_usage *types;

    /* What keeps reduced chunks from joining. */
    uint64_t settings_hash; /* 0 if it has none. */
    bool has_live_objects, has_tlab_events;

    uint64_t events_kept;
    size_sum unreachable, duplicate;
    uint64_t input_bytes, metadata_bytes;
    uint64_t unreadable_values;
} reduced_chunk;

void reduced_free(reduced_chunk *reduced);

/* About what it will take in the output, with an allowance for its types that bounds a batch's
 * memory even if its reduced chunks are empty. */
uint64_t reduced_size(const reduced_chunk *reduced);

#endif
