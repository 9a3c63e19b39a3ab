#include "analysis/print/event_scan.h"
#include "analysis/table/decoder.h"
#include "analysis/table/rows.h"
#include "analysis/table/sorter.h"
#include "analysis/table/stack_table.h"
#include "analysis/table/tables.h"

enum {
    EVENTS_PER_SLICE = 2048,
    DEFAULT_SORT_MEMORY_BYTES = 32 << 20,
};

/* Where the events of one of the chunk's types go. */
typedef struct {
    bool is_found;
    table *target; /* NULL if they are left out. */
} type_target;

typedef struct {
    batch_decoder decoder;
    batch_decoder keys;            /* Of the column to sort by, alone. */
    JFR_VEC(row_writer *) writers; /* In the order of the decoder's batches. */
    uint64_t dictionary_version;
    jfr_buffer text, key;
    bool fetches_keys; /* The events are rows of `keys`, and not yet of `decoder`. */
    size_t event_count;
    jfr_row events[EVENTS_PER_SLICE];
} table_worker;

typedef struct {
    event_scan events;
    table_set tables;
    row_sorter sorter;
    stack_table stacks; /* With a folder. */
    table_worker *workers;
    bool is_done;             /* No more rows are wanted, or an output has failed. */
    const jfr_type *declared; /* The first type that the filter selects; its schema is retained. */
    const jfr_schema *declaring_schema;

    const jfr_chunk *chunk;
    jfr_events unclaimed;
    type_target *targets;
} table_run;

static jfr_status select_keys(const table_run *run, table_worker *self, jfr_error *err)
{
    const jfr_schema *schema = jfr_chunk_schema(run->chunk);
    for (size_t at = 0; at < jfr_schema_type_count(schema); at++) {
        const jfr_type *type = jfr_schema_type(schema, at);
        if (event_filter_selects(&run->tables.options->filter, type))
            JFR_TRY(
                decoder_select_columns(&self->keys, type, &run->tables.list.items[0]->key, err));
    }
    self->fetches_keys = true;
    return JFR_OK;
}

/* Tables begin here, where the events still come in order. */
static jfr_status claim_events(void *context, unsigned worker, jfr_error *err)
{
    table_run *run = context;
    table_worker *self = &run->workers[worker];
    if (run->sorter.has_enough && !self->fetches_keys)
        JFR_TRY(select_keys(run, self, err));
    self->event_count = decoder_fetch(self->fetches_keys ? &self->keys : &self->decoder,
                                      &run->unclaimed, self->events, EVENTS_PER_SLICE);
    for (const jfr_row *row = self->events; row < self->events + self->event_count; row++) {
        type_target *found = &run->targets[row->tag];
        if (found->is_found || !row_is_in_range(run->events.dataset, run->chunk, row))
            continue;
        const jfr_type *type = jfr_schema_type(jfr_chunk_schema(run->chunk), row->tag);
        JFR_TRY(tables_find(&run->tables, type, jfr_chunk_get_info(run->chunk)->file,
                            &found->target, err));
        found->is_found = true;
    }
    return self->event_count ? JFR_OK : JFR_END;
}

static jfr_status bind_columns(void *context, const jfr_type *type, batch_request *request,
                               jfr_error *err)
{
    (void)err;
    const table *target = ((const table_run *)context)->targets[jfr_type_index(type)].target;
    *request = (batch_request){(uint32_t)jfr_type_index(type), target ? &target->columns : NULL};
    return JFR_OK;
}

static jfr_status bind_key(void *context, const jfr_type *type, batch_request *request,
                           jfr_error *err)
{
    (void)err;
    const table *target = ((const table_run *)context)->targets[jfr_type_index(type)].target;
    request->columns = target ? &target->key : NULL;
    return JFR_OK;
}

static jfr_status stop(table_run *run)
{
    run->is_done = true;
    return JFR_END;
}

