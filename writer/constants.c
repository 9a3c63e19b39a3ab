#include "writer/constants.h"

#include <inttypes.h>

static constant_pool *pool_of(const jfr_constants *constants, const catalog_type *type)
{
    return &constants->pools.items[type->index];
}

bool jfr_constants_fit(jfr_constants *constants, const jfr_catalog *catalog)
{
    if (!constants->seed)
        constants->seed = jfr_hash_seed() | 1;
    while (constants->pools.count < catalog->types.count) {
        if (!jfr_vec_push(&constants->pools, (constant_pool){0}))
            return false;
    }
    return true;
}

void jfr_constants_free(jfr_constants *constants)
{
    JFR_VEC_FOR_EACH (slot, &constants->slots)
        free(slot->bytes);
    JFR_VEC_FOR_EACH (pool, &constants->pools) {
        jfr_idmap_free(&pool->by_id);
        jfr_idmap_free(&pool->by_hash);
        jfr_buffer_free(&pool->entries);
    }
    jfr_vec_free(&constants->slots);
    jfr_vec_free(&constants->free_slots);
    jfr_vec_free(&constants->waiting);
    jfr_vec_free(&constants->pools);
    jfr_vec_free(&constants->references);
}

uint64_t jfr_constants_memory(const jfr_constants *constants)
{
    /* A slot, its places in two half-empty maps, and the allocator's header. */
    const size_t overhead = sizeof(constant) + 4 * sizeof(jfr_idmap_slot) + 16;
    uint64_t bytes =
        constants->value_bytes + (constants->slots.count - constants->free_slots.count) * overhead;
    JFR_VEC_FOR_EACH (pool, &constants->pools)
        bytes += pool->entries.capacity;
    return bytes;
}

/* ---- Making constants ---- */

constant *jfr_constants_find(const jfr_constants *constants, const catalog_type *type, uint64_t id)
{
    uint32_t index = jfr_idmap_get(&pool_of(constants, type)->by_id, id);
    constant *found = index == JFR_ABSENT ? NULL : &constants->slots.items[index];
    return found && found->bytes ? found : NULL;
}

/* The id's slot, which has no definition if it is new; JFR_ABSENT when memory runs out. */
static uint32_t slot_for(jfr_constants *constants, catalog_type *type, uint64_t id)
{
    jfr_idmap *by_id = &pool_of(constants, type)->by_id;
    uint32_t index = jfr_idmap_get(by_id, id);
    if (index != JFR_ABSENT)
        return index;
    if (constants->free_slots.count)
        index = constants->free_slots.items[--constants->free_slots.count];
    else if (constants->slots.count < JFR_ABSENT && jfr_vec_push(&constants->slots, (constant){0}))
        index = (uint32_t)constants->slots.count - 1;
    if (index == JFR_ABSENT || !jfr_idmap_put(by_id, id, index))
        return JFR_ABSENT;
    constants->slots.items[index] = (constant){.type = type, .id = id};
    return index;
}

static bool mark_reached(jfr_constants *constants, uint32_t index)
{
    constant *slot = &constants->slots.items[index];
    if (slot->reached)
        return true;
    slot->reached = slot->touched = true;
    return jfr_vec_push(&constants->waiting, index);
}

static bool give_value(jfr_constants *constants, uint32_t index, const jfr_buffer *value)
{
    constant *slot = &constants->slots.items[index];
    slot->bytes = value->size < UINT32_MAX ? malloc(value->size + 1) : NULL;
    if (!slot->bytes)
        return false;
    if (value->size)
        memcpy(slot->bytes, value->data, value->size);
    slot->size = (uint32_t)value->size;
    slot->touched = true;
    constants->value_bytes += value->size;
    return !pool_of(constants, slot->type)->whole_pool_reached || mark_reached(constants, index);
}

static bool has_value(const constant *slot, const jfr_buffer *value)
{
    return slot->size == value->size &&
           (value->size == 0 || memcmp(slot->bytes, value->data, value->size) == 0);
}

static jfr_status refuse_mixed_ids(const catalog_type *type, jfr_error *err)
{
    return jfr_fail(err, JFR_INVALID, "%s: ids from both the writer and its caller", type->name);
}

jfr_status jfr_constants_new_id(jfr_constants *constants, const catalog_type *type, uint64_t *id,
                                jfr_error *err)
{
    constant_pool *pool = pool_of(constants, type);
    if (pool->has_callers_ids)
        return refuse_mixed_ids(type, err);
    *id = ++pool->last_issued_id;
    return JFR_OK;
}

