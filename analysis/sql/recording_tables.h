/* The small tables that describe the recordings: jvms, settings, event_types and columns. */
#ifndef JFRKIT_ANALYSIS_SQL_RECORDING_TABLES_H
#define JFRKIT_ANALYSIS_SQL_RECORDING_TABLES_H

#include "analysis/sql/event_types.h"
#include "analysis/sql/virtual_table.h"

/* Zeroed, it is ready for one of the functions below. */
typedef struct {
    sql_table table;
    JFR_VEC(sql_value) values; /* Row by row. */
    jfr_arena texts;
    bool failed;
} value_table;

/* dataset may be NULL, which gives no rows. */
void make_jvms_table(value_table *table, const jfr_dataset *dataset);
void make_settings_table(value_table *table, const event_types *types, const jfr_dataset *dataset);

void make_event_types_table(value_table *table, const event_types *types);

/* Of the declared types, and then of each table that is added. */
void make_columns_table(value_table *table, const event_types *types);
void columns_table_add(value_table *table, const char *name, const sql_table *described);

void value_table_free(value_table *table);

#endif
