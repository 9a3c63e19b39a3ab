#include "convert/shrink/transcribe.h"

#include "base/cursor.h"
#include "base/format.h"

/* In node_by_id: the constant is being copied, at the depth in the low bits. */
#define IN_PROGRESS 0x80000000u

/* Reads from a chunk and writes to a tape that has room. */
typedef struct {
    jfr_cursor in;
    uint8_t *literal, *uncued;
    uint32_t *cue;
    fingerprint *print; /* NULL in an event. */
} copier;

static uint32_t find_new_node(transcriber *self, uint32_t type, uint64_t id);

/* ---- Values ---- */

JFR_ALWAYS_INLINE void put_cue(copier *c, uint32_t node)
{
    size_t length = (size_t)(c->literal - c->uncued);
    for (; JFR_UNLIKELY(length > CUE_MAX_LENGTH); length -= CUE_MAX_LENGTH)
        *c->cue++ = NODE_NONE << CUE_LENGTH_BITS | CUE_MAX_LENGTH;
    *c->cue++ = node << CUE_LENGTH_BITS | (uint32_t)length;
    c->uncued = c->literal;
}

JFR_ALWAYS_INLINE void put_node(transcriber *self, copier *c, uint32_t index)
{
    part_node *node = &self->part->nodes.items[index];
    node->uses++;
    if (c->print)
        *c->print++ = node->print;
    put_cue(c, index);
}

/* The top bit of each byte that ends a varint, among the next eight bytes; 0 near the end. */
JFR_ALWAYS_INLINE uint64_t peek_ends(const transcriber *self, const copier *c, uint64_t *word)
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

JFR_ALWAYS_INLINE uint64_t read_number(const transcriber *self, copier *c)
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
JFR_ALWAYS_INLINE unsigned copy_numbers(const transcriber *self, copier *c, const copy_step *step)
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
    /* Some writers give a negative int nine bytes, on which jfrconv loses its place. */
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

JFR_ALWAYS_INLINE uint32_t node_for(transcriber *self, uint32_t type, uint64_t id)
{
    uint32_t node = jfr_idmap_get(&self->pools[type].node_by_id, id);
    return JFR_LIKELY(node < IN_PROGRESS) ? node : find_new_node(self, type, id);
}

JFR_ALWAYS_INLINE void copy_reference(transcriber *self, copier *c, uint32_t type)
{
    put_node(self, c, node_for(self, type, read_number(self, c)));
}

/* Text keeps its encoding: a round trip through UTF-8 would lose a lone surrogate. */
static void copy_string(transcriber *self, copier *c, bool blank)
{
    uint8_t *start = c->literal, tag = jfr_cursor_u8(&c->in);
    *c->literal++ = tag;
    if (tag == JFR_STRING_POOLED && self->string_type && !blank) {
        copy_reference(self, c, (uint32_t)jfr_type_index(self->string_type));
    } else if (tag > JFR_STRING_LATIN1) {
        jfr_cursor_fail(&c->in);
    } else if (tag > JFR_STRING_EMPTY) {
        uint64_t count = jfr_cursor_varint(&c->in);
        c->literal = jfr_varint_put(c->literal, count);
        if (tag == JFR_STRING_UTF8 || tag == JFR_STRING_LATIN1)
            copy_bytes(c, count);
        for (; tag == JFR_STRING_UTF16 && count > 0 && !c->in.failed; count--)
            c->literal = jfr_varint_put(c->literal, (uint16_t)jfr_cursor_varint(&c->in));
    }
    if (blank && tag != JFR_STRING_NULL) {
        c->literal = start;
        *c->literal++ = JFR_STRING_EMPTY;
    }
}

static uint64_t rebase(const transcriber *self, int64_t ticks, copy_action action)
{
    if (ticks == INT64_MIN || ticks == INT64_MAX) /* "No value" and "forever". */
        return (uint64_t)ticks;
    if (action == COPY_TIMESPAN)
        return (uint64_t)jfr_chunk_ticks_to_duration_ns(self->chunk, ticks);
    return (uint64_t)jfr_chunk_ticks_to_epoch_ns(self->chunk, ticks) - (uint64_t)self->origin_ns;
}

