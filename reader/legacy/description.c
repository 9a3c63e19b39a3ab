/* The metadata record of format 0.9, and stepping over values by it. */
#include "reader/legacy/model.h"

static uint8_t read_u1(jfr_cursor *c)
{
    return (uint8_t)jfr_cursor_big_endian(c, 1);
}

static uint32_t read_u4(jfr_cursor *c)
{
    return (uint32_t)jfr_cursor_big_endian(c, 4);
}

static size_t read_count(jfr_cursor *c)
{
    size_t count = read_u4(c);
    if (count > jfr_cursor_left(c))
        jfr_cursor_fail(c);
    return c->failed ? 0 : count;
}

static jfr_string read_text(jfr_cursor *c)
{
    size_t size = jfr_cursor_big_endian(c, 2);
    const uint8_t *bytes = jfr_cursor_take(c, size);
    return bytes ? (jfr_string){(const char *)bytes, size} : (jfr_string){"", 0};
}

typedef struct {
    legacy_chunk *chunk;
    jfr_cursor in;
    size_t first_layout, layout_count; /* Struct numbers count within each producer. */
    bool out_of_memory;
} describer;

static void require_memory(describer *self, bool granted)
{
    self->out_of_memory |= !granted;
    if (!granted)
        jfr_cursor_fail(&self->in);
}

static uint32_t layout_numbered(describer *self, uint32_t number)
{
    if (number >= self->layout_count)
        jfr_cursor_fail(&self->in);
    return (uint32_t)self->first_layout + number;
}

static legacy_field read_field(describer *self)
{
    jfr_cursor *in = &self->in;
    legacy_field field = {.name = read_text(in)};
    field.label = read_text(in);
    read_text(in); /* Description. */
    read_u1(in);   /* Transition. */
    uint32_t data = read_u1(in);
    field.content = read_u4(in);
    uint32_t index = read_u4(in);
    read_u4(in);
    field.is_array = data == LEGACY_ARRAY || data == LEGACY_STRUCT_ARRAY;
    if (data > LEGACY_STRUCT_ARRAY || (data == LEGACY_ARRAY && index > LEGACY_UTF16))
        jfr_cursor_fail(in);
    else if (data == LEGACY_ARRAY)
        field.data = index;
    else
        field.data = JFR_MIN(data, LEGACY_STRUCT);
    if (field.data == LEGACY_STRUCT)
        field.layout = layout_numbered(self, index);
    return field;
}

static void read_layouts(describer *self)
{
    legacy_chunk *chunk = self->chunk;
    self->first_layout = chunk->layouts.count;
    self->layout_count = read_count(&self->in);
    for (size_t left = self->layout_count; left > 0 && !self->in.failed; left--) {
        legacy_layout layout = {chunk->fields.count, read_count(&self->in)};
        if (layout.field_count > LEGACY_MAX_FIELDS)
            jfr_cursor_fail(&self->in);
        for (size_t at = 0; at < layout.field_count && !self->in.failed; at++)
            require_memory(self, jfr_vec_push(&chunk->fields, read_field(self)));
        require_memory(self, jfr_vec_push(&chunk->layouts, layout));
    }
}

static void read_event(describer *self)
{
    jfr_cursor *in = &self->in;
    legacy_chunk *chunk = self->chunk;
    legacy_event event = {.id = read_u4(in)};
    event.label = read_text(in);
    event.description = read_text(in);
    event.path = read_text(in);
    event.has_start = read_u1(in);
    event.has_thread = read_u1(in);
    event.has_stack = read_u1(in);
    read_u1(in); /* Requestable. */
    event.layout = layout_numbered(self, read_u4(in));
    read_u4(in);
    require_memory(self,
                   jfr_idmap_put(&chunk->event_by_id, event.id, (uint32_t)chunk->events.count) &&
                       jfr_vec_push(&chunk->events, event));
}

static void read_pool(describer *self)
{
    jfr_cursor *in = &self->in;
    legacy_chunk *chunk = self->chunk;
    legacy_pool pool = {.content = read_u4(in)};
    pool.name = read_text(in);
    read_text(in); /* Description. */
    pool.key = read_u1(in);
    pool.layout = layout_numbered(self, read_u4(in));
    if (pool.key > LEGACY_U8)
        jfr_cursor_fail(in);
    require_memory(
        self, jfr_idmap_put(&chunk->pool_by_content, pool.content, (uint32_t)chunk->pools.count) &&
                  jfr_vec_push(&chunk->pools, pool));
}

