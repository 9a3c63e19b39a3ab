/* Writes the rows of a batch as CSV or JSON Lines. A dictionary's texts are quoted once, and copied
 * after that. */
#ifndef JFRKIT_ANALYSIS_TABLE_ROWS_H
#define JFRKIT_ANALYSIS_TABLE_ROWS_H

#include "analysis/table/batch.h"
#include "analysis/table/cells.h"
#include "base/quantities.h"

typedef struct row_writer row_writer;

/* For the first column_count columns of one batch, while its dictionaries only grow. NULL when
 * memory runs out. */
row_writer *row_writer_new(const cell_style *style, const column_set *columns, size_t column_count);
void row_writer_free(row_writer *writer);

/* Call it after the batch has changed. stack_ids has what to write for each stack. False when
 * memory runs out. */
bool row_writer_update(row_writer *writer, const record_batch *rows, const uint32_t *stack_ids);

/* It stops early once `out` is past max_size. */
void put_row(row_writer *writer, size_t row, size_t max_size, jfr_buffer *out);

/* Bytes that sort as the values do: numbers by size, others by their text. None for a null. */
void put_sort_key(const batch_column *values, size_t row, jfr_buffer *out);

#endif
