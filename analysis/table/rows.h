/* Turns the events of one type in one chunk into rows. Cells that come from a constant are made
 * once, and copied after that. */
#ifndef JFRKIT_ANALYSIS_TABLE_ROWS_H
#define JFRKIT_ANALYSIS_TABLE_ROWS_H

#include "analysis/table/cells.h"

typedef struct row_plan row_plan;

/* Zeroed but for the cells' settings. Plans last until the next chunk begins. */
typedef struct {
    cell_writer cells;
    jfr_arena plans;
    text_cache constants;
    uint32_t run_count;
} row_writer;

void rows_begin_chunk(row_writer *rows);
void rows_free(row_writer *rows);

/* Makes the query give the rows that a plan reads, tagged with the type's index. */
jfr_status rows_select(jfr_query *query, const jfr_type *type, jfr_error *err);

/* NULL when memory runs out. */
row_plan *rows_plan(row_writer *rows, const column_set *columns, const jfr_type *type);

void put_row(row_writer *rows, const row_plan *plan, const jfr_row *row, jfr_buffer *out);

/* By the plan's first column. */
void put_row_sort_key(row_writer *rows, const row_plan *plan, const jfr_row *row, jfr_buffer *out);

#endif