/* JFR_END if the rest of the chunk is not to be written. */
static jfr_status write_text(table_run *run, table_worker *self, slice *turn, table *target,
                             size_t row_count, jfr_error *err)
{
    jfr_string text = jfr_buffer_string(&self->text);
    self->text.size = 0;
    if (self->text.failed)
        return jfr_fail_nomem(err);
    if (!slice_wait_turn(turn, &self->decoder.printer))
        return JFR_END;
    run->events.selected += row_count;
    /* Each of many tables gets a few rows of a slice, and those are gathered. */
    if (run->tables.folder) {
        jfr_buffer_put_string(&target->text, text);
        return jfr_output_drain_if_full(target->output, &target->text) ? JFR_OK : stop(run);
    }
    bool is_written = jfr_output_drain(target->output, &target->text) &&
                      jfr_output_write(target->output, text.data, text.size);
    return is_written && run->events.selected < run->sorter.limit ? JFR_OK : stop(run);
}

static bool add_row_text(table_worker *self, row_writer *writer, size_t row)
{
    printer_begin_event(&self->decoder.printer, &self->text);
    put_row(writer, row, self->decoder.printer.event_end, &self->text);
    return printer_end_event(&self->decoder.printer, &self->text);
}

static jfr_status write_rows(table_run *run, table_worker *self, slice *turn, row_writer *writer,
                             size_t row_count, table *target, jfr_error *err)
{
    /* With a limit there is one worker, so the count is this one's to read. */
    if (run->sorter.limit != UINT64_MAX)
        row_count = JFR_MIN(row_count, run->sorter.limit - run->events.selected);
    size_t row = 0, written = 0;
    while (row < row_count && add_row_text(self, writer, row)) {
        if (++row < row_count && self->text.size > SLICE_TEXT_BYTES) {
            JFR_TRY(write_text(run, self, turn, target, row - written, err));
            written = row;
        }
    }
    return write_text(run, self, turn, target, row - written, err);
}

static jfr_status sort_rows(table_run *run, table_worker *self, row_writer *writer,
                            const record_batch *rows, jfr_error *err)
{
    printer *limits = &self->decoder.printer;
    for (size_t row = 0; row < rows->row_count; row++) {
        self->key.size = self->text.size = 0;
        put_sort_key(&rows->columns[rows->column_count - 1], row, &self->key);
        jfr_string key = jfr_buffer_string(&self->key);
        bool is_wanted = sorter_wants(&run->sorter, key);
        printer_begin_event(limits, &self->text);
        bool fits =
            printer_charge(limits, key.size) && (!is_wanted || add_row_text(self, writer, row));
        if (self->key.failed || self->text.failed)
            return jfr_fail_nomem(err);
        if (!fits)
            break;
        run->events.selected++;
        if (is_wanted)
            JFR_TRY(sorter_add(&run->sorter, key, jfr_buffer_string(&self->text), err));
    }
    return JFR_OK;
}

static void drop_writers(table_run *run, table_worker *self)
{
    JFR_VEC_FOR_EACH (each, &self->writers)
        row_writer_free(*each);
    self->writers.count = 0;
    self->dictionary_version = self->decoder.dictionary_version;
    if (run->tables.folder)
        run->stacks.ids.count = 0;
}

static jfr_status write_batches(table_run *run, table_worker *self, slice *turn, jfr_error *err)
{
    const batch_set *batches = &self->decoder.batches;
    printer *limits = &self->decoder.printer;
    if (self->dictionary_version != self->decoder.dictionary_version)
        drop_writers(run, self);
    if (run->tables.folder && !stack_table_add(&run->stacks, &batches->stacks, limits))
        return stop(run);
    for (size_t at = 0; at < batches->list.count && !limits->overflowed; at++) {
        const record_batch *rows = batches->list.items[at];
        table *target = run->targets[rows->tag].target;
        if (at == self->writers.count &&
            (!jfr_vec_reserve(&self->writers, at + 1) ||
             !(self->writers.items[self->writers.count++] =
                   row_writer_new(&run->tables.style, &target->columns, target->shown_count))))
            return jfr_fail_nomem(err);
        row_writer *writer = self->writers.items[at];
        if (!row_writer_update(writer, rows, run->stacks.ids.items))
            return jfr_fail_nomem(err);
        JFR_TRY(run->tables.options->sort && run->sorter.limit > 0
                    ? sort_rows(run, self, writer, rows, err)
                    : write_rows(run, self, turn, writer, rows->row_count, target, err));
    }
    return JFR_OK;
}

