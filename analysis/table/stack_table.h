/* The table of stacks that `table --all` writes, where each distinct stack stands once. */
#ifndef JFRKIT_ANALYSIS_TABLE_STACK_TABLE_H
#define JFRKIT_ANALYSIS_TABLE_STACK_TABLE_H

#include "analysis/print/printer.h"
#include "analysis/table/batch.h"
#include "analysis/table/cells.h"
#include "base/output.h"

typedef struct {
    cell_style style;
    jfr_output *output;
    jfr_buffer rows, text;
    jfr_interner digests; /* A stack's id is its number here, plus 1. */
    uint64_t seeds[2];
    JFR_VEC(uint32_t) ids; /* By the indexes of the stack_array at hand. Empty it for another. */
} stack_table;

void stack_table_init(stack_table *table, const cell_style *style, jfr_output *output);

/* Gives ids to the stacks that have none yet, until their text passes the limits. False if the
 * output has failed. */
bool stack_table_add(stack_table *table, const stack_array *stacks, printer *limits);

void stack_table_free(stack_table *table);

#endif
