/* Which columns a table has, and where each finds its value in an event type. */
#ifndef JFRKIT_ANALYSIS_TABLE_COLUMNS_H
#define JFRKIT_ANALYSIS_TABLE_COLUMNS_H

#include "base/interner.h"

#include <jfrkit/reader.h>

enum {
    MAX_COLUMNS = 1024,
    MAX_PATH_STEPS = 16,
};

typedef enum {
    FORM_VALUE,
    FORM_TOP_FRAME,  /* These four are of a stack trace. */
    FORM_TOP_METHOD, /* The same with its parameters. */
    FORM_TOP_LINE,
    FORM_STACK_ID,
    FORM_FILE,
    FORM_COUNT, /* The number of events that a row stands for. */
} column_form;

typedef struct {
    column_form form;
    const char *path;   /* heapSpace.committedSize */
    const char *unit;   /* _bytes */
    const char *header; /* heapSpace_committedSize_bytes */
    bool is_summed;
} table_column;

/* Zeroed means empty. */
typedef struct {
    JFR_VEC(table_column) list;
    jfr_interner headers;
    jfr_arena paths;
    size_t fields_met;
    bool cut_short; /* The type has more fields than a table may have columns. */
    bool failed;
} column_set;

/* Every field, flat, then the top frame and the file. */
void columns_add_defaults(column_set *columns, const jfr_type *type, bool with_stack_id);

/* By paths, or the headers of default columns, with commas between them. JFR_INVALID lists the
 * choices. */
jfr_status columns_add_named(column_set *columns, const jfr_type *type, const char *names,
                             jfr_error *err);

/* Copies the column's texts. Its header gets a number if it is taken. */
void columns_add(column_set *columns, table_column wanted);

/* The one column of this path, with the path as its header. False if the type has no such field. */
bool columns_add_path(column_set *columns, const jfr_type *type, const char *path);

void diagnose_too_many_fields(const jfr_listener *listener, const char *file,
                              const char *type_name);

/* A table's header is fixed, so a field that a later recording adds has no column. Gives whether
 * the type has one such, and notes it. */
bool note_extra_column(const jfr_listener *listener, const column_set *columns,
                       const jfr_type *type, const char *file);

void columns_free(column_set *columns);

typedef struct {
    const jfr_field *steps[MAX_PATH_STEPS];
    size_t count;
} field_path;

/* What a value of the field is, once simple types are unwrapped. NULL for an array. */
const jfr_type *held_type(const jfr_field *field);

/* Empty if the type lacks the column's field, or has it with a different meaning. */
field_path column_find(const table_column *wanted, const jfr_type *type);

#endif
