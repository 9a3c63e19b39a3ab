/* Copies values field by field, with a relocation for each reference. */
#include "shrink/transcode.h"

#include "base/cursor.h"
#include "base/format.h"
#include "base/value_bounds.h"

/* Reads from a chunk and writes to a buffer that has room. */
typedef struct {
    jfr_cursor in;
    uint8_t *literal, *uncued;
    uint32_t *relocation;
    fingerprint *hash; /* NULL in an event. */
} copier;

JFR_ALWAYS_INLINE void put_relocation(copier *c, uint32_t node)
{
    size_t length = (size_t)(c->literal - c->uncued);
    for (; JFR_UNLIKELY(length > RELOCATION_MAX_LENGTH); length -= RELOCATION_MAX_LENGTH)
        *c->relocation++ = NODE_NONE << RELOCATION_LENGTH_BITS | RELOCATION_MAX_LENGTH;
    *c->relocation++ = node << RELOCATION_LENGTH_BITS | (uint32_t)length;
    c->uncued = c->literal;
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

JFR_ALWAYS_INLINE void copy_reference(transcoder *self, copier *c, uint32_t type)
{
    put_node(self, c, transcode_id(self, type, read_number(self, c)));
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

bool transcode_into_scratch(transcoder *self, constant_scratch *scratch, uint32_t type,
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
