#include "analysis/print/event_scan.h"
#include "analysis/reports.h"
#include "base/clamped.h"
#include "base/json.h"

enum {
    ROWS_AT_ONCE = 512
};

typedef struct {
    int64_t end_ns;
    size_t offset_bytes;
} event_place;

typedef struct {
    const print_options *options;
    jfr_output *output;
    jfr_buffer text;
    event_scan events;
    JFR_VEC(event_place) places; /* The chunk's selected events. */
} print_run;

static const char JSON_START[] = "{\"recording\":{\"events\":[";

static jfr_status select_types(const event_filter *filter, const jfr_schema *schema,
                               jfr_query **query, jfr_error *err)
{
    JFR_TRY(jfr_query_new(query, schema, err));
    for (size_t at = 0; at < jfr_schema_type_count(schema); at++) {
        const jfr_type *type = jfr_schema_type(schema, at);
        const jfr_field *times[] = {jfr_type_field(type, 0), jfr_type_find_field(type, "duration")};
        if (event_filter_selects(filter, type))
            JFR_TRY(jfr_query_select(*query, type, 0, times, JFR_COUNT_OF(times), err));
    }
    return JFR_OK;
}

static jfr_status find_events(print_run *run, const jfr_dataset_chunk *chunk, jfr_error *err)
{
    jfr_query *query = NULL;
    jfr_status status =
        select_types(&run->options->filter, jfr_chunk_schema(chunk->chunk), &query, err);
    jfr_events events = chunk->events;
    jfr_row rows[ROWS_AT_ONCE];
    run->places.count = 0;
    for (size_t count;
         status == JFR_OK && (count = jfr_events_next_rows(&events, query, rows, ROWS_AT_ONCE));) {
        for (const jfr_row *row = rows; row < rows + count; row++) {
            int64_t ticks = add_clamped(row->columns[0], row->columns[1]);
            int64_t end = printer_epoch_ns(&run->events.printer, ticks);
            if (event_scan_includes(&run->events, row) &&
                !jfr_vec_push(&run->places, (event_place){end, row->offset_bytes}))
                status = jfr_fail_nomem(err);
        }
    }
    jfr_query_free(query);
    return status;
}

static int by_end_time(const void *left, const void *right)
{
    const event_place *a = left, *b = right;
    if (a->end_ns != b->end_ns)
        return a->end_ns < b->end_ns ? -1 : 1;
    return (a->offset_bytes > b->offset_bytes) - (a->offset_bytes < b->offset_bytes);
}

static void put_json_event(print_run *run, const jfr_event *event)
{
    bool in_array = run->options->format == PRINT_JSON;
    jfr_buffer *out = &run->text;
    if (in_array)
        jfr_buffer_put_text(out, run->events.selected ? ",\n" : "\n");
    jfr_buffer_put_text(out, "{\"type\":");
    jfr_json_put_string(out, jfr_string_of(jfr_type_name(event->type)));
    jfr_buffer_put_text(out, ",\"values\":");
    put_json_value(&run->events.printer, event->value, out);
    jfr_buffer_put_text(out, in_array ? "}" : "}\n");
}

static jfr_status print_chunk(void *context, const jfr_dataset_chunk *chunk, jfr_error *err)
{
    print_run *run = context;
    printer *p = &run->events.printer;
    JFR_TRY(find_events(run, chunk, err));
    jfr_vec_sort(&run->places, by_end_time);
    JFR_VEC_FOR_EACH (place, &run->places) {
        jfr_event event;
        if (!jfr_chunk_event_at(chunk->chunk, place->offset_bytes, &event))
            continue;
        printer_begin_event(p, &run->text);
        if (run->options->format == PRINT_TEXT)
            put_text_event(p, &event, &run->text);
        else
            put_json_event(run, &event);
        if (!printer_end_event(p, &run->text))
            break;
        run->events.selected++;
        if (!jfr_output_drain_if_full(run->output, &run->text))
            return JFR_END;
    }
    if (run->text.failed)
        return jfr_fail_nomem(err);
    /* The next chunk of a pipe may be long in coming. */
    return jfr_output_drain(run->output, &run->text) ? JFR_OK : JFR_END;
}

jfr_status write_events(jfr_dataset *dataset, const print_options *options, jfr_output *output,
                        jfr_error *err)
{
    print_run run = {.options = options, .output = output};
    run.events = (event_scan){
        .write_chunk = print_chunk,
        .context = &run,
        .printer = {.stack_depth = options->stack_depth, .exact = options->exact},
    };
    if (options->format == PRINT_JSON)
        jfr_buffer_put_text(&run.text, JSON_START);
    jfr_status status = event_scan_run(&run.events, dataset, err);
    if (options->format == PRINT_JSON)
        jfr_buffer_put_text(&run.text, "\n]}}\n");
    if (status == JFR_OK)
        jfr_output_drain(output, &run.text);
    jfr_buffer_free(&run.text);
    jfr_vec_free(&run.places);
    return status;
}
