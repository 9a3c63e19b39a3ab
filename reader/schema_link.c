/* From declared types to usable ones: references, layouts, units and modern names. */
#include "base/error.h"
#include "base/text.h"
#include "reader/bounds.h"
#include "reader/schema.h"

#include <inttypes.h>

#define NOT_MEASURED (JFR_NOT_FLAT - 1)

static jfr_kind kind_of_name(const char *name)
{
    static const char *const names[] = {
        [JFR_KIND_BOOLEAN] = "boolean",
        [JFR_KIND_BYTE] = "byte",
        [JFR_KIND_CHAR] = "char",
        [JFR_KIND_SHORT] = "short",
        [JFR_KIND_INT] = "int",
        [JFR_KIND_LONG] = "long",
        [JFR_KIND_FLOAT] = "float",
        [JFR_KIND_DOUBLE] = "double",
        [JFR_KIND_STRING] = "java.lang.String",
    };
    for (jfr_kind kind = JFR_KIND_BOOLEAN; kind <= JFR_KIND_STRING; kind++) {
        if (strcmp(name, names[kind]) == 0)
            return kind;
    }
    return JFR_KIND_OBJECT;
}

static const char *modern_name_of(jfr_schema *schema, const char *name)
{
    static const struct {
        const char *old, *modern;
    } prefixes[] = {{"com.oracle.jdk.", "jdk."}, {"com.oracle.jfr.", "jdk."}};
    for (size_t at = 0; at < JFR_COUNT_OF(prefixes); at++) {
        if (!jfr_string_starts_with(jfr_string_of(name), prefixes[at].old))
            continue;
        size_t modern_size = strlen(prefixes[at].modern);
        const char *kept = name + strlen(prefixes[at].old) - modern_size;
        char *modern = jfr_arena_copy(&schema->memory, kept, strlen(kept));
        return modern ? memcpy(modern, prefixes[at].modern, modern_size) : NULL;
    }
    return name;
}

static bool register_name(jfr_schema *schema, const char *name, uint32_t index)
{
    uint32_t number = jfr_intern_borrowed(&schema->names, name, strlen(name));
    return number != JFR_ABSENT && (number < schema->index_by_name_number.count ||
                                    jfr_vec_push(&schema->index_by_name_number, index));
}

static bool register_type(jfr_schema *schema, jfr_type *type)
{
    type->index = (uint32_t)(type - schema->types.items);
    type->kind = kind_of_name(type->name);
    type->is_event = type->kind == JFR_KIND_OBJECT && type->super_name &&
                     strcmp(type->super_name, "jdk.jfr.Event") == 0;
    if (type->kind != JFR_KIND_OBJECT)
        type->field_count = 0;
    type->is_simple = type->is_simple && type->field_count == 1 && !type->is_event;
    type->varint_count = NOT_MEASURED;
    type->modern_name = modern_name_of(schema, type->name);
    return type->modern_name && jfr_idmap_put(&schema->index_by_id, type->id, type->index) &&
           register_name(schema, type->name, type->index) &&
           register_name(schema, type->modern_name, type->index);
}

/* An annotation only describes, so one of an undeclared type is left out rather than refused. */
static void link_annotations(const jfr_schema *schema, jfr_annotations *annotations)
{
    size_t kept = 0;
    for (size_t at = 0; at < annotations->count; at++) {
        jfr_annotation annotation = annotations->items[at];
        annotation.type = jfr_schema_lookup(schema, annotation.type_id);
        if (annotation.type)
            annotations->items[kept++] = annotation;
    }
    annotations->count = kept;
}

static void apply_time_unit(jfr_field *field, jfr_meaning meaning, const char *unit)
{
    static const struct {
        const char *name;
        int64_t ns;
    } units[] = {{"TICKS", 0},
                 {"NANOSECONDS", 1},
                 {"MICROSECONDS", 1000},
                 {"MILLISECONDS", 1000000},
                 {"SECONDS", 1000000000}};
    if (!unit)
        unit = meaning == JFR_MEANING_TIMESTAMP ? "MILLISECONDS" : "NANOSECONDS";
    for (size_t at = 0; at < JFR_COUNT_OF(units); at++) {
        if (jfr_string_starts_with(jfr_string_of(unit), units[at].name)) {
            field->meaning = meaning;
            field->unit_ns = units[at].ns;
        }
    }
}

