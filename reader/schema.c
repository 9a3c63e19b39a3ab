/* The public view of a schema. */
#include "reader/schema.h"

#include <string.h>

const jfr_schema *jfr_schema_retain(const jfr_schema *schema)
{
    if (schema)
        atomic_fetch_add(&((jfr_schema *)schema)->references, 1);
    return schema;
}

void jfr_schema_release(const jfr_schema *schema)
{
    jfr_schema *owned = (jfr_schema *)schema;
    if (!owned || atomic_fetch_sub(&owned->references, 1) > 1)
        return;
    jfr_vec_free(&owned->types);
    jfr_vec_free(&owned->index_by_name_number);
    jfr_idmap_free(&owned->index_by_id);
    jfr_interner_free(&owned->names);
    jfr_arena_free(&owned->memory);
    free(owned);
}

size_t jfr_schema_type_count(const jfr_schema *schema)
{
    return schema ? schema->types.count : 0;
}

const jfr_type *jfr_schema_type(const jfr_schema *schema, size_t index)
{
    return index < jfr_schema_type_count(schema) ? &schema->types.items[index] : NULL;
}

const jfr_type *jfr_schema_type_by_id(const jfr_schema *schema, uint64_t id)
{
    return schema ? jfr_schema_lookup(schema, id) : NULL;
}

const jfr_type *jfr_schema_find_type(const jfr_schema *schema, const char *name)
{
    uint32_t number =
        schema && name ? jfr_interner_find(&schema->names, name, strlen(name)) : JFR_ABSENT;
    if (number == JFR_ABSENT)
        return NULL;
    return &schema->types.items[schema->index_by_name_number.items[number]];
}

const char *jfr_attribute_value(jfr_attributes attributes, const char *key)
{
    for (size_t at = 0; key && at < attributes.count; at++) {
        const char *known = attributes.items[at].key;
        if (known[0] == key[0] && strcmp(known, key) == 0)
            return attributes.items[at].value;
    }
    return NULL;
}

const char *jfr_schema_region(const jfr_schema *schema, const char *key)
{
    return schema ? jfr_attribute_value(schema->region, key) : NULL;
}

const char *jfr_type_name(const jfr_type *type)
{
    return type ? type->name : NULL;
}

const char *jfr_type_modern_name(const jfr_type *type)
{
    return type ? type->modern_name : NULL;
}

const char *jfr_type_super_name(const jfr_type *type)
{
    return type ? type->super_name : NULL;
}

uint64_t jfr_type_id(const jfr_type *type)
{
    return type ? type->id : 0;
}

size_t jfr_type_index(const jfr_type *type)
{
    return type ? type->index : JFR_NOT_FOUND;
}

jfr_kind jfr_type_kind(const jfr_type *type)
{
    return type ? type->kind : JFR_KIND_NULL;
}

bool jfr_type_is_event(const jfr_type *type)
{
    return type && type->is_event;
}

bool jfr_type_is_simple(const jfr_type *type)
{
    return type && type->is_simple;
}

size_t jfr_type_field_count(const jfr_type *type)
{
    return type ? type->field_count : 0;
}

const jfr_field *jfr_type_field(const jfr_type *type, size_t index)
{
    return index < jfr_type_field_count(type) ? &type->fields[index] : NULL;
}

const jfr_field *jfr_type_find_field(const jfr_type *type, const char *name)
{
    for (size_t at = 0; name && at < jfr_type_field_count(type); at++) {
        if (strcmp(type->fields[at].name, name) == 0)
            return &type->fields[at];
    }
    return NULL;
}

size_t jfr_type_setting_count(const jfr_type *type)
{
    return type ? type->setting_count : 0;
}

const jfr_field *jfr_type_setting(const jfr_type *type, size_t index)
{
    return index < jfr_type_setting_count(type) ? &type->settings[index] : NULL;
}

const char *jfr_setting_default(const jfr_field *setting)
{
    return setting ? setting->default_value : NULL;
}

const char *jfr_field_name(const jfr_field *field)
{
    return field ? field->name : NULL;
}

size_t jfr_field_index(const jfr_field *field)
{
    return field ? field->index : JFR_NOT_FOUND;
}

const jfr_type *jfr_field_type(const jfr_field *field)
{
    return field ? field->type : NULL;
}

bool jfr_field_is_array(const jfr_field *field)
{
    return field && field->is_array;
}

bool jfr_field_is_constant(const jfr_field *field)
{
    return field && field->is_constant;
}

bool jfr_field_is_unsigned(const jfr_field *field)
{
    return field && field->is_unsigned;
}

jfr_meaning jfr_field_meaning(const jfr_field *field)
{
    return field ? field->meaning : JFR_MEANING_NONE;
}

int64_t jfr_field_unit_ns(const jfr_field *field)
{
    return field ? field->unit_ns : 0;
}

const jfr_annotation *jfr_type_annotation(const jfr_type *type, size_t index)
{
    return type && index < type->annotations.count ? &type->annotations.items[index] : NULL;
}

const jfr_annotation *jfr_field_annotation(const jfr_field *field, size_t index)
{
    return field && index < field->annotations.count ? &field->annotations.items[index] : NULL;
}

static const jfr_annotation *find_annotation(jfr_annotations annotations, const char *name)
{
    for (size_t at = 0; name && at < annotations.count; at++) {
        if (strcmp(annotations.items[at].type->name, name) == 0)
            return &annotations.items[at];
    }
    return NULL;
}

const jfr_annotation *jfr_type_find_annotation(const jfr_type *type, const char *name)
{
    return type ? find_annotation(type->annotations, name) : NULL;
}

const jfr_annotation *jfr_field_find_annotation(const jfr_field *field, const char *name)
{
    return field ? find_annotation(field->annotations, name) : NULL;
}

const jfr_type *jfr_annotation_type(const jfr_annotation *annotation)
{
    return annotation ? annotation->type : NULL;
}

const char *jfr_annotation_key(const jfr_annotation *annotation, size_t index)
{
    return annotation && index < annotation->members.count ? annotation->members.items[index].key
                                                           : NULL;
}

const char *jfr_annotation_value(const jfr_annotation *annotation, const char *key)
{
    return annotation ? jfr_attribute_value(annotation->members, key) : NULL;
}
