/* The strings, functions and locations that pprof and OTLP share. Entry 0 of each is empty, and
 * the others are added as they are used, so none is an orphan and no two are equal. */
#ifndef JFRKIT_CONVERT_LOCATION_TABLE_H
#define JFRKIT_CONVERT_LOCATION_TABLE_H

#include "profile/profile.h"

typedef enum {
    ORIGIN_UNKNOWN,
    ORIGIN_JVM,
    ORIGIN_NATIVE,
    ORIGIN_KERNEL,
    ORIGIN_COUNT,
} frame_origin;

typedef struct {
    uint32_t function, line;
    uint32_t origin; /* A frame_origin. */
} table_location;

typedef struct {
    const profile *model;
    jfr_interner strings;   /* Valid UTF-8 with no NUL inside. */
    jfr_interner functions; /* The key is its name's string. */
    jfr_interner locations;
    size_t frame_count;
    uint32_t *location_of; /* By frame; 0 until known. */
    JFR_VEC(uint32_t) stack;
    jfr_buffer name, clean;
    bool failed; /* Memory ran out, and 0 was given for something. */
} location_table;

/* Check `failed` before going on. Free the table either way. */
void location_table_init(location_table *table, const profile *model);
/* Call it when the model may have got more locations. */
void location_table_follow_model(location_table *table);
void location_table_free(location_table *table);

/* Interns a key in one of the caller's own tables, with the same handling of failure. */
uint32_t location_table_intern(location_table *table, jfr_interner *own, const void *key,
                               size_t size);

/* The text as protobuf-c can write it. Valid until the next call. */
jfr_string location_table_clean(location_table *table, jfr_string text);

uint32_t location_table_string(location_table *table, jfr_string text);

/* Sets table->stack to the sample's locations, leaf first. Its class, if any, is the leaf. */
void location_table_set_stack(location_table *table, const sample_key *key);

/* Each string, for a repeated field. The caller frees the array, which is NULL after a failure. */
char **location_table_strings(location_table *table);

static inline const table_location *location_at(const location_table *table, uint32_t index)
{
    return (const table_location *)(const void *)jfr_interner_key(&table->locations, index).data;
}

static inline uint32_t function_name_at(const location_table *table, uint32_t index)
{
    return *(const uint32_t *)(const void *)jfr_interner_key(&table->functions, index).data;
}

#endif
