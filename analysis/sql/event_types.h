/* What the chunks of a scan say about event types: which are declared, and how they are set. */
#ifndef JFRKIT_ANALYSIS_SQL_EVENT_TYPES_H
#define JFRKIT_ANALYSIS_SQL_EVENT_TYPES_H

#include "base/interner.h"
#include "dataset/dataset.h"

/* Of one type, in the time range. The times are those at which events began, if they were counted.
 */
typedef struct {
    uint64_t count;
    int64_t first_ns, last_ns;
} event_count;

typedef struct {
    const char *name, *simple_name;
    const jfr_type *type; /* As first declared, in a retained schema. NULL if it is only known. */
    const jfr_schema *schema;
    bool is_set_on, is_set_off;
    uint64_t count; /* In the time range, where the events were counted or decoded. */
    int64_t first_ns, last_ns;
} event_type;

typedef struct {
    uint32_t stream, type, name; /* name and value are numbers in `texts`. */
} setting_key;

typedef struct {
    uint32_t value;
    int64_t stated_ns;
} setting_value;

/* Zeroed means empty. */
typedef struct {
    jfr_interner names;
    JFR_VEC(event_type) list;
    jfr_interner setting_keys, texts;
    JFR_VEC(setting_value) setting_values;
} event_types;

static inline const char *simple_name_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot[1] ? dot + 1 : name;
}

/* The type's number. JFR_ABSENT when memory runs out. */
uint32_t event_types_add(event_types *types, jfr_string name);

/* counts has the events at each type's index, or is NULL. False when memory runs out. */
bool event_types_add_chunk(event_types *types, const jfr_dataset_chunk *chunk,
                           const event_count *counts, bool keeps_settings);

/* By a full name, or a simple one in any case. Of several, one with events comes first, and then
 * the JDK's. NULL if there is none. */
const event_type *event_types_find(const event_types *types, const char *name);

void event_types_free(event_types *types);

#endif