/* Keeps the events whose keys the sorter wants. */
static void filter_by_key(const row_sorter *sorter, table_worker *self, const batch_column *keys)
{
    /* A whole number that ranks no higher than a refused one needs no key. */
    bool is_whole = keys->type == COLUMN_INT64 || keys->type == COLUMN_UINT64 ||
                    keys->type == COLUMN_TIMESTAMP || keys->type == COLUMN_DURATION;
    uint64_t flipped_bits = (keys->type == COLUMN_UINT64 ? 0 : UINT64_C(1) << 63) ^
                            (sorter->ascending ? UINT64_MAX : 0);
    uint64_t lowest_open = 0;
    size_t kept = 0;
    for (size_t row = 0, count = self->event_count; row < count; row++) {
        bool has_rank = is_whole && !column_is_null(keys, row);
        uint64_t rank = has_rank ? (uint64_t)column_int64(keys, row) ^ flipped_bits : UINT64_MAX;
        if (rank < lowest_open)
            continue;
        self->key.size = 0;
        put_sort_key(keys, row, &self->key);
        if (sorter_wants(sorter, jfr_buffer_string(&self->key)))
            self->events[kept++] = self->events[row];
        else if (rank < UINT64_MAX)
            lowest_open = rank + 1;
    }
    self->event_count = kept;
}

/* Once a sort has enough rows for its limit, nearly all others can be dropped by their key. */
static jfr_status drop_unwanted(table_run *run, table_worker *self, jfr_error *err)
{
    size_t count = self->event_count;
    decoder_drop_rows(&self->keys);
    JFR_TRY(decoder_add(&self->keys, self->events, &count, err));
    const batch_set *batches = &self->keys.batches;
    /* Otherwise the rows do not line up with the events. */
    if (batches->list.count == 1 && batches->list.items[0]->row_count == self->event_count)
        filter_by_key(&run->sorter, self, batches->list.items[0]->columns);
    count = 0;
    for (const jfr_row *row = self->events; row < self->events + self->event_count; row++) {
        jfr_events one =
            jfr_chunk_events_between(run->chunk, row->offset_bytes, row->offset_bytes + (size_t)1);
        count += decoder_fetch(&self->decoder, &one, self->events + count, 1);
    }
    self->event_count = count;
    return self->key.failed ? jfr_fail_nomem(err) : JFR_OK;
}

static jfr_status format_events(void *context, unsigned worker, slice *turn, jfr_error *err)
{
    table_run *run = context;
    table_worker *self = &run->workers[worker];
    printer *limits = &self->decoder.printer;
    if (self->fetches_keys)
        JFR_TRY(drop_unwanted(run, self, err));
    for (size_t done = 0; done < self->event_count && !limits->overflowed;) {
        size_t count = self->event_count - done;
        decoder_drop_rows(&self->decoder);
        JFR_TRY(decoder_add(&self->decoder, self->events + done, &count, err));
        done += count;
        /* The rows before an event that was too large are still written. */
        bool was_cut = limits->overflowed;
        limits->overflowed = false;
        JFR_TRY(write_batches(run, self, turn, err));
        limits->overflowed |= was_cut;
    }
    return slice_wait_turn(turn, limits) && !limits->overflowed ? JFR_OK : JFR_END;
}

static jfr_status begin_worker(table_run *run, table_worker *self, const jfr_dataset_chunk *chunk,
                               jfr_error *err)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    JFR_TRY(decoder_init(&self->decoder, run->events.dataset, chunk, bind_columns, run, err));
    JFR_TRY(decoder_init(&self->keys, run->events.dataset, chunk, bind_key, run, err));
    drop_writers(run, self);
    self->fetches_keys = false;
    for (size_t at = 0; at < jfr_schema_type_count(schema); at++) {
        const jfr_type *type = jfr_schema_type(schema, at);
        if (!event_filter_selects(&run->tables.options->filter, type))
            continue;
        JFR_TRY(decoder_select(&self->decoder, type, false, err));
        if (!run->declared) {
            run->declared = type;
            run->declaring_schema = jfr_schema_retain(schema);
        }
    }
    return JFR_OK;
}

