/* Parses a metadata record: a table of strings, then a tree of elements that refer to them. */
#include "base/error.h"
#include "reader/bounds.h"
#include "reader/schema.h"
#include "reader/string_encoding.h"

typedef struct {
    jfr_cursor in;
    jfr_schema *schema;
    jfr_string *strings;
    size_t string_count;
    /* Scratch for the element at hand; what is kept is copied at its exact size. */
    JFR_VEC(jfr_attribute) attributes;
    JFR_VEC(jfr_field) fields, settings;
    JFR_VEC(jfr_annotation) type_annotations, field_annotations;
    jfr_error failure;
} parser;

typedef struct {
    const char *name;
    jfr_attributes attributes; /* Valid until the next element begins. */
    size_t child_count;
} element;

static void fail(parser *p, jfr_status status, const char *cause)
{
    if (!p->in.failed)
        jfr_error_set(&p->failure, status, "%s", cause);
    jfr_cursor_fail(&p->in);
}

static void require_memory(parser *p, bool granted)
{
    if (!granted)
        fail(p, JFR_NOMEM, "out of memory");
}

static void *keep(parser *p, const void *items, size_t count, size_t item_size)
{
    void *copy = count ? jfr_arena_alloc(&p->schema->memory, count * item_size) : NULL;
    require_memory(p, copy || !count);
    return copy ? memcpy(copy, items, count * item_size) : NULL;
}

#define KEEP_ALL(p, vec) keep(p, (vec)->items, (vec)->count, sizeof *(vec)->items)

static void read_strings(parser *p)
{
    p->string_count = jfr_cursor_count(&p->in);
    p->strings = calloc(p->string_count + 1, sizeof *p->strings);
    require_memory(p, p->strings != NULL);
    jfr_buffer converted = {0};
    for (size_t at = 0; p->strings && at < p->string_count && !p->in.failed; at++) {
        jfr_encoded_string stored = jfr_read_encoded_string(&p->in);
        if (stored.tag == JFR_STRING_POOLED)
            fail(p, JFR_CORRUPT, "a string refers to a constant pool");
        jfr_string text = stored.bytes;
        if (!jfr_encoded_string_is_utf8(stored)) {
            converted.size = 0;
            jfr_buffer_put_encoded_string(&converted, stored);
            text = jfr_buffer_string(&converted);
        }
        p->strings[at].data = jfr_arena_copy(&p->schema->memory, text.data, text.size);
        p->strings[at].size = text.size;
        require_memory(p, p->strings[at].data && !converted.failed);
    }
    jfr_buffer_free(&converted);
}

static const char *read_string_reference(parser *p)
{
    uint64_t index = jfr_cursor_varint(&p->in);
    if (index >= p->string_count)
        fail(p, JFR_CORRUPT, "an element refers to a string that is not in the table");
    return p->in.failed ? "" : p->strings[index].data;
}

static element begin_element(parser *p)
{
    element begun = {.name = read_string_reference(p)};
    p->attributes.count = 0;
    size_t count = jfr_cursor_count(&p->in);
    if (count > JFR_MAX_FIELDS)
        fail(p, JFR_LIMIT, "an element has more than 4096 attributes");
    for (; count > 0 && !p->in.failed; count--) {
        jfr_attribute attribute = {.key = read_string_reference(p)};
        attribute.value = read_string_reference(p);
        require_memory(p, jfr_vec_push(&p->attributes, attribute));
    }
    begun.attributes = (jfr_attributes){p->attributes.items, p->attributes.count};
    begun.child_count = jfr_cursor_count(&p->in);
    return begun;
}

static bool next_child(parser *p, element *parent, element *child)
{
    if (parent->child_count == 0 || p->in.failed)
        return false;
    parent->child_count--;
    *child = begin_element(p);
    return true;
}

static void skip_children(parser *p, element parent, unsigned depth)
{
    if (depth > JFR_MAX_METADATA_NESTING)
        fail(p, JFR_LIMIT, "elements nest more than 16 deep");
    for (element child; next_child(p, &parent, &child);)
        skip_children(p, child, depth + 1);
}

static const char *name_attribute(parser *p, element from)
{
    const char *name = jfr_attribute_value(from.attributes, "name");
    if (!name)
        fail(p, JFR_CORRUPT, "a type or field has no name");
    else if (strnlen(name, JFR_MAX_NAME_BYTES + 1) > JFR_MAX_NAME_BYTES)
        fail(p, JFR_LIMIT, "a name is longer than 4096 bytes");
    return name ? name : "";
}

static uint64_t id_attribute(parser *p, element from, const char *key)
{
    const char *text = jfr_attribute_value(from.attributes, key);
    char *end = NULL;
    uint64_t id = text && strnlen(text, 32) < 32 ? strtoull(text, &end, 10) : 0;
    if (!end || end == text || *end != '\0')
        fail(p, JFR_CORRUPT, "a type's id is missing or is not a number");
    return id;
}

