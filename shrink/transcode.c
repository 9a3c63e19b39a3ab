#include "shrink/transcode.h"

#include "base/cursor.h"
#include "base/format.h"
#include "base/value_bounds.h"

/* In node_by_id: the constant is being copied, at the depth in the low bits. */
#define IN_PROGRESS 0x80000000u

static uint32_t transcode_new_id(transcoder *self, uint32_t type, uint64_t id);

JFR_ALWAYS_INLINE uint32_t node_of_id(transcoder *self, uint32_t type, uint64_t id)
{
    uint32_t node = jfr_idmap_get(&self->pools[type].node_by_id, id);
    return JFR_LIKELY(node < IN_PROGRESS) ? node : transcode_new_id(self, type, id);
}

/* ---- Values: copied field by field, with a relocation for each reference ---- */

/* The positions in the chunk and in the output, for which room has been reserved. */
typedef struct {
    jfr_cursor in;
    uint8_t *literal, *unrelocated;
    uint32_t *relocation;
    fingerprint *hash; /* NULL in an event. */
} copier;

JFR_ALWAYS_INLINE void put_relocation(copier *c, uint32_t node)
{
    size_t length = (size_t)(c->literal - c->unrelocated);
    for (; JFR_UNLIKELY(length > RELOCATION_MAX_LENGTH); length -= RELOCATION_MAX_LENGTH)
        *c->relocation++ = NODE_NONE << RELOCATION_LENGTH_BITS | RELOCATION_MAX_LENGTH;
    *c->relocation++ = node << RELOCATION_LENGTH_BITS | (uint32_t)length;
    c->unrelocated = c->literal;
}

JFR_ALWAYS_INLINE void put_node(transcoder *self, copier *c, uint32_t index)
{
    value_node *node = &self->reduced->nodes.items[index];
    node->uses++;
    if (c->hash)
        *c->hash++ = node->hash;
    put_relocation(c, index);
}

/* The top bit of each byte that ends a varint, among the next eight bytes; 0 near the end. */
JFR_ALWAYS_INLINE uint64_t peek_ends(const transcoder *self, const copier *c, uint64_t *word)
{
    *word = 0;
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || JFR_UNLIKELY(self->chunk_end - c->in.pos < 8))
        return 0;
    memcpy(word, c->in.pos, sizeof *word);
    return ~*word & 0x8080808080808080u;
}

JFR_ALWAYS_INLINE size_t size_through(uint64_t ends)
{
    return (size_t)__builtin_ctzll(ends) / 8 + 1;
}

JFR_ALWAYS_INLINE uint64_t read_number(const transcoder *self, copier *c)
{
    uint64_t word, ends = peek_ends(self, c, &word);
    if (JFR_UNLIKELY(!ends || size_through(ends) > jfr_cursor_left(&c->in)))
        return jfr_cursor_varint(&c->in);
    c->in.pos += size_through(ends);
    word &= (ends ^ (ends - 1)) & 0x7f7f7f7f7f7f7f7fu;
    word = (word & 0x007f007f007f007fu) | (word & 0x7f007f007f007f00u) >> 1;
    word = (word & 0x00003fff00003fffu) | (word & 0x3fff00003fff0000u) >> 2;
    return (word & 0x000000000fffffffu) | (word & 0x0fffffff00000000u) >> 4;
}

/* Copies as many of a run of numbers as lie in eight bytes, and at least one. Returns how many. */
JFR_ALWAYS_INLINE unsigned copy_numbers(const transcoder *self, copier *c, const copy_step *step)
{
    uint64_t word, ends = peek_ends(self, c, &word);
    unsigned count = 1;
    for (; count < step->run && (ends & (ends - 1)); count++)
        ends &= ends - 1;
    if (JFR_LIKELY(ends && size_through(ends) <= jfr_cursor_left(&c->in))) {
        memcpy(c->literal, &word, sizeof word);
        c->literal += size_through(ends);
        c->in.pos += size_through(ends);
        return count;
    }
    /* Some writers give a negative int nine bytes, which jfrconv misparses. */
    uint64_t value = jfr_cursor_varint(&c->in) & UINT64_MAX >> (64 - step->bits);
    c->literal = jfr_varint_put(c->literal, value);
    return 1;
}

JFR_ALWAYS_INLINE void copy_bytes(copier *c, uint64_t size)
{
    const uint8_t *bytes = jfr_cursor_take(&c->in, size);
    if (bytes) {
        memcpy(c->literal, bytes, size);
        c->literal += size;
    }
}

JFR_ALWAYS_INLINE void copy_reference(transcoder *self, copier *c, uint32_t type)
{
    put_node(self, c, node_of_id(self, type, read_number(self, c)));
}