static bool drain_tables(table_run *run)
{
    bool written = !run->tables.folder || jfr_output_drain(run->stacks.output, &run->stacks.rows);
    JFR_VEC_FOR_EACH (each, &run->tables.list)
        written &= jfr_output_drain((*each)->output, &(*each)->text);
    return written;
}

static jfr_status write_chunk(void *context, const jfr_dataset_chunk *chunk, void *prepared,
                              jfr_error *err)
{
    (void)prepared;
    table_run *run = context;
    const table_options *options = run->tables.options;
    /* Each of these makes a row depend on those before it. */
    bool is_serial = options->sort || options->has_limit || run->tables.folder;
    unsigned workers = is_serial ? 1 : slice_workers(&run->events, chunk->chunk);
    run->chunk = chunk->chunk;
    run->unclaimed = chunk->events;
    run->targets =
        calloc(jfr_schema_type_count(jfr_chunk_schema(chunk->chunk)) + 1, sizeof *run->targets);
    jfr_status status = run->targets ? JFR_OK : jfr_fail_nomem(err);
    for (unsigned at = 0; at < workers && status == JFR_OK; at++)
        status = begin_worker(run, &run->workers[at], chunk, err);
    if (status == JFR_OK)
        status =
            run_slices(&run->events, workers, &(slice_steps){claim_events, format_events}, err);
    for (unsigned at = 0; at < workers; at++) {
        decoder_free(&run->workers[at].decoder);
        decoder_free(&run->workers[at].keys);
    }
    free(run->targets);
    return status == JFR_OK && (!drain_tables(run) || run->is_done) ? JFR_END : status;
}

static jfr_status finish_tables(table_run *run, jfr_error *err)
{
    table *empty;
    if (!run->tables.folder && run->tables.list.count == 0 && run->declared)
        JFR_TRY(tables_find(&run->tables, run->declared, "the input", &empty, err));
    drain_tables(run);
    return run->tables.options->sort ? sorter_write(&run->sorter, run->tables.output, err) : JFR_OK;
}

static jfr_status run_tables(jfr_dataset *dataset, const table_options *options, jfr_output *output,
                             const table_folder *folder, jfr_error *err)
{
    table_run run = {
        .events = {.write_chunk = write_chunk, .context = &run},
        .tables = tables_make(options, &dataset->listener, output, folder),
        .sorter = sorter_make(options->ascending, options->has_limit ? options->limit : UINT64_MAX,
                              options->sort_memory_bytes ? options->sort_memory_bytes
                                                         : DEFAULT_SORT_MEMORY_BYTES),
        .workers = calloc(dataset->jobs, sizeof *run.workers),
    };
    if (!run.workers)
        return jfr_fail_nomem(err);
    jfr_output *stacks = NULL;
    jfr_status status = folder ? tables_open_file(&run.tables, "stacks", &stacks, err) : JFR_OK;
    stack_table_init(&run.stacks, &options->style, stacks);
    if (status == JFR_OK)
        status = event_scan_run(&run.events, dataset, err);
    if (status == JFR_OK)
        status = finish_tables(&run, err);
    for (table_worker *each = run.workers; each < run.workers + dataset->jobs; each++) {
        drop_writers(&run, each);
        jfr_vec_free(&each->writers);
        jfr_buffer_free(&each->text);
        jfr_buffer_free(&each->key);
    }
    free(run.workers);
    jfr_schema_release(run.declaring_schema);
    tables_free(&run.tables);
    stack_table_free(&run.stacks);
    sorter_free(&run.sorter);
    return status;
}

jfr_status write_table(jfr_dataset *dataset, const table_options *options, jfr_output *output,
                       jfr_error *err)
{
    return run_tables(dataset, options, output, NULL, err);
}

jfr_status write_all_tables(jfr_dataset *dataset, const table_options *options,
                            const table_folder *folder, jfr_error *err)
{
    return run_tables(dataset, options, NULL, folder, err);
}
