#include "shrink/encode.h"

#include "shrink/order.h"

enum {
    PIECE_BYTES = 128 << 10, /* Handed to the writer while it is still in the cache. */
    BLOCK_BYTES = 16,
};

/* A node's id as a varint, in a size that is copied at once. */
typedef struct {
    uint8_t bytes[BLOCK_BYTES - 1];
    uint8_t size;
} id_code;

typedef struct {
    const uint8_t *literal;
    const uint32_t *relocation;
} encoded_head;

typedef struct {
    chunk_batch *batch;
    const encode_target *target;
    id_code **codes;         /* By member, then by node. */
    batch_constant **sorted; /* By type. */
    size_t *type_starts;     /* In `sorted`; one more than there are types. */
    size_t type_count;
    jfr_buffer piece;
} batch_encoder;

/* ---- Applying relocations ---- */

/* Appends one event or constant, after `gap` bytes that the caller fills. False without memory. */
JFR_ALWAYS_INLINE bool play(encoded_head *head, const id_code *codes, size_t gap, jfr_buffer *out)
{
    const size_t max_per_relocation = RELOCATION_MAX_LENGTH + 2 * BLOCK_BYTES;
    const uint8_t *literal = head->literal;
    const uint32_t *relocation = head->relocation;
    for (uint32_t node = NODE_NONE; node != NODE_END; gap = 0) {
        uint8_t *to = jfr_buffer_reserve(out, gap + 2 * max_per_relocation);
        if (!to)
            return false;
        const uint8_t *last = out->data + out->capacity - max_per_relocation;
        for (to += gap; node != NODE_END && to < last; relocation++) {
            size_t length = *relocation & RELOCATION_MAX_LENGTH;
            node = *relocation >> RELOCATION_LENGTH_BITS;
            memcpy(to, literal, BLOCK_BYTES);
            if (JFR_UNLIKELY(length > BLOCK_BYTES))
                memcpy(to, literal, RELOCATION_MAX_LENGTH + 1);
            literal += length;
            memcpy(to + length, &codes[node], sizeof *codes);
            to += length + codes[node].size;
        }
        out->size = (size_t)(to - out->data);
    }
    *head = (encoded_head){literal, relocation};
    return true;
}

/* The record at `start` has one byte for its size, and may need more. */
static bool put_record_size(jfr_buffer *out, size_t start)
{
    size_t rest = out->size - start - 1;
    size_t width = jfr_varint_size(rest + jfr_varint_size(rest));
    if (JFR_UNLIKELY(width > 1)) {
        if (!jfr_buffer_reserve(out, width))
            return false;
        memmove(out->data + start + width, out->data + start + 1, rest);
        out->size += width - 1;
    }
    jfr_varint_put(out->data + start, rest + width);
    return true;
}

static bool encode_events(batch_encoder *self, size_t member)
{
    const reduced_chunk *reduced = self->batch->members.items[member].reduced;
    const id_code *codes = self->codes[member];
    encoded_head head = {reduced->events.literals.data, reduced->events.relocations.items};
    jfr_buffer *piece = &self->piece;
    for (uint64_t left = reduced->events_kept; left-- > 0;) {
        size_t start = piece->size,
               type = (*head.relocation >> RELOCATION_LENGTH_BITS) - FIRST_TYPE_NODE;
        if (!play(&head, codes, 1, piece) || !put_record_size(piece, start))
            return false;
        size_sum_add(&self->target->sizes[type], (size_sum){1, piece->size - start});
        if (piece->size >= PIECE_BYTES || left == 0) {
            jfr_writer_append_events(self->target->writer, piece->data, piece->size);
            piece->size = 0;
        }
    }
    return true;
}

static encoded_head head_of(const chunk_batch *batch, const batch_constant *constant)
{
    const encoded_values *encoded = &batch->members.items[constant->member].reduced->constants;
    return (encoded_head){encoded->literals.data + constant->node->literals_at,
                          encoded->relocations.items + constant->node->relocations_at};
}

static bool put_entry(batch_encoder *self, const batch_constant *constant, uint64_t id)
{
    encoded_head head = head_of(self->batch, constant);
    jfr_buffer_put_varint(&self->piece, id);
    return play(&head, self->codes[constant->member], 0, &self->piece) && !self->piece.failed;
}

static bool has_alias(const batch_constant *constant)
{
    return constant->node->policy == POOL_OF_THREADS && constant->id != constant->node->source_id;
}

static bool encode_pool(batch_encoder *self, size_t type)
{
    size_t end = self->type_starts[type + 1], entries = 0;
    for (size_t at = self->type_starts[type]; at < end; at++) {
        const batch_constant *constant = self->sorted[at];
        const value_node *node = constant->node;
        if ((node->is_defined && !put_entry(self, constant, constant->id)) ||
            (has_alias(constant) && !put_entry(self, constant, node->source_id)))
            return false;
        entries += node->is_defined + has_alias(constant);
        if (self->piece.size >= PIECE_BYTES || at + 1 == end) {
            jfr_writer_append_pool(self->target->writer, self->target->type_ids[type], entries,
                                   self->piece.data, self->piece.size);
            size_sum_add(&self->target->sizes[type], (size_sum){entries, self->piece.size});
            self->piece.size = entries = 0;
        }
    }
    return true;
}

