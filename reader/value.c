#include "reader/value.h"

#include "reader/bounds.h"
#include "reader/chunk.h"
#include "reader/skip.h"
#include "reader/string_encoding.h"

enum {
    LONG_STRING_LENGTH = 1024
};

static jfr_cursor cursor_of(const jfr_value *value)
{
    return (jfr_cursor){value->data, value->limit, false};
}

/* True, with the damage noted, if reading this value failed. */
JFR_ALWAYS_INLINE bool is_damaged(const jfr_value *value, const jfr_cursor *c)
{
    if (JFR_LIKELY(!c->failed))
        return false;
    jfr_chunk_note_bad_value(value->chunk, value->data, value->type);
    return true;
}

JFR_ALWAYS_INLINE bool follow_id(jfr_value *value)
{
    jfr_cursor c = cursor_of(value);
    uint64_t id = jfr_cursor_varint(&c);
    if (is_damaged(value, &c))
        return false;
    const jfr_pool *pool = jfr_chunk_pool(value->chunk, value->type);
    uint32_t index = pool ? jfr_idmap_get(&pool->index_by_id, id) : JFR_ABSENT;
    if (index == JFR_ABSENT)
        return false;
    value->data = value->chunk->data + pool->entries.items[index].offset;
    value->limit = value->data + pool->entries.items[index].size;
    return true;
}

/* Sets the kind of a value whose other members point at something stored: first follows it to its
 * pool if it is an id, then unwraps simple types and pooled strings.
 * Inlined, a value stays in registers. Copying one that was just stored field by field stalls. */
JFR_ALWAYS_INLINE void resolve(jfr_value *value, bool is_id)
{
    value->kind = JFR_KIND_NULL;
    for (unsigned steps = 0; steps <= JFR_MAX_VALUE_NESTING; steps++) {
        if (is_id && !follow_id(value))
            return;
        const jfr_type *type = value->type;
        if (type->is_simple) {
            const jfr_field *inner = type->fields;
            value->type = inner->type;
            is_id = inner->is_constant;
            if (inner->is_array) {
                value->field = inner;
                value->kind = JFR_KIND_ARRAY;
                return;
            }
            continue;
        }
        bool has_tag = type->kind == JFR_KIND_STRING && value->data < value->limit;
        is_id = has_tag && *value->data == JFR_STRING_POOLED;
        if (!is_id) {
            value->kind = has_tag && *value->data == JFR_STRING_NULL ? JFR_KIND_NULL : type->kind;
            return;
        }
        value->data++;
    }
    jfr_chunk_note_damage(value->chunk, value->data, JFR_CORRUPT,
                          "a constant of type %s stands for itself, and counts as missing",
                          value->type->name);
}

JFR_ALWAYS_INLINE jfr_value field_value(const jfr_value *parent, const jfr_field *field,
                                        const uint8_t *data, bool is_element)
{
    jfr_value value = {JFR_KIND_ARRAY, field->type, field, parent->chunk, data, parent->limit};
    if (is_element || !field->is_array)
        resolve(&value, field->is_constant);
    return value;
}

/* NULL if the field is not the object's, or the way to it is damaged. */
JFR_ALWAYS_INLINE const uint8_t *find_field_data(const jfr_value *object, const jfr_field *field)
{
    if (object->kind != JFR_KIND_OBJECT || !field || field->owner != object->type ||
        field != jfr_type_field(object->type, field->index))
        return NULL;
    jfr_cursor c = cursor_of(object);
    jfr_skip_to_field(&c, field);
    return is_damaged(object, &c) ? NULL : c.pos;
}

jfr_value jfr_value_field(jfr_value object, const jfr_field *field)
{
    const uint8_t *data = find_field_data(&object, field);
    return data ? field_value(&object, field, data, false) : (jfr_value){0};
}

uint64_t jfr_value_field_id(jfr_value object, const jfr_field *field)
{
    const uint8_t *data = find_field_data(&object, field);
    if (!data || !field->is_constant || field->is_array)
        return 0;
    jfr_cursor c = {data, object.limit, false};
    uint64_t id = jfr_cursor_varint(&c);
    return is_damaged(&object, &c) ? 0 : id;
}

