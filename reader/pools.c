/* Finds where each constant lies, without decoding any. */
#include "reader/chunk.h"
#include "reader/skip.h"
#include "reader/value.h"

#include <inttypes.h>

enum {
    MAX_UNMAPPED_ENTRIES = 1 << 16, /* So that repeats of an id take no room. */
    PREFETCH_ENTRIES = 8,
};

typedef JFR_VEC(uint32_t) offset_list;

static bool checkpoint_at(const jfr_chunk *chunk, uint64_t offset, jfr_record *record)
{
    return offset >= JFR_HEADER_BYTES && offset < chunk->header.size &&
           jfr_record_at(chunk->data + offset, chunk->end, record) &&
           record->type_id == JFR_RECORD_CHECKPOINT;
}

static jfr_status follow_chain(const jfr_chunk *chunk, offset_list *offsets)
{
    uint64_t offset = chunk->header.checkpoint_offset, bytes_seen = 0;
    while (offset != 0) {
        jfr_record record;
        if (!checkpoint_at(chunk, offset, &record))
            return JFR_CORRUPT;
        int64_t delta = jfr_read_checkpoint(&record.payload).delta;
        /* More bytes than the chunk has means a loop, or records that overlap. */
        bytes_seen += record.size;
        if (record.payload.failed || bytes_seen > chunk->header.size)
            return JFR_CORRUPT;
        if (!jfr_vec_push(offsets, (uint32_t)offset))
            return JFR_NOMEM;
        if (delta == 0)
            break;
        offset += (uint64_t)delta;
        if (offset == 0)
            return JFR_CORRUPT;
    }
    return JFR_OK;
}

/* The slow way to the same list, for a chunk whose chain is broken. */
static jfr_status search_records(const jfr_chunk *chunk, offset_list *offsets)
{
    jfr_record record;
    offsets->count = 0;
    for (const uint8_t *at = chunk->data + JFR_HEADER_BYTES; jfr_record_at(at, chunk->end, &record);
         at += record.size) {
        if (record.type_id == JFR_RECORD_CHECKPOINT &&
            !jfr_vec_push(offsets, (uint32_t)(at - chunk->data)))
            return JFR_NOMEM;
    }
    for (size_t low = 0, high = offsets->count; low + 1 < high; low++, high--) {
        uint32_t early = offsets->items[low];
        offsets->items[low] = offsets->items[high - 1];
        offsets->items[high - 1] = early;
    }
    return JFR_OK;
}

/* Enters the entries that were added since the last call in the pool's map, where each replaces one
 * with the same id. Many at once are faster: the map grows once, and its slots can be fetched. */
static bool map_new_entries(jfr_pool *pool)
{
    jfr_idmap *map = &pool->index_by_id;
    jfr_pool_entry *entries = pool->entries.items;
    size_t count = pool->entries.count;
    pool->entries.count = map->count;
    if (count > map->count && !jfr_idmap_reserve(map, count))
        return false;
    for (size_t at = map->count; at < count; at++) {
        if (at + PREFETCH_ENTRIES < count)
            jfr_idmap_prefetch(map, entries[at + PREFETCH_ENTRIES].id);
        entries[jfr_idmap_number(map, entries[at].id)] = entries[at];
    }
    pool->entries.count = map->count;
    return true;
}

static bool index_entries(jfr_pool *pool, jfr_cursor *in)
{
    for (size_t count = jfr_cursor_count(in); count > 0; count--) {
        jfr_pool_entry entry = {.id = jfr_cursor_varint(in)};
        const uint8_t *value = in->pos;
        jfr_skip_value(in, pool->type);
        if (in->failed)
            break;
        entry.offset = (uint32_t)(value - pool->chunk->data);
        entry.size = (uint32_t)(in->pos - value);
        pool->stored_count++;
        if (!jfr_vec_push(&pool->entries, entry) ||
            (pool->entries.count - pool->index_by_id.count == MAX_UNMAPPED_ENTRIES &&
             !map_new_entries(pool)))
            return false;
    }
    return true;
}

