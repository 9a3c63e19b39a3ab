/* One chunk in memory. Files are read, not mapped: a mapped file that shrinks raises SIGBUS, which
 * a library cannot catch. */
#ifndef JFRKIT_READER_CHUNK_H
#define JFRKIT_READER_CHUNK_H

#include "base/error.h"
#include "reader/record.h"
#include "reader/shared.h"

#include <pthread.h>

typedef struct {
    uint64_t id;
    uint32_t offset, size;
} jfr_pool_entry;

struct jfr_pool {
    const jfr_chunk *chunk;
    const jfr_type *type;
    JFR_VEC(jfr_pool_entry) entries;
    jfr_idmap index_by_id;
    size_t stored_bytes, stored_count;
};

/* What changes while a chunk is only being read. Each lock guards what follows it. */
typedef struct {
    pthread_mutex_t indexing_lock;
    _Atomic(jfr_pool *) pools; /* By type index, once they are indexed. */
    bool pools_tried;
    pthread_mutex_t strings_lock;
    jfr_idmap strings_by_offset; /* Those that are long, or not stored as UTF-8. */
    JFR_VEC(jfr_string) strings;
    jfr_arena converted;
    pthread_mutex_t damage_lock;
    jfr_error damage;
    size_t damage_rank; /* The lowest is kept. */
} jfr_chunk_lazy;

struct jfr_chunk {
    jfr_chunk_info info;
    jfr_header header; /* Of the bytes in memory, which may have been recovered or translated. */
    jfr_block block;
    const uint8_t *data, *end;
    const jfr_schema *schema;
    jfr_shared *shared;
    jfr_origin *origin;
    uint64_t file_offset; /* Where to load it from, if it has no block yet. */
    jfr_chunk_lazy lazy;
};

/* NULL when memory runs out. The chunk takes over the block, also then. */
jfr_chunk *jfr_chunk_new(jfr_shared *shared, jfr_origin *origin, const jfr_header *header,
                         uint64_t index, uint64_t offset, jfr_block block);

static inline jfr_chunk_lazy *jfr_chunk_lazy_part(const jfr_chunk *chunk)
{
    return (jfr_chunk_lazy *)&chunk->lazy;
}

/* Puts the file, the chunk and its offset in front of a message. */
void jfr_locate_error(jfr_error *err, const char *file, uint64_t index, uint64_t offset);

/* For what was lost before the chunk was made, which goes before any damage met in reading it.
 * A loss of JFR_OK is none. */
void jfr_chunk_begin_damaged(jfr_chunk *chunk, const jfr_error *loss);

/* Of all the damage noted, that nearest the chunk's start is kept, whichever thread met it. */
void jfr_chunk_note_damage(const jfr_chunk *chunk, const uint8_t *where, jfr_status status,
                           const char *format, ...) JFR_PRINTF(4, 5) __attribute__((cold));

/* For a record past which no event can be found. That matters more than any damage before it. */
void jfr_chunk_note_lost_events(const jfr_chunk *chunk, const uint8_t *where) __attribute__((cold));

/* For a value that does not fit its type or its record. */
void jfr_chunk_note_bad_value(const jfr_chunk *chunk, const uint8_t *where, const jfr_type *type)
    __attribute__((cold));

void jfr_chunk_free_pools(jfr_chunk *chunk);

#endif