static void apply_annotation(jfr_field *field, const jfr_annotation *annotation)
{
    static const char package[] = "jdk.jfr.";
    if (strncmp(annotation->type->name, package, sizeof package - 1) != 0)
        return;
    const char *name = annotation->type->name + sizeof package - 1;
    const char *value = jfr_attribute_value(annotation->members, "value");
    if (strcmp(name, "Unsigned") == 0)
        field->is_unsigned = true;
    else if (strcmp(name, "Timestamp") == 0)
        apply_time_unit(field, JFR_MEANING_TIMESTAMP, value);
    else if (strcmp(name, "Timespan") == 0)
        apply_time_unit(field, JFR_MEANING_TIMESPAN, value);
    else if (strcmp(name, "DataAmount") == 0)
        field->meaning = value && strcmp(value, "BITS") == 0 ? JFR_MEANING_BITS : JFR_MEANING_BYTES;
    else if (strcmp(name, "MemoryAddress") == 0)
        field->meaning = JFR_MEANING_ADDRESS;
    else if (strcmp(name, "Percentage") == 0)
        field->meaning = JFR_MEANING_FRACTION;
    else if (strcmp(name, "Frequency") == 0 && field->meaning == JFR_MEANING_NONE)
        field->meaning = JFR_MEANING_FREQUENCY;
}

static bool link_field(const jfr_schema *schema, const jfr_type *owner, jfr_field *field,
                       size_t index)
{
    field->owner = owner;
    field->index = (uint32_t)index;
    field->type = jfr_schema_lookup(schema, field->type_id);
    link_annotations(schema, &field->annotations);
    for (size_t at = 0; at < field->annotations.count; at++)
        apply_annotation(field, &field->annotations.items[at]);
    return field->type != NULL;
}

static jfr_status link_type(const jfr_schema *schema, jfr_type *type, jfr_error *err)
{
    link_annotations(schema, &type->annotations);
    for (size_t at = 0; at < type->field_count; at++) {
        jfr_field *field = &type->fields[at];
        if (!link_field(schema, type, field, at))
            return jfr_fail(err, JFR_CORRUPT, "the field %s.%s has the undeclared type %" PRIu64,
                            type->name, field->name, field->type_id);
    }
    size_t kept = 0;
    for (size_t at = 0; at < type->setting_count; at++) {
        type->settings[kept] = type->settings[at];
        kept += link_field(schema, type, &type->settings[kept], kept);
    }
    type->setting_count = kept;
    return JFR_OK;
}

static uint32_t add_varints(uint32_t a, uint32_t b)
{
    return (uint64_t)a + b > JFR_MAX_FIELDS ? JFR_NOT_FLAT : a + b;
}

/* A type that holds itself, or nests too deeply, is not flat: decoding then meets its own limit. */
static uint32_t measure(jfr_schema *schema, jfr_type *type, unsigned depth)
{
    if (type->varint_count != NOT_MEASURED)
        return type->varint_count;
    if (depth > JFR_MAX_VALUE_NESTING)
        return JFR_NOT_FLAT;
    bool is_varint = type->kind >= JFR_KIND_CHAR && type->kind <= JFR_KIND_LONG;
    type->varint_count = is_varint ? 1 : JFR_NOT_FLAT;
    uint32_t total = 0;
    for (jfr_field *field = type->fields; field && field < type->fields + type->field_count;
         field++) {
        field->varints_before = total;
        field->varint_count =
            field->is_constant
                ? 1
                : measure(schema, &schema->types.items[field->type->index], depth + 1);
        total = add_varints(total, field->is_array ? JFR_NOT_FLAT : field->varint_count);
    }
    if (type->field_count > 0)
        type->varint_count = total;
    return type->varint_count;
}

jfr_status jfr_schema_link(jfr_schema *schema, jfr_error *err)
{
    if (!jfr_idmap_reserve(&schema->index_by_id, schema->types.count))
        return jfr_fail_nomem(err);
    JFR_VEC_FOR_EACH (type, &schema->types) {
        const jfr_type *other = jfr_schema_lookup(schema, type->id);
        if (other && strcmp(other->name, type->name) != 0)
            return jfr_fail(err, JFR_CORRUPT, "the types %s and %s both have the id %" PRIu64,
                            other->name, type->name, type->id);
        if (!register_type(schema, type))
            return jfr_fail_nomem(err);
    }
    JFR_VEC_FOR_EACH (type, &schema->types)
        JFR_TRY(link_type(schema, type, err));
    JFR_VEC_FOR_EACH (type, &schema->types)
        measure(schema, type, 0);
    schema->string_type = jfr_schema_find_type(schema, "java.lang.String");
    return JFR_OK;
}
