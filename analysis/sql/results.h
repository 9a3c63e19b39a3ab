/* Writes the rows of a query as text, CSV or JSON. */
#ifndef JFRKIT_ANALYSIS_SQL_RESULTS_H
#define JFRKIT_ANALYSIS_SQL_RESULTS_H

#include "analysis/sql/grid.h"
#include "analysis/sql/sql.h"
#include "analysis/table/cells.h"
#include "base/output.h"

typedef enum {
    RESULTS_TEXT,
    RESULTS_CSV,
    RESULTS_JSON, /* A list of objects. */
} results_format;

typedef struct {
    results_format format;
    cell_style csv;
} results_options;

/* What lists the tables and their columns. */
extern const char LIST_TABLES_QUERY[];

/* Whether a value of the current row is straight from a column of booleans. */
bool result_is_boolean(sqlite3_stmt *statement, int column);

/* Appends a value of the current row as valid UTF-8, and nothing for NULL. */
void put_result_text(jfr_buffer *out, sqlite3_stmt *statement, int column);

/* Runs the statement to its end. row_count may be NULL. */
jfr_status write_results(sql_engine *engine, sqlite3_stmt *statement,
                         const results_options *options, jfr_output *output, uint64_t *row_count,
                         jfr_error *err);

#endif
