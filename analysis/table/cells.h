/* The syntax of CSV and JSON Lines, cell by cell. */
#ifndef JFRKIT_ANALYSIS_TABLE_CELLS_H
#define JFRKIT_ANALYSIS_TABLE_CELLS_H

#include "analysis/table/columns.h"
#include "base/text.h"

/* Zeroed, it is CSV that is safe in a spreadsheet. */
typedef struct {
    bool is_json;
    bool has_tabs;        /* Between the cells of CSV, in place of commas. */
    bool keeps_formulas;  /* Text stays as it is, even where a spreadsheet would run it. */
    bool is_for_terminal; /* Control characters in CSV are shown as escapes. */
} cell_style;

void put_null_cell(const cell_style *style, jfr_buffer *out);
void put_text_cell(const cell_style *style, jfr_string text, jfr_buffer *out);

/* What stands before a column's cell in a row, and after the last. */
void put_cell_lead(const cell_style *style, const char *header, bool first, jfr_buffer *out);
const char *row_end(const cell_style *style);

/* JSON Lines has none. */
void put_header_row(const cell_style *style, const column_set *columns, jfr_buffer *out);

#endif
