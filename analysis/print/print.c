#include "analysis/print/event_scan.h"
#include "analysis/reports.h"
#include "base/clamped.h"
#include "base/json.h"
#include "dataset/scheduler.h"

enum {
    ROWS_AT_ONCE = 512,
    EVENTS_PER_SLICE = 256,
    MAX_SLICE_BYTES = 1 << 20,
};

typedef struct {
    int64_t end_ns;
    size_t offset_bytes;
} event_place;

/* A chunk's text can be thousands of times its size, so it is made in slices of its events: on all
 * workers, and written in order. */
typedef struct {
    work_item link;
    const event_place *next, *end;
    jfr_buffer *text;
    uint64_t event_count; /* In the text. */
    bool cut_nesting, overflowed;
} event_slice;

typedef struct {
    const print_options *options;
    jfr_output *output;
    event_scan events;
    filter_names declared;
    JFR_VEC(event_place) places; /* The chunk's selected events. */
    size_t sliced_count;
    unsigned jobs;
    printer *printers; /* By worker. */
    jfr_buffer *texts; /* Used in turn: one for each slice that can exist at a time. */
    size_t text_count, next_text;
    jfr_status stop;
} print_run;

static const char JSON_START[] = "{\"recording\":{\"events\":[", JSON_END[] = "\n]}}\n";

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

static void put_json_event(printer *p, const jfr_event *event, bool in_array, jfr_buffer *out)
{
    jfr_buffer_put_text(out, in_array ? ",\n{\"type\":" : "{\"type\":");
    jfr_json_put_string(out, jfr_string_of(jfr_type_name(event->type)));
    jfr_buffer_put_text(out, ",\"values\":");
    put_json_value(p, event->value, out);
    jfr_buffer_put_text(out, in_array ? "}" : "}\n");
}

static work_item *cut_slice(void *context, size_t queue)
{
    (void)queue;
    print_run *run = context;
    size_t count = JFR_MIN(run->places.count - run->sliced_count, EVENTS_PER_SLICE);
    event_slice *slice = count ? calloc(1, sizeof *slice) : NULL;
    if (!slice)
        return NULL;
    slice->next = run->places.items + run->sliced_count;
    slice->end = slice->next + count;
    slice->text = &run->texts[run->next_text++ % run->text_count];
    run->sliced_count += count;
    return &slice->link;
}

/* Fills the slice's text afresh, up to its limit. */
static void format_slice(void *context, work_item *item, unsigned worker, bool is_alone)
{
    (void)is_alone;
    const print_run *run = context;
    event_slice *slice = (event_slice *)item;
    printer *p = &run->printers[worker];
    jfr_buffer text = *slice->text; /* A copy, as the texts share cache lines. */
    text.size = slice->event_count = 0;
    p->chunk_allowance = UINT64_MAX; /* write_slice() keeps count. */
    p->cut_nesting = p->overflowed = false;
    for (; slice->next < slice->end && text.size < MAX_SLICE_BYTES; slice->next++) {
        jfr_event event;
        if (!jfr_chunk_event_at(p->chunk, slice->next->offset_bytes, &event))
            continue;
        printer_begin_event(p, &text);
        if (run->options->format == PRINT_TEXT)
            put_text_event(p, &event, &text);
        else
            put_json_event(p, &event, run->options->format == PRINT_JSON, &text);
        if (!printer_end_event(p, &text))
            break;
        slice->event_count++;
    }
    *slice->text = text;
    slice->cut_nesting = p->cut_nesting;
    slice->overflowed = p->overflowed;
}