/* Of two values with one hash the later takes the place, so the earlier may be stored twice. */
jfr_status jfr_constants_intern(jfr_constants *constants, catalog_type *type,
                                const jfr_buffer *value, uint64_t *id, jfr_error *err)
{
    jfr_idmap *by_hash = &pool_of(constants, type)->by_hash;
    uint64_t hash = jfr_hash_bytes(value->data, value->size, constants->seed);
    uint32_t index = jfr_idmap_get(by_hash, hash);
    if (index != JFR_ABSENT && has_value(&constants->slots.items[index], value)) {
        constants->slots.items[index].touched = true;
        *id = constants->slots.items[index].id;
        return JFR_OK;
    }
    JFR_TRY(jfr_constants_new_id(constants, type, id, err));
    index = slot_for(constants, type, *id);
    if (index == JFR_ABSENT || !give_value(constants, index, value) ||
        !jfr_idmap_put(by_hash, hash, index))
        return jfr_fail_nomem(err);
    constants->slots.items[index].hash = hash;
    constants->slots.items[index].interned = true;
    return JFR_OK;
}

jfr_status jfr_constants_define(jfr_constants *constants, catalog_type *type, uint64_t id,
                                const jfr_buffer *value, jfr_error *err)
{
    constant *known = jfr_constants_find(constants, type, id);
    if (known && !has_value(known, value))
        return jfr_fail(err, JFR_INVALID, "%s: the id %" PRIu64 " has other values already",
                        type->name, id);
    if (known) {
        known->touched = true;
        return JFR_OK;
    }
    constant_pool *pool = pool_of(constants, type);
    if (id > INT64_MAX)
        return jfr_fail(err, JFR_INVALID, "%s: an id must be below 2^63", type->name);
    if (pool->last_issued_id && id > pool->last_issued_id)
        return refuse_mixed_ids(type, err);
    pool->has_callers_ids |= id > pool->last_issued_id;
    uint32_t index = slot_for(constants, type, id);
    return index != JFR_ABSENT && give_value(constants, index, value) ? JFR_OK
                                                                      : jfr_fail_nomem(err);
}

/* ---- Writing what events reach ---- */

static bool reach_whole_pool(jfr_constants *constants, const catalog_type *type)
{
    constant_pool *pool = pool_of(constants, type);
    if (pool->whole_pool_reached)
        return true;
    pool->whole_pool_reached = true;
    for (uint32_t index = 0; index < constants->slots.count; index++) {
        if (constants->slots.items[index].type == type && !mark_reached(constants, index))
            return false;
    }
    return true;
}

bool jfr_constants_reach(jfr_constants *constants, const value_references *references)
{
    JFR_VEC_FOR_EACH (reference, references) {
        catalog_type *type = reference->type;
        if ((type->flags & JFR_TYPE_WHOLE_POOL) && !reach_whole_pool(constants, type))
            return false;
        if (reference->id == 0 && !jfr_constants_find(constants, type, 0))
            continue;
        uint32_t index = slot_for(constants, type, reference->id);
        if (index == JFR_ABSENT || !mark_reached(constants, index))
            return false;
    }
    return true;
}

bool jfr_constants_append(jfr_constants *constants, const catalog_type *type, size_t count,
                          const void *entries, size_t size)
{
    constant_pool *pool = pool_of(constants, type);
    if (count == 0)
        return true;
    jfr_buffer_put(&pool->entries, entries, size);
    pool->entry_count += count;
    constants->entry_bytes += size;
    return !pool->entries.failed;
}

static bool write_entry(jfr_constants *constants, constant *slot)
{
    jfr_buffer_put_varint(&pool_of(constants, slot->type)->entries, slot->id);
    constants->entry_bytes += jfr_varint_size(slot->id);
    constants->references.count = 0;
    return jfr_constants_append(constants, slot->type, 1, slot->bytes, slot->size) &&
           jfr_values_trace(slot->type, slot->bytes, &constants->references) &&
           jfr_constants_reach(constants, &constants->references);
}

