/* Finds each constant on its first use, and keeps it unless an equal one is there. */
#include "shrink/transcode.h"

static uint32_t add_node(transcoder *self, uint32_t type, uint64_t id, fingerprint hash)
{
    value_node node = {
        .hash = hash, .source_id = id, .type = type, .policy = self->plans[type].policy};
    if (self->reduced->nodes.count >= MAX_NODES)
        self->failure = JFR_LIMIT;
    else if (!jfr_vec_push(&self->reduced->nodes, node))
        self->failure = JFR_NOMEM;
    else
        return (uint32_t)self->reduced->nodes.count - 1;
    return NODE_NULL;
}

/* A constant in a cycle, or deep in a chain, is referred to before its value is known. It then
 * equals no other, in this chunk or any. */
static uint32_t add_unique_node(transcoder *self, uint32_t type, uint64_t id)
{
    uint64_t identity[] = {self->reduced->serial, type, id};
    return add_node(self, type, id, fingerprint_of(identity, sizeof identity));
}

static void remember(transcoder *self, jfr_idmap *map, uint64_t key, uint32_t node)
{
    if (!jfr_idmap_put(map, key, node))
        self->failure = JFR_NOMEM;
}

static fingerprint fingerprint_of_scratch(transcoder *self, constant_scratch *scratch,
                                          uint32_t type, uint64_t id)
{
    const copy_plan *plan = &self->plans[type];
    uint64_t identity[] = {jfr_type_id(plan->type), plan->policy == POOL_RENUMBERED ? 0 : id};
    jfr_buffer_put(&scratch->hashes, scratch->encoded.literals.data,
                   scratch->encoded.literals.size);
    jfr_buffer_put(&scratch->hashes, identity, sizeof identity);
    if (scratch->hashes.failed)
        self->failure = JFR_NOMEM;
    return fingerprint_of(scratch->hashes.data, scratch->hashes.size);
}

static void keep_scratch(transcoder *self, const encoded_values *scratch, uint32_t index,
                         size_t size)
{
    encoded_values *encoded = &self->reduced->constants;
    if (index == NODE_NULL ||
        !jfr_buffer_reserve(&encoded->literals, scratch->literals.size + ENCODED_SLACK) ||
        !jfr_vec_reserve(&encoded->relocations,
                         encoded->relocations.count + scratch->relocations.count)) {
        self->failure = self->failure ? self->failure : JFR_NOMEM;
        return;
    }
    value_node *node = &self->reduced->nodes.items[index];
    node->literals_at = encoded->literals.size;
    node->literal_bytes = scratch->literals.size;
    node->relocations_at = encoded->relocations.count;
    node->source_bytes = (uint32_t)size;
    node->is_defined = true;
    jfr_buffer_put(&encoded->literals, scratch->literals.data, scratch->literals.size);
    memcpy(encoded->relocations.items + encoded->relocations.count, scratch->relocations.items,
           scratch->relocations.count * sizeof *scratch->relocations.items);
    encoded->relocations.count += scratch->relocations.count;
    size_sum_add(&self->reduced->types[node->type].before, (size_sum){1, size});
}

static void drop_scratch(transcoder *self, const encoded_values *scratch, size_t size)
{
    JFR_VEC_FOR_EACH (relocation, &scratch->relocations)
        self->reduced->nodes.items[*relocation >> RELOCATION_LENGTH_BITS].uses--;
    size_sum_add(&self->reduced->duplicate, (size_sum){1, size});
}

/* node is the one that was given out for it, or 0. */
static uint32_t copy_constant(transcoder *self, uint32_t type, size_t index, uint32_t node)
{
    source_pool *source = &self->pools[type];
    constant_scratch *scratch = &self->scratches[self->depth];
    uint64_t id = jfr_pool_id(source->pool, index);
    size_t size;
    const uint8_t *data = jfr_pool_entry_bytes(source->pool, index, &size);
    if (!node)
        remember(self, &source->node_by_id, id, IN_PROGRESS | self->depth);
    scratch->node = node;
    bool is_read = !self->failure && transcode_into_scratch(self, scratch, type, data, size);
    size += jfr_varint_size(id);
    size_sum_add(&source->reached, (size_sum){1, size});
    node = scratch->node;
    if (!is_read)
        return node ? node : NODE_NULL;
    if (!node) {
        fingerprint hash = fingerprint_of_scratch(self, scratch, type, id);
        node = jfr_idmap_get(&self->node_by_fingerprint, hash.low);
        if (node != JFR_ABSENT && fingerprint_equal(self->reduced->nodes.items[node].hash, hash)) {
            drop_scratch(self, &scratch->encoded, size);
            return node;
        }
        node = add_node(self, type, id, hash);
        remember(self, &self->node_by_fingerprint, hash.low, node);
    }
    keep_scratch(self, &scratch->encoded, node, size);
    return node;
}

static const jfr_pool *bind_pool(transcoder *self, uint32_t type)
{
    source_pool *source = &self->pools[type];
    if (!source->is_bound)
        source->pool = jfr_chunk_pool(self->chunk, self->plans[type].type);
    source->is_bound = true;
    return source->pool;
}