static void copy_type_id(transcriber *self, copier *c)
{
    uint64_t id = jfr_cursor_varint(&c->in);
    const jfr_type *type = jfr_schema_type_by_id(self->part->schema, id);
    if (type && jfr_type_is_event(type))
        put_node(self, c, FIRST_TYPE_NODE + (uint32_t)jfr_type_index(type));
    else
        c->literal = jfr_varint_put(c->literal, id);
}

static void copy_objects(transcriber *self, copier *shared, const copy_plan *plan, size_t count,
                         unsigned nesting);

/* Any step, out of the hot loop. */
static void copy_field(transcriber *self, copier *c, const copy_step *step, unsigned nesting)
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
            copy_string(self, c, step->action == COPY_BLANK);
            break;
        case COPY_NULL:
            jfr_cursor_varint(&c->in);
            put_node(self, c, NODE_NULL);
            break;
        case COPY_TYPE_ID:
            copy_type_id(self, c);
            break;
        default:
            c->literal = jfr_varint_put(
                c->literal, rebase(self, (int64_t)jfr_cursor_varint(&c->in), step->action));
        }
    }
}

static void copy_objects(transcriber *self, copier *shared, const copy_plan *plan, size_t count,
                         unsigned nesting)
{
    copier c = *shared; /* A copy whose address is not taken stays in registers. */
    if (nesting > MAX_INLINE_DEPTH)
        jfr_cursor_fail(&c.in);
    for (; count > 0 && plan->steps != plan->end && !c.in.failed; count--) {
        for (const copy_step *step = plan->steps; step < plan->end && !c.in.failed;) {
            if (step->run) {
                step += copy_numbers(self, &c, step);
            } else if (step->action == COPY_REFERENCE && !step->is_array) {
                copy_reference(self, &c, step++->type);
            } else {
                *shared = c;
                copy_field(self, shared, step++, nesting);
                c = *shared;
            }
        }
    }
    *shared = c;
}

/* Makes room for the worst that so many bytes can become: each a nine-byte time, or a reference. */
static inline bool start_copy(transcriber *self, copier *c, value_tape *tape, const uint8_t *data,
                              size_t size)
{
    uint8_t *literal =
        jfr_buffer_reserve(&tape->literals, JFR_VARINT_MAX_BYTES * size + TAPE_SLACK);
    if (!literal || !jfr_vec_reserve(&tape->cues, tape->cues.count + 2 * size + TAPE_SLACK)) {
        self->failure = JFR_NOMEM;
        return false;
    }
    *c = (copier){jfr_cursor_over(data, size), literal, literal,
                  tape->cues.items + tape->cues.count, NULL};
    return true;
}

static inline bool end_copy(transcriber *self, copier *c, value_tape *tape)
{
    if (JFR_UNLIKELY(c->in.failed)) {
        self->part->unreadable_values++;
        return false;
    }
    put_cue(c, NODE_END);
    tape->literals.size = (size_t)(c->literal - tape->literals.data);
    tape->cues.count = (size_t)(c->cue - tape->cues.items);
    return true;
}

void transcribe_event(transcriber *self, const jfr_event *event, size_t type_index)
{
    chunk_part *part = self->part;
    copier c;
    if (!start_copy(self, &c, &part->events, event->value.data,
                    (size_t)(event->value.limit - event->value.data)))
        return;
    put_cue(&c, FIRST_TYPE_NODE + (uint32_t)type_index);
    copy_objects(self, &c, &self->plans[type_index], 1, 0);
    if (end_copy(self, &c, &part->events))
        part->types[type_index].events_kept++;
}

/* ---- Constants ---- */

static uint32_t add_node(transcriber *self, uint32_t type, uint64_t id, fingerprint print)
{
    part_node node = {
        .print = print, .source_id = id, .type = type, .policy = self->plans[type].policy};
    if (self->part->nodes.count >= MAX_NODES)
        self->failure = JFR_LIMIT;
    else if (!jfr_vec_push(&self->part->nodes, node))
        self->failure = JFR_NOMEM;
    else
        return (uint32_t)self->part->nodes.count - 1;
    return NODE_NULL;
}