static bool write_slice(void *context, work_item *item, unsigned worker)
{
    print_run *run = context;
    event_slice *slice = (event_slice *)item;
    printer *whole = &run->events.printer;
    for (const jfr_buffer *text = slice->text;; format_slice(run, item, worker, false)) {
        size_t comma = run->options->format == PRINT_JSON && !run->events.selected;
        if (comma && text->size)
            jfr_output_write(run->output, JSON_START, strlen(JSON_START));
        if (text->failed)
            run->stop = JFR_NOMEM;
        else if (text->size &&
                 !jfr_output_write(run->output, text->data + comma, text->size - comma))
            run->stop = JFR_END;
        run->events.selected += slice->event_count;
        whole->cut_nesting |= slice->cut_nesting;
        whole->overflowed = slice->overflowed || text->size > whole->chunk_allowance;
        whole->chunk_allowance -= text->size;
        if (run->stop != JFR_OK || whole->overflowed || slice->next == slice->end)
            return run->stop == JFR_OK && !whole->overflowed;
    }
}

static void release_slice(void *context, work_item *item)
{
    (void)context;
    free(item);
}

static jfr_status print_chunk(void *context, const jfr_dataset_chunk *chunk, jfr_error *err)
{
    print_run *run = context;
    const event_filter *filter = &run->options->filter;
    if ((filter->events || filter->categories) &&
        !filter_names_add(&run->declared, jfr_chunk_schema(chunk->chunk)))
        return jfr_fail_nomem(err);
    JFR_TRY(find_events(run, chunk, err));
    jfr_vec_sort(&run->places, by_end_time);
    unsigned jobs = (unsigned)JFR_MIN(run->jobs, run->places.count / EVENTS_PER_SLICE + 1);
    for (unsigned worker = 0; worker < jobs; worker++)
        printer_begin_chunk(&run->printers[worker], chunk->chunk);
    run->sliced_count = 0;
    work_steps steps = {cut_slice, format_slice, write_slice, release_slice, run};
    bool has_memory = run_in_order(&steps, 1, jobs) && run->stop != JFR_NOMEM;
    bool has_stopped = run->stop != JFR_OK || run->events.printer.overflowed;
    return has_memory && (has_stopped || run->sliced_count == run->places.count)
               ? run->stop
               : jfr_fail_nomem(err);
}

static jfr_status print_all(print_run *run, jfr_dataset *dataset, jfr_error *err)
{
    const print_options *options = run->options;
    for (unsigned worker = 0; worker < run->jobs; worker++)
        run->printers[worker] =
            (printer){.stack_depth = options->stack_depth, .exact = options->exact};
    run->events = (event_scan){.write_chunk = print_chunk, .context = run};
    JFR_TRY(event_scan_run(&run->events, dataset, err));
    if (options->format == PRINT_JSON) {
        if (!run->events.selected)
            jfr_output_write(run->output, JSON_START, strlen(JSON_START));
        jfr_output_write(run->output, JSON_END, strlen(JSON_END));
    }
    if (options->filter.events)
        filter_note_unmatched(&dataset->listener, options->filter.events, &run->declared.events,
                              "event type");
    if (options->filter.categories)
        filter_note_unmatched(&dataset->listener, options->filter.categories,
                              &run->declared.categories, "category");
    return JFR_OK;
}

jfr_status write_events(jfr_dataset *dataset, const print_options *options, jfr_output *output,
                        jfr_error *err)
{
    print_run run = {.options = options, .output = output, .jobs = dataset->jobs};
    run.text_count = 2 * (size_t)run.jobs + 1;
    run.printers = calloc(run.jobs, sizeof *run.printers);
    run.texts = calloc(run.text_count, sizeof *run.texts);
    jfr_status status =
        run.printers && run.texts ? print_all(&run, dataset, err) : jfr_fail_nomem(err);
    for (unsigned worker = 0; run.printers && worker < run.jobs; worker++)
        printer_free(&run.printers[worker]);
    for (size_t at = 0; run.texts && at < run.text_count; at++)
        jfr_buffer_free(&run.texts[at]);
    free(run.printers);
    free(run.texts);
    filter_names_free(&run.declared);
    jfr_vec_free(&run.places);
    return status;
}
