/* Where each column of one event type comes from, worked out once for a decoder to follow. */
#ifndef JFRKIT_ANALYSIS_TABLE_TYPE_PLAN_H
#define JFRKIT_ANALYSIS_TABLE_TYPE_PLAN_H

#include "analysis/table/values.h"

typedef struct {
    column_form form;
    bool is_summed;
    field_path path;
    integer_rule integers;
    jfr_idmap indexes_by_hash; /* Of the dictionary's texts. */
} planned_column;

typedef enum {
    RUN_FIXED,    /* The same in every row: the file, or a field that the type lacks. */
    RUN_INTEGER,  /* In the jfr_row. */
    RUN_CONSTANT, /* All its cells follow from one id. */
    RUN_INLINE,
} run_kind;

/* Neighbouring columns that come from one field of the event. */
typedef struct {
    run_kind kind;
    const jfr_field *field;
    size_t slot; /* Its column in the jfr_row, or JFR_NOT_FOUND. */
    size_t first, count;
    jfr_idmap known_ids; /* Where each constant's cells are. */
    JFR_VEC(batch_cell) known_cells;
} column_run;

typedef struct {
    bool checks_range, is_bound;
    uint8_t fetched_fields; /* A bit for each field that a jfr_row could hold, set if it does. */
    bool fills_by_column;
    record_batch *rows; /* NULL if the events are left out. */
    planned_column *columns;
    column_run *runs;
    size_t run_count;
    batch_cell *cells; /* Of the event at hand. */
    bool is_grouped;
    jfr_interner groups; /* Their numbers are those of their rows. */
    batch_cell *group_key;
} type_plan;

/* The bits of `fetched_fields` that these columns need. */
uint8_t row_fields_of_columns(const jfr_type *type, const column_set *columns);

/* Lists the fields that are in the jfr_row, and gives their number. */
size_t type_plan_fields(const type_plan *plan, const jfr_type *type,
                        const jfr_field *fields[JFR_ROW_COLUMNS]);

/* Sets the types of the batch's columns, and borrows it. False when memory runs out. */
bool type_plan_bind(type_plan *plan, const jfr_type *type, const column_set *columns,
                    record_batch *rows);

/* Frees all but the choice of events and fields, so that it can be bound again. */
void type_plan_unbind(type_plan *plan);

#endif
