/* A chunk of format 0.9 as it describes itself, and the steps of its translation. */
#ifndef JFRKIT_READER_LEGACY_MODEL_H
#define JFRKIT_READER_LEGACY_MODEL_H

#include "base/interner.h"
#include "base/text.h"
#include "reader/record.h"

enum {
    LEGACY_HEADER_BYTES = 16,
    LEGACY_FRAMING_BYTES = 8, /* A record's size and type. */
    LEGACY_MAX_FIELDS = 128,
    LEGACY_MAX_NESTING = 8,
};

typedef enum {
    LEGACY_BOOLEAN,
    LEGACY_I1,
    LEGACY_U1,
    LEGACY_I2,
    LEGACY_U2,
    LEGACY_I4,
    LEGACY_U4,
    LEGACY_I8,
    LEGACY_U8,
    LEGACY_FLOAT,
    LEGACY_DOUBLE,
    LEGACY_UTF8,
    LEGACY_UTF16,
    LEGACY_ARRAY,
    LEGACY_STRUCT,
    LEGACY_STRUCT_ARRAY,
} legacy_data;

/* What a number means. Any other value names the pool that the number is a key of. */
enum {
    CONTENT_BYTES = 1,
    CONTENT_EPOCH_MS = 2,
    CONTENT_MS = 3,
    CONTENT_NS = 4,
    CONTENT_TICKS = 5,
    CONTENT_ADDRESS = 6,
    CONTENT_THREAD = 7,
    CONTENT_JAVA_THREAD = 8,
    CONTENT_STACK_TRACE = 9,
    CONTENT_CLASS = 10,
    CONTENT_PERCENTAGE = 11,
    CONTENT_VM_THREAD = 30,
    CONTENT_THREAD_GROUP = 31,
    CONTENT_METHOD = 32,
    CONTENT_SYMBOL = 33,
};

typedef struct {
    jfr_string name, label;
    legacy_data data; /* Of each element, if it is an array. */
    bool is_array;
    uint32_t content;
    uint32_t layout; /* Of a struct. */
} legacy_field;

typedef struct {
    size_t first_field, field_count;
} legacy_layout;

typedef struct {
    uint32_t id, layout;
    jfr_string label, description, path;
    bool has_start, has_thread, has_stack;
} legacy_event;

typedef struct {
    uint32_t content, layout;
    jfr_string name;
    legacy_data key;
} legacy_pool;

/* A key can be defined again with another meaning; each meaning gets an id of its own. */
typedef struct {
    uint32_t pool;
    uint64_t key, id;
    int64_t until_ticks;
    jfr_cursor value;
    bool is_recorder_method;
} legacy_constant;

/* The ids of the format 2 types that every translation has. */
enum {
    ID_BOOLEAN = 2,
    ID_BYTE,
    ID_SHORT,
    ID_INT,
    ID_LONG,
    ID_FLOAT,
    ID_DOUBLE,
    ID_STRING,
    ID_LABEL,
    ID_DESCRIPTION,
    ID_CONTENT_TYPE,
    ID_UNSIGNED,
    ID_TIMESTAMP,
    ID_TIMESPAN,
    ID_DATA_AMOUNT,
    ID_MEMORY_ADDRESS,
    ID_PERCENTAGE,
    ID_THREAD,
    ID_CLASS_LOADER,
    ID_PACKAGE,
    ID_ACTIVE_SETTING,
    ID_DATA_LOSS,
    ID_FIRST_DERIVED, /* Then pools, events and layouts. */
};

/* A field of a format 2 type, and where its value comes from. */
typedef struct {
    jfr_string name;
    const legacy_field *source; /* NULL: always zero. */
    uint64_t type_id;
    bool is_constant;
} modern_field;

typedef struct {
    uint64_t id; /* 0: not declared. */
    const char *name;
    bool is_simple, is_frame;
    uint32_t layout;
    size_t field_count;
    modern_field *fields;
} modern_type;

typedef struct {
    JFR_VEC(legacy_field) fields;
    JFR_VEC(legacy_layout) layouts;
    JFR_VEC(legacy_event) events;
    JFR_VEC(legacy_pool) pools;
    jfr_idmap event_by_id, pool_by_content;
    int64_t start_ms, end_ms, start_ticks, ticks_per_second;
    jfr_string locale;
    int32_t gmt_offset_ms;

    JFR_VEC(legacy_constant) constants;                   /* By pool, key and time. */
    modern_type *pool_types, *event_types, *struct_types; /* Parallel to pools, events, layouts. */
    jfr_arena memory;
    jfr_error damage; /* The first record that could not be translated. */
} legacy_chunk;

/* description.c: the metadata record, and the sizes of values. */
jfr_status jfr_legacy_describe(legacy_chunk *chunk, jfr_cursor metadata, jfr_error *err);
void jfr_legacy_free(legacy_chunk *chunk);
size_t jfr_legacy_width(legacy_data data); /* 0 if it varies. */
void jfr_legacy_skip_element(const legacy_chunk *chunk, jfr_cursor *c, const legacy_field *field,
                             unsigned depth);
void jfr_legacy_skip_struct(const legacy_chunk *chunk, jfr_cursor *c, uint32_t layout,
                            unsigned depth);

/* A cursor at the named field of the struct at `value`, failed if there is none. */
jfr_cursor jfr_legacy_field(const legacy_chunk *chunk, jfr_cursor value, uint32_t layout,
                            const char *name, const legacy_field **field);

/* modern_types.c: the format 2 type of each pool, event and struct. False without memory. */
bool jfr_legacy_map_types(legacy_chunk *chunk);

/* The format 2 type that a key of this content refers to, or 0 if it is no key. */
uint64_t jfr_legacy_constant_type(const legacy_chunk *chunk, uint32_t content);

/* modern_metadata.c: the payload of a format 2 metadata record. */
void jfr_legacy_put_metadata(jfr_buffer *out, const legacy_chunk *chunk);

/* constants.c */
bool jfr_legacy_index_checkpoint(legacy_chunk *chunk, jfr_cursor *record);
void jfr_legacy_resolve_constants(legacy_chunk *chunk); /* After the last checkpoint. */

/* What the key meant at that time, or NULL. A Java or VM thread gives its OS thread. */
const legacy_constant *jfr_legacy_constant(const legacy_chunk *chunk, uint32_t content,
                                           uint64_t key, int64_t ticks);

/* The constant that a constant's field refers to, or NULL. */
const legacy_constant *jfr_legacy_follow(const legacy_chunk *chunk, const legacy_constant *from,
                                         const char *name);

/* A constant's text field, or the empty string. */
jfr_string jfr_legacy_text(const legacy_chunk *chunk, const legacy_constant *from,
                           const char *name);

/* records.c: the format 2 chunk for the records between header and metadata. */
void jfr_legacy_translate(legacy_chunk *chunk, const uint8_t *bytes, size_t metadata_offset,
                          jfr_buffer *out);

#endif