static void read_producer(describer *self)
{
    jfr_cursor *in = &self->in;
    read_u4(in);
    for (int texts = 0; texts < 3; texts++)
        read_text(in); /* Name, description and URI. */
    for (size_t relations = read_count(in); relations > 0 && !in->failed; relations--)
        read_text(in);
    read_layouts(self);
    for (size_t left = read_count(in); left > 0 && !in->failed; left--)
        read_event(self);
    for (size_t left = read_count(in); left > 0 && !in->failed; left--)
        read_pool(self);
}

jfr_status jfr_legacy_describe(legacy_chunk *chunk, jfr_cursor metadata, jfr_error *err)
{
    describer self = {.chunk = chunk, .in = metadata};
    jfr_cursor *in = &self.in;
    for (size_t left = read_count(in); left > 0 && !in->failed; left--)
        read_producer(&self);
    chunk->start_ms = (int64_t)jfr_cursor_big_endian(in, 8);
    chunk->end_ms = (int64_t)jfr_cursor_big_endian(in, 8);
    chunk->start_ticks = (int64_t)jfr_cursor_big_endian(in, 8);
    chunk->ticks_per_second = (int64_t)jfr_cursor_big_endian(in, 8);
    jfr_cursor_take(in, 8); /* The last checkpoint; a walk finds them all. */
    chunk->locale = read_text(in);
    /* The oldest files end here. */
    chunk->gmt_offset_ms = jfr_cursor_left(in) >= 4 ? (int32_t)read_u4(in) : 0;
    if (self.out_of_memory)
        return jfr_fail_nomem(err);
    if (in->failed || chunk->ticks_per_second <= 0)
        return jfr_fail(err, JFR_CORRUPT, "lost, for its metadata is damaged");
    return JFR_OK;
}

void jfr_legacy_free(legacy_chunk *chunk)
{
    jfr_vec_free(&chunk->fields);
    jfr_vec_free(&chunk->layouts);
    jfr_vec_free(&chunk->events);
    jfr_vec_free(&chunk->pools);
    jfr_vec_free(&chunk->constants);
    jfr_idmap_free(&chunk->event_by_id);
    jfr_idmap_free(&chunk->pool_by_content);
    jfr_arena_free(&chunk->memory);
}

size_t jfr_legacy_width(legacy_data data)
{
    static const uint8_t widths[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return data < JFR_COUNT_OF(widths) ? widths[data] : 0;
}

void jfr_legacy_skip_element(const legacy_chunk *chunk, jfr_cursor *c, const legacy_field *field,
                             unsigned depth)
{
    if (field->data == LEGACY_UTF8)
        read_text(c);
    else if (field->data == LEGACY_UTF16)
        jfr_cursor_take(c, 2 * (uint64_t)read_u4(c));
    else if (field->data != LEGACY_STRUCT)
        jfr_cursor_take(c, jfr_legacy_width(field->data));
    else if (depth < LEGACY_MAX_NESTING && chunk->layouts.items[field->layout].field_count > 0)
        jfr_legacy_skip_struct(chunk, c, field->layout, depth + 1);
    else
        jfr_cursor_fail(c);
}

static void skip_fields(const legacy_chunk *chunk, jfr_cursor *c, size_t first, size_t count,
                        unsigned depth)
{
    for (size_t at = first; at < first + count && !c->failed; at++) {
        const legacy_field *field = &chunk->fields.items[at];
        for (size_t left = field->is_array ? read_count(c) : 1; left > 0 && !c->failed; left--)
            jfr_legacy_skip_element(chunk, c, field, depth);
    }
}

void jfr_legacy_skip_struct(const legacy_chunk *chunk, jfr_cursor *c, uint32_t layout,
                            unsigned depth)
{
    legacy_layout shape = chunk->layouts.items[layout];
    skip_fields(chunk, c, shape.first_field, shape.field_count, depth);
}

jfr_cursor jfr_legacy_field(const legacy_chunk *chunk, jfr_cursor value, uint32_t layout,
                            const char *name, const legacy_field **field)
{
    legacy_layout shape = chunk->layouts.items[layout];
    for (size_t at = 0; at < shape.field_count; at++) {
        *field = &chunk->fields.items[shape.first_field + at];
        if (!(*field)->is_array && jfr_string_is((*field)->name, name)) {
            skip_fields(chunk, &value, shape.first_field, at, 0);
            return value;
        }
    }
    *field = NULL;
    jfr_cursor_fail(&value);
    return value;
}
