/* One value of an event as a cell of a batch: its type, its unit, and its text. */
#ifndef JFRKIT_ANALYSIS_TABLE_VALUES_H
#define JFRKIT_ANALYSIS_TABLE_VALUES_H

#include "analysis/print/printer.h"
#include "analysis/table/batch.h"
#include "analysis/table/columns.h"
#include "dataset/stacks.h"

/* Gives a column its type, from the last field of its path. Text becomes COLUMN_TEXT. */
void set_column_type(batch_column *target, column_form form, const jfr_field *field);

/* How the integers of one field become cells. */
typedef struct {
    enum {
        INTEGER_PLAIN,
        INTEGER_TIMESTAMP,
        INTEGER_TIMESPAN,
    } meaning;
    int64_t unit_ns;  /* 0 for ticks. */
    int64_t no_value; /* The JDK's way to write null, which would spoil a sum. */
    bool has_no_value;
} integer_rule;

integer_rule integer_rule_of(const jfr_field *field);
batch_cell time_cell(const jfr_chunk *chunk, const integer_rule *rule, int64_t number);

static inline batch_cell integer_cell(const jfr_chunk *chunk, const integer_rule *rule,
                                      int64_t number)
{
    if (JFR_UNLIKELY(rule->has_no_value && (number == rule->no_value || number == INT64_MIN)))
        return (batch_cell){0};
    return rule->meaning == INTEGER_PLAIN ? (batch_cell){number, true}
                                          : time_cell(chunk, rule, number);
}

/* Of a COLUMN_FLOAT or COLUMN_DOUBLE. */
batch_cell floating_cell(column_type type, jfr_value value);

/* Reads the values of the printer's chunk. Zeroed but for the printer. */
typedef struct {
    printer *printer;
    jfr_buffer text;
    stack_layout layout;
    stack_frames frames;
    jfr_idmap method_indexes, stack_indexes; /* By their place in the chunk. */
    bool failed;                             /* Memory ran out. */
} value_reader;

/* The part of a stack trace that the form asks for; any other value as it is. */
jfr_value value_in_form(column_form form, jfr_value value);

/* Of a value that is no number. Valid until the next call; no data for null. It may stop early,
 * past the printer's limit for one event. */
jfr_string value_text(value_reader *reader, stack_array *stacks, column_form form, bool is_json,
                      jfr_value value);

/* The trace's index, after adding it if it is new. */
int32_t value_stack(value_reader *reader, stack_array *stacks, jfr_value trace);

/* For another chunk, or once the stack_array is gone. */
void value_reader_reset(value_reader *reader);
void value_reader_free(value_reader *reader);

#endif
