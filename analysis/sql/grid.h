/* Rows of text in aligned columns, for a terminal. */
#ifndef JFRKIT_ANALYSIS_SQL_GRID_H
#define JFRKIT_ANALYSIS_SQL_GRID_H

#include "analysis/table/batch.h"

typedef struct {
    size_t width;    /* In characters. It only grows, so rows can be written a block at a time. */
    bool is_numeric; /* Aligned to the right, and never cut. */
    jfr_string rest; /* The lines of its cell that are still to be written. */
} grid_column;

/* Zeroed, nothing is cut, and a line feed is shown as \n. */
typedef struct {
    size_t max_width; /* Of a line. */
    bool cuts_beginning;
    size_t max_cell_lines;
} text_layout;

typedef struct {
    grid_column *columns;
    size_t column_count;
    text_layout layout;
    text_array cells; /* Row by row. The first row is the heading. */
    jfr_buffer visible;
    bool has_written_heading, failed;
} grid;

void grid_init(grid *rows, size_t column_count, text_layout layout);

/* The next cell. Control characters are made visible. */
void grid_add(grid *rows, jfr_string text, bool is_number);

/* Whether enough rows have come to write them. */
bool grid_is_full(const grid *rows);

/* Writes the rows so far, and forgets them. */
void grid_write(grid *rows, jfr_buffer *out);

void grid_free(grid *rows);

#endif