static const jfr_field *field_named(const jfr_type *type, const char *name, size_t size)
{
    for (size_t at = 0; at < type->field_count; at++) {
        const char *known = type->fields[at].name;
        if (known[0] == name[0] && strncmp(known, name, size) == 0 && known[size] == '\0')
            return &type->fields[at];
    }
    return NULL;
}

jfr_value jfr_value_get(jfr_value object, const char *path)
{
    while (path && object.kind == JFR_KIND_OBJECT) {
        const char *dot = strchr(path, '.');
        /* A field's own name may hold dots, as Datadog's "_dd.trace.operation" does. */
        const jfr_field *field = field_named(object.type, path, strlen(path));
        if (field || !dot)
            return jfr_value_field(object, field);
        object = jfr_value_field(object, field_named(object.type, path, (size_t)(dot - path)));
        path = dot + 1;
    }
    return (jfr_value){0};
}

static bool is_integer(jfr_kind kind)
{
    return kind >= JFR_KIND_BOOLEAN && kind <= JFR_KIND_LONG;
}

static double floating_value(const jfr_value *value)
{
    jfr_cursor c = cursor_of(value);
    if (value->kind == JFR_KIND_FLOAT) {
        union {
            uint32_t bits;
            float number;
        } single = {(uint32_t)jfr_cursor_big_endian(&c, sizeof single)};
        return is_damaged(value, &c) ? 0 : single.number;
    }
    union {
        uint64_t bits;
        double number;
    } wide = {jfr_cursor_big_endian(&c, sizeof wide)};
    return is_damaged(value, &c) ? 0 : wide.number;
}

int64_t jfr_value_long(jfr_value value)
{
    if (is_integer(value.kind)) {
        jfr_cursor c = cursor_of(&value);
        uint64_t stored = value.kind <= JFR_KIND_BYTE ? jfr_cursor_u8(&c) : jfr_cursor_varint(&c);
        is_damaged(&value, &c);
        return jfr_narrow(stored, value.kind, value.field && value.field->is_unsigned);
    }
    if (value.kind != JFR_KIND_FLOAT && value.kind != JFR_KIND_DOUBLE)
        return 0;
    double number = floating_value(&value);
    if (number >= 0x1p63)
        return INT64_MAX;
    return number > -0x1p63 ? (int64_t)number : number < 0 ? INT64_MIN : 0;
}

double jfr_value_double(jfr_value value)
{
    if (value.kind == JFR_KIND_FLOAT || value.kind == JFR_KIND_DOUBLE)
        return floating_value(&value);
    int64_t number = jfr_value_long(value);
    return jfr_field_is_unsigned(value.field) ? (double)(uint64_t)number : (double)number;
}

static jfr_string in_place(const jfr_value *value, jfr_encoded_string *stored)
{
    jfr_cursor c = cursor_of(value);
    *stored = jfr_read_encoded_string(&c);
    if (is_damaged(value, &c))
        return (jfr_string){0};
    if (stored->bytes.size > JFR_MAX_STRING_BYTES) {
        jfr_chunk_note_damage(value->chunk, value->data, JFR_LIMIT,
                              "a string is longer than 256 MiB, and counts as missing");
        return (jfr_string){0};
    }
    return stored->bytes;
}

/* Each such string is decoded once, so the memory and the time are bounded by the chunk's size,
 * however many values refer to it. */