/* A constant in a cycle, or deep in a chain, is referred to before its value is known. It then
 * equals no other, in this chunk or any. */
static uint32_t add_unique_node(transcriber *self, uint32_t type, uint64_t id)
{
    uint64_t identity[] = {self->part->serial, type, id};
    return add_node(self, type, id, fingerprint_of(identity, sizeof identity));
}

static void remember(transcriber *self, jfr_idmap *map, uint64_t key, uint32_t node)
{
    if (!jfr_idmap_put(map, key, node))
        self->failure = JFR_NOMEM;
}

static bool draft_constant(transcriber *self, constant_draft *draft, uint32_t type, uint64_t id,
                           const uint8_t *data, size_t size, fingerprint *print)
{
    const copy_plan *plan = &self->plans[type];
    uint64_t identity[] = {jfr_type_id(plan->type), plan->policy == POOL_RENUMBERED ? 0 : id};
    copier c;
    draft->tape.literals.size = draft->tape.cues.count = draft->prints.size = 0;
    if (!start_copy(self, &c, &draft->tape, data, size))
        return false;
    c.print = (fingerprint *)jfr_buffer_reserve(&draft->prints, (size + 2) * sizeof *c.print);
    if (!c.print) {
        self->failure = JFR_NOMEM;
        return false;
    }
    self->depth++;
    copy_objects(self, &c, plan, 1, 0);
    self->depth--;
    if (!end_copy(self, &c, &draft->tape))
        return false;
    draft->prints.size = (size_t)((uint8_t *)c.print - draft->prints.data);
    jfr_buffer_put(&draft->prints, draft->tape.literals.data, draft->tape.literals.size);
    jfr_buffer_put(&draft->prints, identity, sizeof identity);
    if (draft->prints.failed)
        self->failure = JFR_NOMEM;
    *print = fingerprint_of(draft->prints.data, draft->prints.size);
    return true;
}

static void keep_draft(transcriber *self, const value_tape *draft, uint32_t index, size_t size)
{
    value_tape *tape = &self->part->constants;
    if (index == NODE_NULL ||
        !jfr_buffer_reserve(&tape->literals, draft->literals.size + TAPE_SLACK) ||
        !jfr_vec_reserve(&tape->cues, tape->cues.count + draft->cues.count)) {
        self->failure = self->failure ? self->failure : JFR_NOMEM;
        return;
    }
    part_node *node = &self->part->nodes.items[index];
    node->literals_at = tape->literals.size;
    node->cues_at = tape->cues.count;
    node->source_bytes = (uint32_t)size;
    node->is_defined = true;
    jfr_buffer_put(&tape->literals, draft->literals.data, draft->literals.size);
    memcpy(tape->cues.items + tape->cues.count, draft->cues.items,
           draft->cues.count * sizeof *draft->cues.items);
    tape->cues.count += draft->cues.count;
    tally_add(&self->part->types[node->type].before, (tally){1, size});
}

static void drop_draft(transcriber *self, const value_tape *draft, size_t size)
{
    JFR_VEC_FOR_EACH (cue, &draft->cues)
        self->part->nodes.items[*cue >> CUE_LENGTH_BITS].uses--;
    tally_add(&self->part->duplicate, (tally){1, size});
}

/* node is the one that was given out for it, or 0. */
static uint32_t copy_constant(transcriber *self, uint32_t type, size_t index, uint32_t node)
{
    source_pool *source = &self->pools[type];
    constant_draft *draft = &self->drafts[self->depth];
    uint64_t id = jfr_pool_id(source->pool, index);
    size_t size;
    const uint8_t *data = jfr_pool_entry_bytes(source->pool, index, &size);
    if (!node)
        remember(self, &source->node_by_id, id, IN_PROGRESS | self->depth);
    draft->node = node;
    fingerprint print;
    bool is_read = !self->failure && draft_constant(self, draft, type, id, data, size, &print);
    size += jfr_varint_size(id);
    tally_add(&source->reached, (tally){1, size});
    node = draft->node;
    if (!is_read)
        return node ? node : NODE_NULL;
    if (!node) {
        node = jfr_idmap_get(&self->node_by_print, print.low);
        if (node != JFR_ABSENT && fingerprint_equal(self->part->nodes.items[node].print, print)) {
            drop_draft(self, &draft->tape, size);
            return node;
        }
        node = add_node(self, type, id, print);
        remember(self, &self->node_by_print, print.low, node);
    }
    keep_draft(self, &draft->tape, node, size);
    return node;
}

