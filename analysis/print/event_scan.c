#include "analysis/print/event_scan.h"

/* Output is written by one thread, so the others index the coming chunks' constants for it. */
static jfr_status index_constants(void *context, const scan_chunk *chunk, unsigned worker,
                                  void **result, jfr_error *err)
{
    (void)context, (void)worker, (void)result, (void)err;
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    jfr_chunk_pool(chunk->chunk, jfr_schema_find_type(schema, "java.lang.Thread"));
    return JFR_OK;
}

static jfr_status write_chunk(void *context, const scan_chunk *chunk, void *result, jfr_error *err)
{
    (void)result;
    event_scan *events = context;
    printer_begin_chunk(&events->printer, chunk->chunk);
    jfr_status status = events->write_chunk(events->context, chunk, err);
    printer_end_chunk(&events->printer, events->messages);
    if (events->selected == 0)
        type_counts_add_events(&events->passed_over, chunk);
    return status;
}

jfr_status event_scan_run(event_scan *events, const scan_options *walk, const time_range *range,
                          jfr_error *err)
{
    time_window window = {0};
    stream_table streams = {0};
    jfr_status status = time_window_open(&window, range, walk, err);
    if (status == JFR_OK) {
        events->from_ns = window.from_ns;
        events->to_ns = window.to_ns;
        events->messages = &walk->messages;
        scan_visitor visitor = {.work = index_constants, .merge = write_chunk, .context = events};
        status = scan_run(&window.walk, &visitor, 1, &streams, err);
    }
    if (status == JFR_OK && events->selected == 0)
        say_nothing_selected(&events->passed_over, &walk->messages);
    streams_free(&streams);
    time_window_close(&window);
    type_counts_free(&events->passed_over);
    printer_free(&events->printer);
    return status;
}
