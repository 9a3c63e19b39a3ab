/* The table `samples`: the profile model's sums, of every kind. */
#ifndef JFRKIT_ANALYSIS_SQL_SAMPLES_H
#define JFRKIT_ANALYSIS_SQL_SAMPLES_H

#include "analysis/sql/query_words.h"
#include "analysis/sql/stacks.h"

typedef struct {
    sql_table table;
    stack_store *stacks;
    size_t first_rows[KIND_COUNT + 1];
    size_t latest_kind;
} samples_table;

/* The KEY_ fields that the query's words ask for. */
unsigned samples_key_fields(const query_words *query);

/* From stacks->of_samples. */
void samples_table_init(samples_table *samples, stack_store *stacks);

#endif
