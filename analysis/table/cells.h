/* One value as a cell of CSV or JSON Lines. */
#ifndef JFRKIT_ANALYSIS_TABLE_CELLS_H
#define JFRKIT_ANALYSIS_TABLE_CELLS_H

#include "analysis/print/printer.h"
#include "analysis/table/columns.h"

typedef enum {
    CELLS_CSV,
    CELLS_CSV_UNGUARDED, /* Text stays as it is, even where a spreadsheet would run it. */
    CELLS_JSON,
} cell_syntax;

/* Set the first two, and leave the rest zero. */
typedef struct {
    cell_syntax syntax;
    printer *printer;

    calendar utc;
    jfr_buffer text;
    text_cache methods;
    JFR_VEC(int64_t) frames;
    jfr_interner stack_digests; /* A stack's id is its number here, plus 1. */
    uint64_t digest_seeds[2];
    jfr_buffer new_stacks; /* Rows for the table of stacks. */
} cell_writer;

void cells_begin_chunk(cell_writer *cells);
void cells_free(cell_writer *cells);

void put_null_cell(const cell_writer *cells, jfr_buffer *out);
void put_text_cell(const cell_writer *cells, jfr_string text, jfr_buffer *out);
void put_integer_cell(cell_writer *cells, int64_t number, const jfr_field *field, jfr_buffer *out);
void put_value_cell(cell_writer *cells, column_form form, jfr_value value, jfr_buffer *out);

/* What stands before a column's cell in a row, and after the last. */
void put_cell_lead(const cell_writer *cells, const char *header, bool first, jfr_buffer *out);
const char *row_end(const cell_writer *cells);

/* The first line of the table of stacks, in CSV. */
extern const char STACKS_HEADER[];

/* Bytes that sort as the values do: numbers by size, others by their text. None for a null. */
void put_sort_key(cell_writer *cells, column_form form, jfr_value value, jfr_buffer *out);
void put_integer_sort_key(cell_writer *cells, int64_t number, const jfr_field *field,
                          jfr_buffer *out);

#endif