/* Text keeps its encoding: a round trip through UTF-8 would lose a lone surrogate. */
static void copy_string(transcoder *self, copier *c, const copy_step *step)
{
    bool blank = step->action == COPY_BLANK;
    uint8_t *start = c->literal, tag = jfr_cursor_u8(&c->in);
    *c->literal++ = tag;
    if (tag == JFR_STRING_POOLED && !blank) {
        copy_reference(self, c, step->type);
    } else if (tag > JFR_STRING_LATIN1) {
        jfr_cursor_fail(&c->in);
    } else if (tag > JFR_STRING_EMPTY) {
        uint64_t count = jfr_cursor_varint(&c->in);
        c->literal = jfr_varint_put(c->literal, count);
        const uint8_t *text = c->literal;
        if (tag == JFR_STRING_UTF8 || tag == JFR_STRING_LATIN1)
            copy_bytes(c, count);
        for (; tag == JFR_STRING_UTF16 && count > 0 && !c->in.failed; count--)
            c->literal = jfr_varint_put(c->literal, (uint16_t)jfr_cursor_varint(&c->in));
        if (!blank && c->literal - text > JFR_MAX_STRING_BYTES)
            jfr_cursor_fail(&c->in);
    }
    if (blank && tag != JFR_STRING_NULL) {
        c->literal = start;
        *c->literal++ = JFR_STRING_EMPTY;
    }
}

static uint64_t rebase(const transcoder *self, int64_t ticks, copy_action action)
{
    if (ticks == INT64_MIN || ticks == INT64_MAX) /* "No value" and "forever". */
        return (uint64_t)ticks;
    if (action == COPY_TIMESPAN)
        return (uint64_t)jfr_chunk_ticks_to_duration_ns(self->chunk, ticks);
    return (uint64_t)jfr_chunk_ticks_to_epoch_ns(self->chunk, ticks) - (uint64_t)self->origin_ns;
}

static void copy_type_id(transcoder *self, copier *c)
{
    uint64_t id = jfr_cursor_varint(&c->in);
    const jfr_type *type = jfr_schema_type_by_id(self->reduced->schema, id);
    if (type && jfr_type_is_event(type))
        put_node(self, c, FIRST_TYPE_NODE + (uint32_t)jfr_type_index(type));
    else
        c->literal = jfr_varint_put(c->literal, id);
}

static void copy_objects(transcoder *self, copier *shared, const copy_plan *plan, size_t count,
                         unsigned nesting);

/* Any step, out of the hot loop. */
static void copy_field(transcoder *self, copier *c, const copy_step *step, unsigned nesting)
{
    size_t count = 1;
    if (step->is_array) {
        count = jfr_cursor_count(&c->in);
        c->literal = jfr_varint_put(c->literal, count);
    }
    if (step->action == COPY_OBJECT) {
        copy_objects(self, c, &self->plans[step->type], count, nesting + 1);
        return;
    }
    for (; count > 0 && !c->in.failed; count--) {
        switch (step->action) {
        case COPY_NUMBER:
            copy_numbers(self, c, step);
            break;
        case COPY_FIXED:
            copy_bytes(c, step->bits / 8);
            break;
        case COPY_REFERENCE:
            copy_reference(self, c, step->type);
            break;
        case COPY_STRING:
        case COPY_BLANK:
            copy_string(self, c, step);
            break;
        case COPY_NULL:
            jfr_cursor_varint(&c->in);
            put_node(self, c, NODE_NULL);
            break;
        case COPY_TYPE_ID:
            copy_type_id(self, c);
            break;
        case COPY_REFUSED:
            self->failure = JFR_UNSUPPORTED;
            self->refused_type = self->plans[step->type].type;
            jfr_cursor_fail(&c->in);
            break;
        default:
            c->literal = jfr_varint_put(
                c->literal, rebase(self, (int64_t)jfr_cursor_varint(&c->in), step->action));
        }
    }
}

/* c must be a local whose address goes nowhere else, so that it stays in registers. */
JFR_ALWAYS_INLINE void copy_fields(transcoder *self, copier *c, const copy_plan *plan,
                                   unsigned nesting)
{
    for (const copy_step *step = plan->steps, *end = plan->end; step < end && !c->in.failed;) {
        if (step->run) {
            step += copy_numbers(self, c, step);
        } else if (step->action == COPY_REFERENCE && !step->is_array) {
            copy_reference(self, c, step++->type);
        } else {
            copier shared = *c;
            copy_field(self, &shared, step++, nesting);
            *c = shared;
        }
    }
}

static void copy_objects(transcoder *self, copier *shared, const copy_plan *plan, size_t count,
                         unsigned nesting)
{
    copier c = *shared;
    /* As the reader does. Since each object then takes a byte, its size bounds the work on it. */
    if (count > 0 && nesting > 0 && (nesting > JFR_MAX_VALUE_NESTING || plan->steps == plan->end))
        jfr_cursor_fail(&c.in);
    for (; count > 0 && !c.in.failed; count--)
        copy_fields(self, &c, plan, nesting);
    *shared = c;
}