/* An id with no definition stays so. Some readers look for an event's in earlier chunks, and
 * jfrconv shows a thread's, so those ids matter all the same. */
static uint32_t node_for_dangling_id(transcoder *self, uint32_t type, uint64_t id)
{
    if (self->plans[type].policy == POOL_RENUMBERED && (id == 0 || self->depth > 0))
        return NODE_NULL;
    uint64_t identity[] = {jfr_type_id(self->plans[type].type), id};
    return add_node(self, type, id, fingerprint_of(identity, sizeof identity));
}

/* In a file that was shrunk before. Numbering gives the alias again. */
static bool is_alias(const transcoder *self, uint32_t type, uint64_t id, size_t index)
{
    const jfr_pool *pool = self->pools[type].pool;
    if (self->plans[type].policy != POOL_OF_THREADS || (id >> ALIAS_SHIFT) - 1 >= THREAD_ALIASES)
        return false;
    size_t plain = jfr_pool_find(pool, (uint32_t)id), size, plain_size;
    if (plain == JFR_NOT_FOUND)
        return false;
    const uint8_t *bytes = jfr_pool_entry_bytes(pool, index, &size);
    const uint8_t *plain_bytes = jfr_pool_entry_bytes(pool, plain, &plain_size);
    return size == plain_size && memcmp(bytes, plain_bytes, size) == 0;
}

/* A simple type or a pooled string may lead on to other constants without end. The reader finds
 * that out as it resolves the value, and notes it as the chunk's damage. */
static bool is_lost_to_damage(const transcoder *self, uint32_t type, size_t index)
{
    const jfr_type *held = self->plans[type].type;
    return (jfr_type_is_simple(held) || jfr_type_kind(held) == JFR_KIND_STRING) &&
           jfr_pool_value(self->pools[type].pool, index).kind == JFR_KIND_NULL &&
           jfr_chunk_damage(self->chunk, NULL) != JFR_OK;
}

uint32_t transcode_new_id(transcoder *self, uint32_t type, uint64_t id)
{
    uint32_t node = jfr_idmap_get(&self->pools[type].node_by_id, id);
    if (self->failure)
        return NODE_NULL;
    if (node != JFR_ABSENT) {
        constant_scratch *ancestor = &self->scratches[node & ~IN_PROGRESS];
        node = ancestor->node = add_unique_node(self, type, id);
    } else {
        const jfr_pool *pool = bind_pool(self, type);
        size_t index = pool ? jfr_pool_find(pool, id) : JFR_NOT_FOUND;
        if (index == JFR_NOT_FOUND) {
            node = node_for_dangling_id(self, type, id);
        } else if (is_lost_to_damage(self, type, index)) {
            node = NODE_NULL;
        } else if (is_alias(self, type, id, index)) {
            node = transcode_id(self, type, (uint32_t)id);
        } else if (self->depth < MAX_REFERENCE_DEPTH) {
            node = copy_constant(self, type, index, 0);
        } else {
            node = add_unique_node(self, type, id);
            if (!self->failure && !jfr_vec_push(&self->postponed, node))
                self->failure = JFR_NOMEM;
        }
    }
    remember(self, &self->pools[type].node_by_id, id, node);
    return node;
}

void transcode_postponed(transcoder *self)
{
    while (self->postponed.count && !self->failure) {
        uint32_t node = self->postponed.items[--self->postponed.count];
        value_node found = self->reduced->nodes.items[node];
        copy_constant(self, found.type,
                      jfr_pool_find(self->pools[found.type].pool, found.source_id), node);
    }
}

void transcode_whole_pool(transcoder *self, const jfr_type *type)
{
    uint32_t type_index = (uint32_t)jfr_type_index(type);
    const jfr_pool *pool = bind_pool(self, type_index);
    for (size_t index = 0; pool && index < jfr_pool_count(pool) && !self->failure; index++)
        transcode_id(self, type_index, jfr_pool_id(pool, index));
}

void transcoder_start(transcoder *self)
{
    reduced_chunk *reduced = self->reduced;
    size_t chunk_size, type_count = jfr_schema_type_count(reduced->schema);
    self->chunk_end = jfr_chunk_bytes(self->chunk, &chunk_size);
    self->chunk_end += chunk_size;
    self->pools = calloc(type_count + 1, sizeof *self->pools);
    if (!self->pools)
        self->failure = JFR_NOMEM;
    for (uint64_t index = 0; index < FIRST_TYPE_NODE + type_count && !self->failure; index++)
        add_node(self, 0, 0, (fingerprint){index, 0});
    reduced->first_constant = (uint32_t)reduced->nodes.count;
}

void transcoder_free(transcoder *self)
{
    for (size_t type = 0; self->pools && type < jfr_schema_type_count(self->reduced->schema);
         type++)
        jfr_idmap_free(&self->pools[type].node_by_id);
    free(self->pools);
    for (size_t depth = 0; depth < JFR_COUNT_OF(self->scratches); depth++) {
        encoded_values_free(&self->scratches[depth].encoded);
        jfr_buffer_free(&self->scratches[depth].hashes);
    }
    jfr_idmap_free(&self->node_by_fingerprint);
    jfr_vec_free(&self->postponed);
}