static jfr_string remembered_string(const jfr_value *value)
{
    jfr_chunk_lazy *lazy = jfr_chunk_lazy_part(value->chunk);
    uint64_t offset = (uint64_t)(value->data - value->chunk->data);
    bool has_memory = true;
    jfr_string text;
    pthread_mutex_lock(&lazy->strings_lock);
    uint32_t known = jfr_idmap_get(&lazy->strings_by_offset, offset);
    if (known != JFR_ABSENT) {
        text = lazy->strings.items[known];
    } else {
        jfr_encoded_string stored;
        text = in_place(value, &stored);
        if (text.data && !jfr_encoded_string_is_utf8(stored)) {
            jfr_buffer utf8 = {0};
            jfr_buffer_put_encoded_string(&utf8, stored);
            text = (jfr_string){jfr_arena_copy(&lazy->converted, utf8.data, utf8.size), utf8.size};
            has_memory = !utf8.failed && text.data;
            jfr_buffer_free(&utf8);
        }
        has_memory =
            has_memory && jfr_vec_push(&lazy->strings, text) &&
            jfr_idmap_put(&lazy->strings_by_offset, offset, (uint32_t)lazy->strings.count - 1);
    }
    pthread_mutex_unlock(&lazy->strings_lock);
    if (!has_memory)
        jfr_chunk_note_damage(value->chunk, value->data, JFR_NOMEM, "out of memory");
    return has_memory ? text : (jfr_string){0};
}

static bool is_long_string(const jfr_value *value)
{
    jfr_cursor c = cursor_of(value);
    return jfr_cursor_left(&c) > LONG_STRING_LENGTH && jfr_cursor_u8(&c) > JFR_STRING_POOLED &&
           jfr_cursor_varint(&c) > LONG_STRING_LENGTH;
}

jfr_string jfr_value_string(jfr_value value)
{
    if (value.kind != JFR_KIND_STRING)
        return (jfr_string){0};
    if (JFR_UNLIKELY(is_long_string(&value)))
        return remembered_string(&value);
    jfr_encoded_string stored;
    jfr_string text = in_place(&value, &stored);
    return !text.data || jfr_encoded_string_is_utf8(stored) ? text : remembered_string(&value);
}

/* Also sets where the first item lies. */
JFR_ALWAYS_INLINE size_t count_items(const jfr_value *value, const uint8_t **first)
{
    *first = value->data;
    if (value->kind != JFR_KIND_ARRAY)
        return value->kind == JFR_KIND_OBJECT ? value->type->field_count : 0;
    jfr_cursor c = cursor_of(value);
    size_t count = jfr_cursor_count(&c);
    *first = c.pos;
    is_damaged(value, &c);
    return count;
}

jfr_items jfr_value_items(jfr_value array_or_object)
{
    jfr_items items = {.parent = array_or_object};
    items.count = count_items(&array_or_object, &items.next);
    return items;
}

bool jfr_items_next(jfr_items *items, jfr_value *item)
{
    if (items->index >= items->count)
        return false;
    const jfr_value *parent = &items->parent;
    bool is_element = parent->kind == JFR_KIND_ARRAY;
    const jfr_field *field = is_element ? parent->field : &parent->type->fields[items->index];
    jfr_cursor c = {items->next, parent->limit, false};
    if (is_element)
        jfr_skip_element(&c, field);
    else
        jfr_skip_field(&c, field);
    if (is_damaged(parent, &c)) {
        items->index = items->count;
        return false;
    }
    *item = field_value(parent, field, items->next, is_element);
    items->next = c.pos;
    items->index++;
    return true;
}

size_t jfr_value_count(jfr_value value)
{
    const uint8_t *first;
    return count_items(&value, &first);
}

size_t jfr_value_encoded_size(jfr_value value)
{
    if (value.kind == JFR_KIND_NULL)
        return 0;
    jfr_cursor c = cursor_of(&value);
    if (value.kind == JFR_KIND_ARRAY)
        jfr_skip_field(&c, value.field);
    else
        jfr_skip_value(&c, value.type);
    return is_damaged(&value, &c) ? 0 : (size_t)(c.pos - value.data);
}

jfr_value jfr_pool_value(const jfr_pool *pool, size_t index)
{
    size_t size;
    const uint8_t *data = jfr_pool_entry_bytes(pool, index, &size);
    if (!data)
        return (jfr_value){0};
    jfr_value entry = {
        .type = pool->type, .chunk = pool->chunk, .data = data, .limit = data + size};
    resolve(&entry, false);
    return entry;
}

jfr_value jfr_chunk_constant(const jfr_chunk *chunk, const jfr_type *type, uint64_t id)
{
    const jfr_pool *pool = jfr_chunk_pool(chunk, type);
    return jfr_pool_value(pool, jfr_pool_find(pool, id));
}
