/* The types that a writer knows, and which of them the current chunk needs. Zeroed means empty. */
#ifndef JFRKIT_WRITER_CATALOG_H
#define JFRKIT_WRITER_CATALOG_H

#include "base/buffer.h"
#include "base/interner.h"

#include <jfrkit/writer.h>

/* How one value is stored. */
typedef enum {
    STORED_BOOLEAN,
    STORED_BYTE,
    STORED_16_BITS,
    STORED_32_BITS,
    STORED_64_BITS,
    STORED_FLOAT,
    STORED_DOUBLE,
    STORED_STRING,
    STORED_SYMBOL,  /* A string that is never null. */
    STORED_TYPE_ID, /* A long that names an event type. */
    STORED_ID,
    STORED_OBJECT,
} stored_as;

typedef struct catalog_type catalog_type;

typedef struct {
    catalog_type *type;
    const char **members; /* Key, value, key, value... */
    size_t member_count;  /* Of pairs. */
} catalog_annotation;

typedef struct {
    catalog_annotation *items;
    size_t count;
} catalog_annotations;

typedef struct {
    const char *name, *default_value;
    catalog_type *type;
    stored_as stored;
    bool is_array;
    catalog_annotations annotations;
} catalog_field;

struct catalog_type {
    const char *name, *super_name;
    jfr_writer_type id;
    uint32_t index, flags;
    stored_as stored;
    catalog_field *fields; /* The settings follow the fields. */
    size_t field_count, setting_count;
    catalog_annotations annotations;
    bool needed; /* By the current chunk. */
};

typedef struct {
    jfr_arena arena;
    JFR_VEC(catalog_type *) types;
    jfr_idmap index_by_id;
    jfr_interner names;
    JFR_VEC(uint32_t) index_by_name; /* By the name's number; JFR_ABSENT if it was taken back. */
    jfr_writer_type lowest_free_id;
    bool lenient;
    bool needs_grew; /* Since the metadata was last written. */
} jfr_catalog;

/* Gives JFR_INVALID or JFR_NOMEM, and then declares nothing. */
jfr_status jfr_catalog_declare(jfr_catalog *catalog, const jfr_type_spec *specs, size_t count,
                               jfr_writer_type *ids, jfr_error *err);
catalog_type *jfr_catalog_find(const jfr_catalog *catalog, const char *name);
void jfr_catalog_free(jfr_catalog *catalog);

static inline catalog_type *jfr_catalog_get(const jfr_catalog *catalog, uint64_t id)
{
    uint32_t index = jfr_idmap_get(&catalog->index_by_id, id);
    return index == JFR_ABSENT ? NULL : catalog->types.items[index];
}

static inline void jfr_catalog_need(jfr_catalog *catalog, catalog_type *type)
{
    catalog->needs_grew |= !type->needed;
    type->needed = true;
}

/* type_rules.c: whether every reader would take this type. */
jfr_status jfr_type_check_rules(const catalog_type *type, jfr_error *err);

/* metadata.c: appends the strings and the tree that declare the needed types and all that they
 * name. Running out of memory fails the buffer. */
typedef struct {
    const char *locale;
    int32_t gmt_offset_ms, dst_ms;
} catalog_region;

void jfr_catalog_put_metadata(jfr_catalog *catalog, const catalog_region *region, jfr_buffer *out);

#endif