/* Makes room for the worst that so many bytes can become: each a nine-byte time, or a reference. */
JFR_ALWAYS_INLINE bool start_copy(transcoder *self, copier *c, encoded_values *encoded,
                                  const uint8_t *data, size_t size)
{
    uint8_t *literal =
        jfr_buffer_reserve(&encoded->literals, JFR_VARINT_MAX_BYTES * size + ENCODED_SLACK);
    if (!literal || !jfr_vec_reserve(&encoded->relocations,
                                     encoded->relocations.count + 2 * size + ENCODED_SLACK)) {
        self->failure = JFR_NOMEM;
        return false;
    }
    *c = (copier){jfr_cursor_over(data, size), literal, literal,
                  encoded->relocations.items + encoded->relocations.count, NULL};
    return true;
}

JFR_ALWAYS_INLINE bool end_copy(transcoder *self, copier *c, encoded_values *encoded)
{
    if (JFR_UNLIKELY(c->in.failed)) {
        self->reduced->unreadable_values++;
        return false;
    }
    put_relocation(c, NODE_END);
    encoded->literals.size = (size_t)(c->literal - encoded->literals.data);
    encoded->relocations.count = (size_t)(c->relocation - encoded->relocations.items);
    return true;
}

JFR_ALWAYS_INLINE void copy_event(transcoder *self, const uint8_t *data, const uint8_t *end,
                                  size_t type_index)
{
    reduced_chunk *reduced = self->reduced;
    copier c;
    if (!start_copy(self, &c, &reduced->events, data, (size_t)(end - data)))
        return;
    put_relocation(&c, FIRST_TYPE_NODE + (uint32_t)type_index);
    copy_fields(self, &c, &self->plans[type_index], 0);
    if (end_copy(self, &c, &reduced->events))
        reduced->types[type_index].events_kept++;
}

void transcode_event(transcoder *self, const jfr_event *event, size_t type_index)
{
    copy_event(self, event->value.data, event->value.limit, type_index);
}

const uint8_t *transcode_plain_events(transcoder *self, const uint8_t *record,
                                      const plain_types *plain)
{
    while (self->chunk_end - record >= 2 * JFR_VARINT_MAX_BYTES && !self->failure) {
        uint64_t size, type_id;
        const uint8_t *payload = jfr_varint_get(jfr_varint_get(record, &size), &type_id);
        if (type_id >= PLAIN_TYPE_IDS || !plain->index_plus_one[type_id] ||
            size < (size_t)(payload - record) || size > (size_t)(self->chunk_end - record))
            break;
        size_t index = plain->index_plus_one[type_id] - 1;
        size_sum_add(&self->reduced->types[index].before, (size_sum){1, size});
        record += size;
        copy_event(self, payload, record, index);
    }
    return record;
}

static bool transcode_into_scratch(transcoder *self, constant_scratch *scratch, uint32_t type,
                                   const uint8_t *data, size_t size)
{
    copier c;
    scratch->encoded.literals.size = scratch->encoded.relocations.count = scratch->hashes.size = 0;
    if (!start_copy(self, &c, &scratch->encoded, data, size))
        return false;
    c.hash = (fingerprint *)jfr_buffer_reserve(&scratch->hashes, (size + 1) * sizeof *c.hash);
    if (!c.hash) {
        self->failure = JFR_NOMEM;
        return false;
    }
    self->depth++;
    copy_objects(self, &c, &self->plans[type], 1, 0);
    self->depth--;
    scratch->hashes.size = (size_t)((uint8_t *)c.hash - scratch->hashes.data);
    return end_copy(self, &c, &scratch->encoded);
}

/* ---- Constants: copied on first use, and kept unless an equal one is there ---- */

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

__attribute__((noinline)) static uint32_t transcode_new_id(transcoder *self, uint32_t type,
                                                           uint64_t id)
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
            node = node_of_id(self, type, (uint32_t)id);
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

void transcode_constant(transcoder *self, const jfr_type *type, uint64_t id)
{
    node_of_id(self, (uint32_t)jfr_type_index(type), id);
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
        node_of_id(self, type_index, jfr_pool_id(pool, index));
}

void transcoder_init(transcoder *self, reduced_chunk *reduced, const jfr_chunk *chunk,
                     const copy_plan *plans, int64_t origin_ns)
{
    *self =
        (transcoder){.reduced = reduced, .chunk = chunk, .plans = plans, .origin_ns = origin_ns};
    size_t chunk_size, type_count = jfr_schema_type_count(reduced->schema);
    self->chunk_end = jfr_chunk_bytes(self->chunk, &chunk_size);
    self->chunk_end += chunk_size;
    self->pools = calloc(type_count + 1, sizeof *self->pools);
    if (!self->pools || !plans || !reduced->types)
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
