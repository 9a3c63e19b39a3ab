/* A writer's constants: which exist, which the current chunk has reached, and when they expire.
 * Zeroed means empty. Functions that give a status give JFR_INVALID or JFR_NOMEM. */
#ifndef JFRKIT_WRITER_CONSTANTS_H
#define JFRKIT_WRITER_CONSTANTS_H

#include "writer/values.h"

typedef struct {
    catalog_type *type; /* NULL in a free slot. */
    uint8_t *bytes;     /* NULL while it has no definition. */
    uint64_t id, hash;
    uint32_t size, retains;
    bool interned;
    bool touched; /* In this chunk, so it outlasts the next rotation. */
    bool reached; /* By an event of this chunk. */
    bool asked;   /* The resolver has been called for it in this chunk. */
} constant;

typedef struct {
    jfr_idmap by_id, by_hash;
    uint64_t last_issued_id;
    bool has_callers_ids;
    bool whole_pool_reached;
    jfr_buffer entries; /* For the next checkpoint. */
    size_t entry_count;
} constant_pool;

typedef JFR_VEC(uint32_t) constant_list;

typedef struct {
    JFR_VEC(constant) slots;
    constant_list free_slots;
    constant_list waiting;        /* Reached, but not written yet. */
    JFR_VEC(constant_pool) pools; /* By the type's index. */
    value_references references;
    uint64_t seed, value_bytes, entry_bytes;
} jfr_constants;

/* Call after declaring types. */
bool jfr_constants_fit(jfr_constants *constants, const jfr_catalog *catalog);
void jfr_constants_free(jfr_constants *constants);
uint64_t jfr_constants_memory(const jfr_constants *constants);

/* Only a defined one. The pointer lasts until the next constant is added. */
constant *jfr_constants_find(const jfr_constants *constants, const catalog_type *type, uint64_t id);

jfr_status jfr_constants_new_id(jfr_constants *constants, const catalog_type *type, uint64_t *id,
                                jfr_error *err);
jfr_status jfr_constants_intern(jfr_constants *constants, catalog_type *type,
                                const jfr_buffer *value, uint64_t *id, jfr_error *err);
jfr_status jfr_constants_define(jfr_constants *constants, catalog_type *type, uint64_t id,
                                const jfr_buffer *value, jfr_error *err);

/* These three give false when memory runs out. */
bool jfr_constants_reach(jfr_constants *constants, const value_references *references);
bool jfr_constants_append(jfr_constants *constants, const catalog_type *type, size_t count,
                          const void *entries, size_t size);

/* Adds each waiting constant, and all that it reaches, to its pool's entries. Those that the
 * resolver leaves undefined go on waiting. */
bool jfr_constants_gather(jfr_constants *constants, jfr_resolver resolve, void *context,
                          jfr_writer *writer);

/* Appends the count of pools and the pools, and forgets their entries. */
void jfr_constants_put_pools(jfr_constants *constants, const jfr_catalog *catalog, jfr_buffer *out);

/* How many bytes that would append. */
size_t jfr_constants_pools_size(const jfr_constants *constants, const jfr_catalog *catalog);

/* Drops what has expired. JFR_INVALID names an id that the chunk left undefined. */
jfr_status jfr_constants_end_chunk(jfr_constants *constants, jfr_error *err);

#endif
