#include "analysis/print/event_scan.h"
#include "analysis/reports.h"
#include "base/clamped.h"
#include "base/json.h"

enum {
    ROWS_AT_ONCE = 512,
    EVENTS_PER_SLICE = 256,
};

typedef struct {
    int64_t end_ns;
    size_t offset_bytes;
} event_place;

/* A chunk's selected events, in the order in which they are printed. */
typedef JFR_VEC(event_place) event_order;

typedef struct {
    jfr_buffer text;
    size_t first, end; /* Its slice of the order. */
    printer printer;
} print_worker;

typedef struct {
    const print_options *options;
    jfr_output *output;
    event_scan events;
    filter_names declared;
    print_worker *workers;
    const event_order *order;
    size_t claimed;
    bool is_output_lost;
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

/* A merge sort keeps ties in file order, and profits from each thread's events being in order. */
static void merge_runs(const event_place *from, event_place *to, size_t middle, size_t end)
{
    size_t left = 0, right = middle;
    while (left < middle && right < end)
        *to++ = from[from[right].end_ns < from[left].end_ns ? right++ : left++];
    memcpy(to, from + left, (middle - left) * sizeof *to);
    memcpy(to + middle - left, from + right, (end - right) * sizeof *to);
}

static size_t run_end(const event_order *order, size_t start)
{
    size_t end = JFR_MIN(start + 1, order->count);
    while (end < order->count && order->items[end - 1].end_ns <= order->items[end].end_ns)
        end++;
    return end;
}

static bool sort_by_end_time(event_order *order)
{
    event_order other = {0};
    while (run_end(order, 0) < order->count) {
        if (!jfr_vec_reserve(&other, order->count))
            return false;
        for (size_t start = 0, end; start < order->count; start = end) {
            size_t middle = run_end(order, start);
            end = run_end(order, middle);
            merge_runs(order->items + start, other.items + start, middle - start, end - start);
        }
        other.count = order->count;
        event_order merged = other;
        other = *order;
        *order = merged;
    }
    jfr_vec_free(&other);
    return true;
}

static jfr_status order_events(void *context, const jfr_dataset_chunk *chunk, void **prepared,
                               jfr_error *err)
{
    const print_run *run = context;
    const jfr_dataset *dataset = run->events.dataset;
    event_order *order = *prepared = calloc(1, sizeof *order);
    if (!order)
        return jfr_fail_nomem(err);
    jfr_query *query = NULL;
    jfr_status status =
        select_types(&run->options->filter, jfr_chunk_schema(chunk->chunk), &query, err);
    const printer clock = {.chunk = chunk->chunk};
    jfr_events events = chunk->events;
    jfr_row rows[ROWS_AT_ONCE];
    for (size_t count;
         status == JFR_OK && (count = jfr_events_next_rows(&events, query, rows, ROWS_AT_ONCE));) {
        for (const jfr_row *row = rows; row < rows + count; row++) {
            int64_t end = printer_epoch_ns(&clock, add_clamped(row->columns[0], row->columns[1]));
            if (row_is_in_range(dataset, chunk->chunk, row) &&
                !jfr_vec_push(order, (event_place){end, row->offset_bytes}))
                status = jfr_fail_nomem(err);
        }
    }
    jfr_query_free(query);
    return status == JFR_OK && !sort_by_end_time(order) ? jfr_fail_nomem(err) : status;
}

static void free_order(void *order)
{
    jfr_vec_free((event_order *)order);
    free(order);
}

static void put_event(print_format format, printer *p, const jfr_event *event, jfr_buffer *out)
{
    if (format == PRINT_TEXT) {
        put_text_event(p, event, out);
        return;
    }
    jfr_buffer_put_text(out, format == PRINT_JSON ? ",\n{\"type\":" : "{\"type\":");
    jfr_json_put_string(out, jfr_string_of(jfr_type_name(event->type)));
    jfr_buffer_put_text(out, ",\"values\":");
    put_json_value(p, event->value, out);
    jfr_buffer_put_text(out, format == PRINT_JSON ? "}" : "}\n");
}

static jfr_status claim_events(void *context, unsigned worker, jfr_error *err)
{
    (void)err;
    print_run *run = context;
    print_worker *self = &run->workers[worker];
    self->first = run->claimed;
    self->end = run->claimed = JFR_MIN(run->claimed + EVENTS_PER_SLICE, run->order->count);
    return self->first < self->end ? JFR_OK : JFR_END;
}

/* JFR_END if the rest of the chunk is not to be written. */
static jfr_status write_text(print_run *run, print_worker *self, slice *turn, size_t event_count,
                             jfr_error *err)
{
    jfr_string text = jfr_buffer_string(&self->text);
    self->text.size = 0;
    if (self->text.failed)
        return jfr_fail_nomem(err);
    if (!slice_wait_turn(turn, &self->printer))
        return JFR_END;
    if (event_count > 0) {
        bool is_first_of_list = run->options->format == PRINT_JSON && run->events.selected == 0;
        if (is_first_of_list) {
            jfr_output_write(run->output, JSON_START, strlen(JSON_START));
            text = (jfr_string){text.data + 1, text.size - 1}; /* Without its comma. */
        }
        run->is_output_lost = !jfr_output_write(run->output, text.data, text.size);
        run->events.selected += event_count;
    }
    return run->is_output_lost || self->printer.overflowed ? JFR_END : JFR_OK;
}

static jfr_status format_events(void *context, unsigned worker, slice *turn, jfr_error *err)
{
    print_run *run = context;
    print_worker *self = &run->workers[worker];
    size_t count = 0;
    for (size_t at = self->first; at < self->end; at++) {
        jfr_event event;
        if (!jfr_chunk_event_at(self->printer.chunk, run->order->items[at].offset_bytes, &event))
            continue;
        printer_begin_event(&self->printer, &self->text);
        put_event(run->options->format, &self->printer, &event, &self->text);
        if (!printer_end_event(&self->printer, &self->text))
            break;
        count++;
        if (self->text.size > SLICE_TEXT_BYTES) {
            JFR_TRY(write_text(run, self, turn, count, err));
            count = 0;
        }
    }
    return write_text(run, self, turn, count, err);
}

static jfr_status print_chunk(void *context, const jfr_dataset_chunk *chunk, void *order,
                              jfr_error *err)
{
    print_run *run = context;
    const event_filter *filter = &run->options->filter;
    if ((filter->events || filter->categories) &&
        !filter_names_add(&run->declared, jfr_chunk_schema(chunk->chunk)))
        return jfr_fail_nomem(err);
    run->order = order;
    run->claimed = 0;
    unsigned workers =
        run->order->count > EVENTS_PER_SLICE ? slice_workers(&run->events, chunk->chunk) : 1;
    for (print_worker *each = run->workers; each < run->workers + workers; each++) {
        each->printer.stack_depth = run->options->stack_depth;
        each->printer.exact = run->options->exact;
        printer_begin_chunk(&each->printer, chunk->chunk);
    }
    JFR_TRY(run_slices(&run->events, workers, &(slice_steps){claim_events, format_events}, err));
    return run->is_output_lost ? JFR_END : JFR_OK;
}

jfr_status write_events(jfr_dataset *dataset, const print_options *options, jfr_output *output,
                        jfr_error *err)
{
    print_run run = {options,
                     output,
                     {order_events, free_order, print_chunk, .context = &run},
                     .workers = calloc(dataset->jobs, sizeof *run.workers)};
    if (!run.workers)
        return jfr_fail_nomem(err);
    jfr_status status = event_scan_run(&run.events, dataset, err);
    if (status == JFR_OK && options->filter.events)
        filter_note_unmatched(&dataset->listener, options->filter.events, &run.declared.events,
                              "event type");
    if (status == JFR_OK && options->filter.categories)
        filter_note_unmatched(&dataset->listener, options->filter.categories,
                              &run.declared.categories, "category");
    filter_names_free(&run.declared);
    if (status == JFR_OK && options->format == PRINT_JSON) {
        if (run.events.selected == 0)
            jfr_output_write(output, JSON_START, strlen(JSON_START));
        jfr_output_write(output, JSON_END, strlen(JSON_END));
    }
    for (print_worker *each = run.workers; each < run.workers + dataset->jobs; each++) {
        printer_free(&each->printer);
        jfr_buffer_free(&each->text);
    }
    free(run.workers);
    return status;
}