/* ---- Order and ids ---- */

static bool sort_by_type(batch_encoder *self)
{
    self->type_starts = calloc(self->type_count + 2, sizeof *self->type_starts);
    self->sorted = calloc(self->batch->constants.count + 1, sizeof *self->sorted);
    if (!self->type_starts || !self->sorted)
        return false;
    size_t *next = self->type_starts + 1;
    JFR_VEC_FOR_EACH (constant, &self->batch->constants)
        next[constant->node->type + 1]++;
    for (size_t type = 0; type < self->type_count; type++)
        next[type + 1] += next[type];
    JFR_VEC_FOR_EACH (constant, &self->batch->constants)
        self->sorted[next[constant->node->type]++] = constant;
    return true;
}

static bool number_constants(batch_encoder *self)
{
    const jfr_schema *schema = self->batch->members.items[0].reduced->schema;
    for (size_t type = 0; type < self->type_count; type++) {
        batch_constant **constants = self->sorted + self->type_starts[type];
        size_t count = self->type_starts[type + 1] - self->type_starts[type];
        if (self->target->for_compression)
            order_for_compression(self->batch, jfr_schema_type(schema, type), constants, count);
        if (count &&
            !numbering_assign(self->target->numbering, jfr_type_id(jfr_schema_type(schema, type)),
                              constants, count))
            return false;
    }
    return true;
}

/* Aliases are long. Where they would cost more than shrinking saves, renamed threads stay as the
 * input had them. */
static void drop_aliases_that_do_not_fit(const batch_encoder *self)
{
    uint64_t bytes = 0;
    JFR_VEC_FOR_EACH (member, &self->batch->members) {
        const reduced_chunk *reduced = member->reduced;
        bytes += reduced->events.literals.size + reduced->events.literals.size / 128 +
                 reduced->constants.literals.size + reduced->events_kept;
        for (size_t type = 0; type < self->type_count; type++)
            bytes += reduced->nodes.items[FIRST_TYPE_NODE + type].uses *
                     jfr_varint_size(self->target->type_ids[type]);
        bytes += reduced->nodes.items[NODE_NULL].uses;
    }
    JFR_VEC_FOR_EACH (constant, &self->batch->constants)
        bytes += (constant->uses + UINT64_C(1)) * jfr_varint_size(constant->id) +
                 (has_alias(constant) ? constant->node->source_bytes : 0);
    JFR_VEC_FOR_EACH (constant, &self->batch->constants) {
        if (bytes > self->target->room_bytes && has_alias(constant))
            constant->id = constant->node->source_id;
    }
}

static id_code code_of(uint64_t id)
{
    id_code code = {0};
    code.size = (uint8_t)(jfr_varint_put(code.bytes, id) - code.bytes);
    return code;
}

static bool make_codes(batch_encoder *self)
{
    const chunk_batch *batch = self->batch;
    self->codes = calloc(batch->members.count, sizeof *self->codes);
    for (size_t at = 0; self->codes && at < batch->members.count; at++) {
        const batch_member *member = &batch->members.items[at];
        const reduced_chunk *reduced = member->reduced;
        id_code *codes = self->codes[at] = calloc(reduced->nodes.count, sizeof *codes);
        if (!codes)
            return false;
        codes[NODE_NULL] = code_of(0);
        for (size_t type = 0; type < self->type_count; type++)
            codes[FIRST_TYPE_NODE + type] = code_of(self->target->type_ids[type]);
        for (size_t node = reduced->first_constant; node < reduced->nodes.count; node++)
            codes[node] = code_of(
                batch->constants.items[member->constant_of[node - reduced->first_constant]].id);
    }
    return self->codes;
}

bool encode_batch(chunk_batch *batch, const encode_target *target)
{
    batch_encoder self = {.batch = batch,
                          .target = target,
                          .type_count =
                              jfr_schema_type_count(batch->members.items[0].reduced->schema)};
    bool fits = sort_by_type(&self) && number_constants(&self);
    if (fits)
        drop_aliases_that_do_not_fit(&self);
    fits = fits && make_codes(&self);
    for (size_t member = 0; fits && member < batch->members.count; member++)
        fits = encode_events(&self, member);
    for (size_t type = 0; fits && type < self.type_count; type++)
        fits = encode_pool(&self, type);
    for (size_t member = 0; self.codes && member < batch->members.count; member++)
        free(self.codes[member]);
    free(self.codes);
    free(self.sorted);
    free(self.type_starts);
    jfr_buffer_free(&self.piece);
    return fits;
}
