/* The table of one event type: a batch from each chunk, under the columns that any of them has. */
#ifndef JFRKIT_ANALYSIS_SQL_EVENT_TABLE_H
#define JFRKIT_ANALYSIS_SQL_EVENT_TABLE_H

#include "analysis/sql/event_columns.h"
#include "analysis/sql/stacks.h"

typedef struct {
    record_batch *rows;
    const uint32_t *stack_numbers; /* As stack_store_add() gave them. */
    uint32_t stream, process;
    column_source *sources; /* By the table's columns, of which later parts may add more. */
    size_t source_count;
} table_part;

typedef struct {
    sql_table table;
    uint32_t type;
    bool is_sums;
    stack_store *stacks;
    JFR_VEC(sql_column) columns;
    jfr_interner names; /* In the order of the columns. */
    JFR_VEC(table_part) parts;
    JFR_VEC(size_t) first_rows;
    size_t latest_part;
    uint64_t event_count;
    jfr_arena memory;
    calendar utc;
} event_table;

/* These give NULL or false when memory runs out. */
event_table *event_table_new(uint32_t type, bool is_sums, stack_store *stacks);

/* Adds those of the columns that are new. */
bool event_table_add_columns(event_table *table, const event_columns *columns);

/* A column that is NULL in every row, unless the table has one of that name. */
bool event_table_add_missing(event_table *table, const char *name, bool is_hidden);

/* Takes the part's rows either way, and sets its sources. */
bool event_table_add_part(event_table *table, const event_columns *columns, table_part part);

void event_table_free(event_table *table);

#endif