static bool index_checkpoint(const jfr_chunk *chunk, jfr_pool *pools, uint32_t offset)
{
    jfr_record record;
    if (!checkpoint_at(chunk, offset, &record))
        return true;
    jfr_cursor *in = &record.payload;
    for (size_t left = jfr_read_checkpoint(in).pool_count; left > 0 && !in->failed; left--) {
        const uint8_t *start = in->pos;
        uint64_t type_id = jfr_cursor_varint(in);
        const jfr_type *type = jfr_schema_lookup(chunk->schema, type_id);
        if (!type && jfr_cursor_varint(in) == 0)
            continue;
        if (!type) {
            jfr_chunk_note_damage(chunk, start, JFR_CORRUPT,
                                  "constants of the undeclared type %" PRIu64
                                  "; %zu bytes of constants are lost",
                                  type_id, jfr_cursor_left(in));
            return true;
        }
        jfr_pool *pool = &pools[type->index];
        pool->chunk = chunk;
        pool->type = type;
        if (!index_entries(pool, in))
            return false;
        pool->stored_bytes += (size_t)(in->pos - start);
    }
    if (in->failed || jfr_cursor_left(in) > 0)
        jfr_chunk_note_damage(chunk, chunk->data + offset, JFR_CORRUPT,
                              "a record of constants is damaged; stacks and names from its %" PRIu64
                              " bytes may be missing or wrong",
                              record.size);
    return true;
}

/* From the last checkpoint to the first, each replacing what it repeats: as in the JDK, the
 * earliest checkpoint wins, and within it the last entry. */
static bool index_pools(const jfr_chunk *chunk, jfr_pool *pools)
{
    offset_list offsets = {0};
    jfr_status status = follow_chain(chunk, &offsets);
    if (status == JFR_CORRUPT) {
        uint32_t last_good = offsets.count ? offsets.items[offsets.count - 1] : 0;
        jfr_chunk_note_damage(chunk, chunk->data + last_good, JFR_CORRUPT,
                              "the chain of constant records is broken; some may be lost");
        status = search_records(chunk, &offsets);
    }
    bool enough_memory = status == JFR_OK;
    for (size_t at = 0; at < offsets.count && enough_memory; at++)
        enough_memory = index_checkpoint(chunk, pools, offsets.items[at]);
    jfr_vec_free(&offsets);
    for (size_t at = 0; at < chunk->schema->types.count; at++)
        enough_memory &= map_new_entries(&pools[at]);
    return enough_memory;
}

static __attribute__((noinline)) const jfr_pool *index_once(const jfr_chunk *chunk)
{
    jfr_chunk_lazy *lazy = jfr_chunk_lazy_part(chunk);
    pthread_mutex_lock(&lazy->indexing_lock);
    if (!lazy->pools_tried) {
        lazy->pools_tried = true;
        jfr_pool *pools = calloc(chunk->schema->types.count, sizeof *pools);
        if (!pools || !index_pools(chunk, pools))
            jfr_chunk_note_damage(chunk, chunk->data, JFR_NOMEM, "out of memory");
        atomic_store_explicit(&lazy->pools, pools, memory_order_release);
    }
    pthread_mutex_unlock(&lazy->indexing_lock);
    return atomic_load(&lazy->pools);
}

void jfr_chunk_free_pools(jfr_chunk *chunk)
{
    jfr_pool *pools = atomic_load(&chunk->lazy.pools);
    for (size_t at = 0; pools && at < chunk->schema->types.count; at++) {
        jfr_vec_free(&pools[at].entries);
        jfr_idmap_free(&pools[at].index_by_id);
    }
    free(pools);
}

const jfr_pool *jfr_chunk_pool(const jfr_chunk *chunk, const jfr_type *type)
{
    if (!chunk || !type || type->index >= chunk->schema->types.count)
        return NULL;
    const jfr_pool *pools =
        atomic_load_explicit(&jfr_chunk_lazy_part(chunk)->pools, memory_order_acquire);
    if (JFR_UNLIKELY(!pools))
        pools = index_once(chunk);
    const jfr_pool *pool = pools ? &pools[type->index] : NULL;
    return pool && pool->type == type && pool->entries.count > 0 ? pool : NULL;
}

size_t jfr_pool_count(const jfr_pool *pool)
{
    return pool ? pool->entries.count : 0;
}

size_t jfr_pool_find(const jfr_pool *pool, uint64_t id)
{
    uint32_t index = pool ? jfr_idmap_get(&pool->index_by_id, id) : JFR_ABSENT;
    return index == JFR_ABSENT ? JFR_NOT_FOUND : index;
}

uint64_t jfr_pool_id(const jfr_pool *pool, size_t index)
{
    return index < jfr_pool_count(pool) ? pool->entries.items[index].id : 0;
}

const uint8_t *jfr_pool_entry_bytes(const jfr_pool *pool, size_t index, size_t *size)
{
    bool exists = index < jfr_pool_count(pool);
    *size = exists ? pool->entries.items[index].size : 0;
    return exists ? pool->chunk->data + pool->entries.items[index].offset : NULL;
}

size_t jfr_pool_stored_bytes(const jfr_pool *pool)
{
    return pool ? pool->stored_bytes : 0;
}

size_t jfr_pool_stored_count(const jfr_pool *pool)
{
    return pool ? pool->stored_count : 0;
}