bool jfr_constants_gather(jfr_constants *constants, jfr_resolver resolve, void *context,
                          jfr_writer *writer)
{
    /* The resolver may define a constant that this pass has gone by, hence the outer loop. */
    for (bool resolved = true; resolved;) {
        resolved = false;
        size_t undefined = 0;
        for (size_t at = 0; at < constants->waiting.count; at++) {
            uint32_t index = constants->waiting.items[at];
            constant *slot = &constants->slots.items[index];
            if (!slot->bytes && resolve && !slot->asked) {
                slot->asked = resolved = true;
                resolve(context, writer, slot->type->id, slot->id);
                slot = &constants->slots.items[index];
            }
            if (!slot->bytes)
                constants->waiting.items[undefined++] = index;
            else if (!write_entry(constants, slot))
                return false;
        }
        constants->waiting.count = undefined;
    }
    return true;
}

static size_t count_filled_pools(const jfr_constants *constants)
{
    size_t count = 0;
    JFR_VEC_FOR_EACH (pool, &constants->pools)
        count += pool->entry_count > 0;
    return count;
}

size_t jfr_constants_pools_size(const jfr_constants *constants, const jfr_catalog *catalog)
{
    size_t size = jfr_varint_size(count_filled_pools(constants));
    for (size_t index = 0; index < constants->pools.count; index++) {
        const constant_pool *pool = &constants->pools.items[index];
        if (pool->entry_count)
            size += jfr_varint_size(catalog->types.items[index]->id) +
                    jfr_varint_size(pool->entry_count) + pool->entries.size;
    }
    return size;
}

/* An empty pool would stop JDK 17 and later. */
void jfr_constants_put_pools(jfr_constants *constants, const jfr_catalog *catalog, jfr_buffer *out)
{
    jfr_buffer_put_varint(out, count_filled_pools(constants));
    for (size_t index = 0; index < constants->pools.count; index++) {
        constant_pool *pool = &constants->pools.items[index];
        if (pool->entry_count == 0)
            continue;
        jfr_buffer_put_varint(out, catalog->types.items[index]->id);
        jfr_buffer_put_varint(out, pool->entry_count);
        jfr_buffer_put(out, pool->entries.data, pool->entries.size);
        pool->entries.size = pool->entry_count = 0;
    }
    constants->entry_bytes = 0;
}

/* ---- Expiry ---- */

/* Touches whatever the kept constants refer to. Those that were reached have done so already. */
static bool touch_referents(jfr_constants *constants)
{
    value_references *stack = &constants->references;
    stack->count = 0;
    JFR_VEC_FOR_EACH (root, &constants->slots) {
        if (!root->bytes || root->reached)
            continue;
        root->touched |= root->retains || (root->type->flags & JFR_TYPE_WHOLE_POOL);
        if (root->touched && !jfr_values_trace(root->type, root->bytes, stack))
            return false;
        while (stack->count) {
            value_reference next = stack->items[--stack->count];
            constant *slot = jfr_constants_find(constants, next.type, next.id);
            if (!slot || slot->touched)
                continue;
            slot->touched = true;
            if (!jfr_values_trace(slot->type, slot->bytes, stack))
                return false;
        }
    }
    return true;
}

static bool drop(jfr_constants *constants, uint32_t index)
{
    constant *slot = &constants->slots.items[index];
    constant_pool *pool = pool_of(constants, slot->type);
    jfr_idmap_remove(&pool->by_id, slot->id);
    if (slot->interned && jfr_idmap_get(&pool->by_hash, slot->hash) == index)
        jfr_idmap_remove(&pool->by_hash, slot->hash);
    constants->value_bytes -= slot->size;
    free(slot->bytes);
    *slot = (constant){0};
    return jfr_vec_push(&constants->free_slots, index);
}

jfr_status jfr_constants_end_chunk(jfr_constants *constants, jfr_error *err)
{
    jfr_status status = JFR_OK;
    if (constants->waiting.count) {
        const constant *first = &constants->slots.items[constants->waiting.items[0]];
        status = jfr_fail(err, JFR_INVALID, "%s: the id %" PRIu64 " is used but not defined",
                          first->type->name, first->id);
        constants->waiting.count = 0;
    }
    if (!touch_referents(constants))
        return jfr_fail_nomem(err);
    for (uint32_t index = 0; index < constants->slots.count; index++) {
        constant *slot = &constants->slots.items[index];
        if (slot->type && !(slot->bytes && slot->touched) && !drop(constants, index))
            return jfr_fail_nomem(err);
        slot->touched = slot->reached = slot->asked = false;
    }
    JFR_VEC_FOR_EACH (pool, &constants->pools)
        pool->whole_pool_reached = false;
    return status;
}