static bool flag_attribute(element from, const char *key)
{
    const char *text = jfr_attribute_value(from.attributes, key);
    return text && strcmp(text, "false") != 0;
}

static jfr_annotation read_annotation(parser *p, element from)
{
    jfr_annotation annotation = {.type_id = id_attribute(p, from, "class")};
    size_t members = 0;
    JFR_VEC_FOR_EACH (attribute, &p->attributes) {
        if (strcmp(attribute->key, "class") != 0)
            p->attributes.items[members++] = *attribute;
    }
    p->attributes.count = members;
    annotation.members = (jfr_attributes){KEEP_ALL(p, &p->attributes), members};
    skip_children(p, from, 0);
    return annotation;
}

static jfr_field read_field(parser *p, element from)
{
    const char *dimension = jfr_attribute_value(from.attributes, "dimension");
    jfr_field field = {
        .name = name_attribute(p, from),
        .type_id = id_attribute(p, from, "class"),
        .is_constant = flag_attribute(from, "constantPool"),
        .is_array = dimension && strcmp(dimension, "0") != 0,
        .default_value = jfr_attribute_value(from.attributes, "defaultValue"),
    };
    if (field.is_array && strcmp(dimension, "1") != 0)
        fail(p, JFR_UNSUPPORTED, "a field is an array of more than one dimension");
    p->field_annotations.count = 0;
    for (element child; next_child(p, &from, &child);) {
        if (strcmp(child.name, "annotation") == 0)
            require_memory(p, jfr_vec_push(&p->field_annotations, read_annotation(p, child)));
        else
            skip_children(p, child, 0);
    }
    field.annotations =
        (jfr_annotations){KEEP_ALL(p, &p->field_annotations), p->field_annotations.count};
    return field;
}

static jfr_type read_class(parser *p, element from)
{
    jfr_type type = {
        .name = name_attribute(p, from),
        .id = id_attribute(p, from, "id"),
        .super_name = jfr_attribute_value(from.attributes, "superType"),
        .is_simple = flag_attribute(from, "simpleType"),
    };
    p->fields.count = p->settings.count = p->type_annotations.count = 0;
    for (element child; next_child(p, &from, &child);) {
        if (strcmp(child.name, "field") == 0)
            require_memory(p, jfr_vec_push(&p->fields, read_field(p, child)));
        else if (strcmp(child.name, "annotation") == 0)
            require_memory(p, jfr_vec_push(&p->type_annotations, read_annotation(p, child)));
        else if (strcmp(child.name, "setting") == 0)
            require_memory(p, jfr_vec_push(&p->settings, read_field(p, child)));
        else
            skip_children(p, child, 0);
        if (p->fields.count > JFR_MAX_FIELDS)
            fail(p, JFR_LIMIT, "a type has more than 4096 fields");
    }
    type.fields = KEEP_ALL(p, &p->fields);
    type.field_count = p->fields.count;
    type.settings = KEEP_ALL(p, &p->settings);
    type.setting_count = p->settings.count;
    type.annotations =
        (jfr_annotations){KEEP_ALL(p, &p->type_annotations), p->type_annotations.count};
    return type;
}

static void read_root(parser *p)
{
    element root = begin_element(p);
    for (element section; next_child(p, &root, &section);) {
        if (strcmp(section.name, "region") == 0)
            p->schema->region = (jfr_attributes){KEEP_ALL(p, &p->attributes), p->attributes.count};
        bool holds_types = strcmp(section.name, "metadata") == 0;
        for (element child; next_child(p, &section, &child);) {
            if (holds_types && strcmp(child.name, "class") == 0)
                require_memory(p, jfr_vec_push(&p->schema->types, read_class(p, child)));
            else
                skip_children(p, child, 0);
        }
    }
    if (p->schema->types.count == 0)
        fail(p, JFR_CORRUPT, "it declares no types");
}

jfr_status jfr_metadata_parse(jfr_schema **out, const uint8_t *data, size_t size, jfr_error *err)
{
    *out = NULL;
    if (size > JFR_MAX_METADATA_BYTES)
        return jfr_fail(err, JFR_LIMIT, "it is larger than 64 MiB");
    parser p = {.in = jfr_cursor_over(data, size), .schema = calloc(1, sizeof *p.schema)};
    if (!p.schema)
        return jfr_fail_nomem(err);
    atomic_init(&p.schema->references, 1);
    jfr_error_set(&p.failure, JFR_CORRUPT, "its content does not fit its record");
    p.schema->source = (jfr_string){keep(&p, data, size, 1), size};
    read_strings(&p);
    read_root(&p);
    free(p.strings);
    jfr_vec_free(&p.attributes);
    jfr_vec_free(&p.fields);
    jfr_vec_free(&p.settings);
    jfr_vec_free(&p.type_annotations);
    jfr_vec_free(&p.field_annotations);

    jfr_status status =
        p.in.failed ? jfr_error_copy(err, &p.failure) : jfr_schema_link(p.schema, err);
    if (status == JFR_OK)
        *out = p.schema;
    else
        jfr_schema_release(p.schema);
    return status;
}