static const jfr_pool *bind_pool(transcriber *self, uint32_t type)
{
    source_pool *source = &self->pools[type];
    if (!source->is_bound)
        source->pool = jfr_chunk_pool(self->chunk, self->plans[type].type);
    source->is_bound = true;
    return source->pool;
}

/* An id with no definition stays so. Some readers look for an event's in earlier chunks, and
 * jfrconv shows a thread's, so those ids matter all the same. */
static uint32_t node_for_dangling_id(transcriber *self, uint32_t type, uint64_t id)
{
    if (self->plans[type].policy == POOL_RENUMBERED && (id == 0 || self->depth > 0))
        return NODE_NULL;
    uint64_t identity[] = {jfr_type_id(self->plans[type].type), id};
    return add_node(self, type, id, fingerprint_of(identity, sizeof identity));
}

/* In a file that was shrunk before. Numbering gives the alias again. */
static bool is_alias(const transcriber *self, uint32_t type, uint64_t id, size_t index)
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

static uint32_t find_new_node(transcriber *self, uint32_t type, uint64_t id)
{
    uint32_t node = jfr_idmap_get(&self->pools[type].node_by_id, id);
    if (self->failure)
        return NODE_NULL;
    if (node != JFR_ABSENT) {
        constant_draft *ancestor = &self->drafts[node & ~IN_PROGRESS];
        node = ancestor->node = add_unique_node(self, type, id);
    } else {
        const jfr_pool *pool = bind_pool(self, type);
        size_t index = pool ? jfr_pool_find(pool, id) : JFR_NOT_FOUND;
        if (index == JFR_NOT_FOUND) {
            node = node_for_dangling_id(self, type, id);
        } else if (is_alias(self, type, id, index)) {
            node = node_for(self, type, (uint32_t)id);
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

void transcribe_postponed(transcriber *self)
{
    while (self->postponed.count && !self->failure) {
        uint32_t node = self->postponed.items[--self->postponed.count];
        part_node found = self->part->nodes.items[node];
        copy_constant(self, found.type,
                      jfr_pool_find(self->pools[found.type].pool, found.source_id), node);
    }
}

void transcribe_whole_pool(transcriber *self, const jfr_type *type)
{
    uint32_t type_index = (uint32_t)jfr_type_index(type);
    const jfr_pool *pool = bind_pool(self, type_index);
    for (size_t index = 0; pool && index < jfr_pool_count(pool) && !self->failure; index++)
        node_for(self, type_index, jfr_pool_id(pool, index));
}

void transcriber_start(transcriber *self)
{
    chunk_part *part = self->part;
    size_t chunk_size, type_count = jfr_schema_type_count(part->schema);
    self->chunk_end = jfr_chunk_bytes(self->chunk, &chunk_size);
    self->chunk_end += chunk_size;
    self->string_type = jfr_schema_find_type(part->schema, "java.lang.String");
    self->pools = calloc(type_count + 1, sizeof *self->pools);
    if (!self->pools)
        self->failure = JFR_NOMEM;
    for (uint64_t index = 0; index < FIRST_TYPE_NODE + type_count && !self->failure; index++)
        add_node(self, 0, 0, (fingerprint){index, 0});
    part->first_constant = (uint32_t)part->nodes.count;
}

void transcriber_free(transcriber *self)
{
    for (size_t type = 0; self->pools && type < jfr_schema_type_count(self->part->schema); type++)
        jfr_idmap_free(&self->pools[type].node_by_id);
    free(self->pools);
    for (size_t depth = 0; depth < JFR_COUNT_OF(self->drafts); depth++) {
        tape_free(&self->drafts[depth].tape);
        jfr_buffer_free(&self->drafts[depth].prints);
    }
    jfr_idmap_free(&self->node_by_print);
    jfr_vec_free(&self->postponed);
}
