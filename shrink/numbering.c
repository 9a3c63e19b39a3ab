#include "shrink/numbering.h"

enum {
    GENERATION_SIZE = 1 << 17,
    LAST_THREE_BYTE_ID = (1 << 21) - 1,
    RESTART_ID = 1 << 30,
    RANKS = 256,
};

static void generation_free(id_generation *generation)
{
    jfr_idmap_free(&generation->index);
    jfr_vec_free(&generation->ids);
}

static const remembered_id *recall(const id_memory *memory, uint64_t key)
{
    uint32_t index = jfr_idmap_get(&memory->recent.index, key);
    if (index != JFR_ABSENT)
        return &memory->recent.ids.items[index];
    index = jfr_idmap_get(&memory->older.index, key);
    return index == JFR_ABSENT ? NULL : &memory->older.ids.items[index];
}

static bool remember(id_memory *memory, uint64_t key, remembered_id value)
{
    id_generation *recent = &memory->recent;
    uint32_t index = jfr_idmap_get(&recent->index, key);
    if (index != JFR_ABSENT) {
        recent->ids.items[index] = value;
        return true;
    }
    return jfr_vec_push(&recent->ids, value) &&
           jfr_idmap_put(&recent->index, key, (uint32_t)recent->ids.count - 1);
}

static void age(id_memory *memory)
{
    if (memory->recent.ids.count < GENERATION_SIZE)
        return;
    generation_free(&memory->older);
    *memory = (id_memory){.older = memory->recent};
}

static void forget(id_memory *memory)
{
    generation_free(&memory->recent);
    generation_free(&memory->older);
}

static bool number_thread(pool_numbering *pool, batch_constant *constant)
{
    const value_node *node = constant->node;
    constant->id = node->source_id;
    if (!node->is_defined)
        return true;
    const remembered_id *known = recall(&pool->by_source_id, node->source_id);
    if (known && known->check == node->names_hash) {
        constant->id = known->id;
    } else if (known) {
        unsigned shift = node->source_id >> ALIAS_SHIFT ? 59 : ALIAS_SHIFT;
        uint64_t alias = ((known->id ^ node->source_id) >> shift) % THREAD_ALIASES + 1;
        constant->id ^= alias << shift;
    }
    return remember(&pool->by_source_id, node->source_id,
                    (remembered_id){node->names_hash, constant->id});
}

/* 0 for the most used. Exact for small counts, and in steps of a quarter octave above them. */
static unsigned rank_of(uint32_t uses)
{
    if (uses < 128)
        return RANKS - 1 - uses;
    unsigned octave = 31 - (unsigned)__builtin_clz(uses);
    return RANKS - 1 - (128 + 4 * (octave - 7) + (uses >> (octave - 2) & 3));
}

static bool needs_id(const batch_constant *constant)
{
    return constant->id == 0 && constant->node->is_defined;
}

/* Those without an id get the next ones: the lengths by rank, and ids of one length in the given
 * order, in which they compress better. */
static void give_new_ids(pool_numbering *pool, batch_constant **constants, size_t count)
{
    uint64_t next_by_rank[RANKS] = {0}, next_by_size[JFR_VARINT_MAX_BYTES + 1];
    if (pool->last_id >= RESTART_ID) /* jfrconv needs them below 2^31. */
        pool->last_id = LAST_THREE_BYTE_ID;
    for (size_t size = 1; size <= JFR_VARINT_MAX_BYTES; size++)
        next_by_size[size] = JFR_MAX(pool->last_id + 1, (uint64_t)1 << 7 * (size - 1));
    for (size_t at = 0; at < count; at++)
        next_by_rank[rank_of(constants[at]->uses)] += needs_id(constants[at]);
    for (size_t rank = 0; rank < RANKS; rank++) {
        uint64_t in_rank = next_by_rank[rank];
        next_by_rank[rank] = pool->last_id + 1;
        pool->last_id += in_rank;
    }
    for (size_t at = 0; at < count; at++) {
        if (needs_id(constants[at]))
            constants[at]->id =
                next_by_size[jfr_varint_size(next_by_rank[rank_of(constants[at]->uses)]++)]++;
    }
}

/* An undefined id becomes what it became in an earlier chunk, for the readers that look there. */
static uint64_t former_id(const pool_numbering *pool, const value_node *node)
{
    const remembered_id *known = node->is_defined ? recall(&pool->by_fingerprint, node->hash.low)
                                                  : recall(&pool->by_source_id, node->source_id);
    return known && (!node->is_defined || known->check == node->hash.high) ? known->id : 0;
}

static bool renumber(pool_numbering *pool, batch_constant **constants, size_t count)
{
    for (size_t at = 0; at < count; at++)
        constants[at]->id = former_id(pool, constants[at]->node);
    give_new_ids(pool, constants, count);
    for (size_t at = 0; at < count; at++) {
        const value_node *node = constants[at]->node;
        remembered_id given = {node->hash.high, constants[at]->id};
        if (!node->is_defined)
            continue;
        /* A long id is not worth keeping, and can be given out again after a restart. */
        if (!remember(&pool->by_source_id, node->source_id, given) ||
            (given.id <= LAST_THREE_BYTE_ID &&
             !remember(&pool->by_fingerprint, node->hash.low, given)))
            return false;
    }
    return true;
}

static pool_numbering *find_pool(constant_numbering *numbering, uint64_t type_id)
{
    uint32_t index = jfr_idmap_get(&numbering->pool_by_type_id, type_id);
    if (index == JFR_ABSENT) {
        index = (uint32_t)numbering->pools.count;
        if (!jfr_vec_push(&numbering->pools, (pool_numbering){0}) ||
            !jfr_idmap_put(&numbering->pool_by_type_id, type_id, index))
            return NULL;
    }
    return &numbering->pools.items[index];
}

bool numbering_assign(constant_numbering *numbering, uint64_t type_id, batch_constant **constants,
                      size_t count)
{
    pool_numbering *pool = find_pool(numbering, type_id);
    if (!pool)
        return false;
    age(&pool->by_fingerprint);
    age(&pool->by_source_id);
    if (count && constants[0]->node->policy == POOL_RENUMBERED)
        return renumber(pool, constants, count);
    for (size_t at = 0; at < count; at++) {
        if (constants[at]->node->policy == POOL_KEPT_WHOLE)
            constants[at]->id = constants[at]->node->source_id;
        else if (!number_thread(pool, constants[at]))
            return false;
    }
    return true;
}

void numbering_free(constant_numbering *numbering)
{
    JFR_VEC_FOR_EACH (pool, &numbering->pools) {
        forget(&pool->by_fingerprint);
        forget(&pool->by_source_id);
    }
    jfr_vec_free(&numbering->pools);
    jfr_idmap_free(&numbering->pool_by_type_id);
}
