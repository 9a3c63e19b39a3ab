/* The columns that SQL sees of one event type, and those to decode for them. */
#ifndef JFRKIT_ANALYSIS_SQL_EVENT_COLUMNS_H
#define JFRKIT_ANALYSIS_SQL_EVENT_COLUMNS_H

#include "analysis/sql/query_words.h"
#include "analysis/sql/virtual_table.h"
#include "analysis/table/columns.h"

#define SUMS_SUFFIX "_sums"

enum {
    NO_SOURCE = -1,
    SOURCE_IS_JVM = -2,
};

/* Where a column's values are in a batch. */
typedef struct {
    int32_t column;
    int32_t duration; /* A column to add to a timestamp, or NO_SOURCE. */
    bool as_number;   /* A timestamp in nanoseconds, or a stack as its id. */
} column_source;

typedef struct {
    sql_column about;
    column_source source;
    const jfr_field *field; /* Or NULL. */
} event_column;

/* Zeroed means empty. */
typedef struct {
    JFR_VEC(event_column) list;
    column_set decoded;
    jfr_interner names; /* Of all that the type has, wanted or not. */
    jfr_arena texts;
    bool failed;
} event_columns;

/* Whether the query names the table of this type, by its simple or its full name. */
bool query_names_table(const query_words *query, const char *type_name, bool is_sums);

/* Those that the queries may read, or with NULL all of them. */
void event_columns_make(event_columns *columns, const jfr_type *type, bool is_sums,
                        const query_set *queries);

void event_columns_free(event_columns *columns);

#endif
