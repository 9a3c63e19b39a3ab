#include "analysis/print/event_scan.h"

/* Output is written by one thread, so the others index the coming chunks' constants for it. */
static jfr_status index_constants(void *context, const jfr_dataset_chunk *chunk, unsigned worker,
                                  void **result, jfr_error *err)
{
    (void)context, (void)worker, (void)result, (void)err;
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    jfr_chunk_pool(chunk->chunk, jfr_schema_find_type(schema, "java.lang.Thread"));
    return JFR_OK;
}

static jfr_status write_chunk(void *context, const jfr_dataset_chunk *chunk, void *result,
                              jfr_error *err)
{
    (void)result;
    event_scan *events = context;
    printer_begin_chunk(&events->printer, chunk->chunk);
    jfr_status status = events->write_chunk(events->context, chunk, err);
    printer_end_chunk(&events->printer, &events->dataset->listener);
    if (events->selected == 0)
        type_counts_add_events(&events->passed_over, chunk);
    return status;
}

jfr_status event_scan_run(event_scan *events, jfr_dataset *dataset, jfr_error *err)
{
    events->dataset = dataset;
    jfr_visitor visitor = {.work = index_constants, .merge = write_chunk, .context = events};
    jfr_status status = jfr_dataset_scan(dataset, &visitor, 1, err);
    if (status == JFR_OK && events->selected == 0)
        note_nothing_selected(&events->passed_over, &dataset->listener);
    type_counts_free(&events->passed_over);
    printer_free(&events->printer);
    return status;
}
