/* The types of one metadata record, with what decoding needs worked out once. */
#ifndef JFRKIT_READER_SCHEMA_H
#define JFRKIT_READER_SCHEMA_H

#include "base/cursor.h"
#include "base/interner.h"

#include <jfrkit/reader.h>

#include <stdatomic.h>

/* The varint count of a value that is not a fixed number of varints. */
#define JFR_NOT_FLAT UINT32_MAX

typedef struct {
    const char *key, *value;
} jfr_attribute;

typedef struct {
    const jfr_attribute *items;
    size_t count;
} jfr_attributes;

struct jfr_annotation {
    const jfr_type *type;
    uint64_t type_id;
    jfr_attributes members;
};

typedef struct {
    jfr_annotation *items;
    size_t count;
} jfr_annotations;

struct jfr_field {
    const char *name;
    const jfr_type *type, *owner;
    uint32_t index;
    uint32_t varint_count;   /* Of one element, or JFR_NOT_FLAT. */
    uint32_t varints_before; /* In its owner, or JFR_NOT_FLAT. */
    bool is_array, is_constant, is_unsigned;
    jfr_meaning meaning;
    int64_t unit_ns;
    uint64_t type_id;
    const char *default_value;
    jfr_annotations annotations;
};

struct jfr_type {
    const char *name, *modern_name, *super_name;
    uint64_t id;
    uint32_t index;
    uint32_t varint_count; /* Of one value, or JFR_NOT_FLAT. */
    jfr_kind kind;
    bool is_event, is_simple;
    jfr_field *fields, *settings;
    size_t field_count, setting_count;
    jfr_annotations annotations;
};

struct jfr_schema {
    atomic_size_t references;
    JFR_VEC(jfr_type) types;
    jfr_idmap index_by_id;
    jfr_interner names;                     /* Declared and modern. */
    JFR_VEC(uint32_t) index_by_name_number; /* Parallel to names. */
    const jfr_type *string_type;
    jfr_attributes region;
    jfr_string source; /* The bytes that it was parsed from. */
    jfr_arena memory;
};

/* Parses a metadata record from its string count to its end. The caller releases *out. */
jfr_status jfr_metadata_parse(jfr_schema **out, const uint8_t *data, size_t size, jfr_error *err);

/* The parser's last step: resolves type ids, and works out layouts and units. */
jfr_status jfr_schema_link(jfr_schema *schema, jfr_error *err);

const char *jfr_attribute_value(jfr_attributes attributes, const char *key);

static inline const jfr_type *jfr_schema_lookup(const jfr_schema *schema, uint64_t id)
{
    uint32_t index = jfr_idmap_get(&schema->index_by_id, id);
    return index == JFR_ABSENT ? NULL : &schema->types.items[index];
}

#endif
