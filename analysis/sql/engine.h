/* The inside of an engine, for the files of this folder and for views. */
#ifndef JFRKIT_ANALYSIS_SQL_ENGINE_H
#define JFRKIT_ANALYSIS_SQL_ENGINE_H

#include "analysis/sql/events.h"
#include "analysis/sql/recording_tables.h"
#include "analysis/sql/samples.h"
#include "analysis/sql/sql.h"

enum {
    FIXED_TABLE_COUNT = 6
};

typedef struct {
    const char *name;
    sql_table *table;
} fixed_table;

struct sql_engine {
    sqlite3 *db; /* NULL until the first query. */
    jfr_listener listener;
    bool has_range, has_only_stored_samples;
    query_set queries;
    stack_store stacks;
    event_store events;
    samples_table samples;
    value_table jvms, settings, event_types, columns;
    fixed_table fixed[FIXED_TABLE_COUNT];
};

#endif
