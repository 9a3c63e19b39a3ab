/* Decodes the events of one chunk into batches: one pass for any number of types, and only the
 * columns that are asked for. A decoder belongs to one thread at a time. */
#ifndef JFRKIT_ANALYSIS_TABLE_DECODER_H
#define JFRKIT_ANALYSIS_TABLE_DECODER_H

#include "analysis/table/type_plan.h"
#include "analysis/table/values.h"
#include "dataset/dataset.h"

/* A batch of one type's events. With a column of FORM_COUNT, events that agree in all other columns
 * share a row, in which the columns that are `is_summed` hold their sums. */
typedef struct {
    uint32_t tag;
    const column_set *columns; /* NULL leaves the events out. Only used while binding. */
} batch_request;

/* Called at a selected type's first event in the time range. */
typedef jfr_status batch_binder(void *context, const jfr_type *type, batch_request *request,
                                jfr_error *err);

typedef struct {
    batch_set batches; /* In the order of their first events. */
    printer printer;   /* Holds what the limits on values have cost; see printer_end_chunk(). */
    uint64_t dictionary_version; /* Changes when the dictionaries begin anew. */

    const jfr_dataset *dataset;
    jfr_events events;
    jfr_query *query;
    type_plan *plans; /* By the types' indexes. */
    size_t plan_count;
    batch_binder *bind;
    void *bind_context;
    value_reader values;
    size_t added_bytes;
} batch_decoder;

/* Free the decoder either way. It must not move, and borrows the chunk until it is freed. */
jfr_status decoder_init(batch_decoder *decoder, const jfr_dataset *dataset,
                        const jfr_dataset_chunk *chunk, batch_binder *bind, void *bind_context,
                        jfr_error *err);

/* Before the first read. ignores_range also takes the events outside the dataset's range. */
jfr_status decoder_select(batch_decoder *decoder, const jfr_type *type, bool ignores_range,
                          jfr_error *err);

/* The same for a type that will be bound to these columns. Fetching then reads fewer fields, so the
 * rows suit no other decoder. */
jfr_status decoder_select_columns(batch_decoder *decoder, const jfr_type *type,
                                  const column_set *columns, jfr_error *err);

/* Adds the next few thousand events to the batches, or fewer if they are large. JFR_END says that
 * those were the last. */
jfr_status decoder_read(batch_decoder *decoder, jfr_error *err);

/* The two steps of a read, for decoders with the same selection that share a chunk's events. Adding
 * may stop early, and sets *count to the number of rows that it took. */
size_t decoder_fetch(const batch_decoder *decoder, jfr_events *events, jfr_row *rows,
                     size_t capacity);
jfr_status decoder_add(batch_decoder *decoder, const jfr_row *rows, size_t *count, jfr_error *err);

/* For reading a chunk in bounded memory: drops the rows, and dictionaries that have grown large. */
void decoder_drop_rows(batch_decoder *decoder);

/* The batches become the caller's, and no longer depend on the chunk. Reading may go on. */
batch_set decoder_take(batch_decoder *decoder);

void decoder_free(batch_decoder *decoder);

#endif
