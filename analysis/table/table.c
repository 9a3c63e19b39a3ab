#include "analysis/print/event_scan.h"
#include "analysis/table/rows.h"
#include "analysis/table/sorter.h"
#include "analysis/table/tables.h"

enum {
    ROWS_AT_ONCE = 256,
    DEFAULT_SORT_MEMORY_BYTES = 32 << 20,
};

/* How one of a chunk's types is written. */
typedef struct {
    bool is_bound;
    table *target; /* NULL if its events are left out. */
    row_plan *plan, *sort_plan;
} type_binding;

typedef struct {
    const table_options *options;
    event_scan events;
    table_set tables;
    row_writer rows;
    row_sorter sorter;
    jfr_buffer key, sorted_text;
    jfr_output *stacks;
    const jfr_type *declared; /* The first type that the filter selects; its schema is retained. */
    const jfr_schema *declaring_schema;
} table_run;

static jfr_status select_types(table_run *run, const jfr_schema *schema, jfr_query **query,
                               jfr_error *err)
{
    JFR_TRY(jfr_query_new(query, schema, err));
    for (size_t at = 0; at < jfr_schema_type_count(schema); at++) {
        const jfr_type *type = jfr_schema_type(schema, at);
        if (!event_filter_selects(&run->options->filter, type))
            continue;
        JFR_TRY(rows_select(*query, type, err));
        if (!run->declared) {
            run->declared = type;
            run->declaring_schema = jfr_schema_retain(schema);
        }
    }
    return JFR_OK;
}

static jfr_status bind_type(table_run *run, const jfr_chunk *chunk, size_t type_index,
                            type_binding *binding, jfr_error *err)
{
    const jfr_type *type = jfr_schema_type(jfr_chunk_schema(chunk), type_index);
    binding->is_bound = true;
    JFR_TRY(
        tables_find(&run->tables, type, jfr_chunk_get_info(chunk)->file, &binding->target, err));
    if (!binding->target)
        return JFR_OK;
    binding->plan = rows_plan(&run->rows, &binding->target->columns, type);
    binding->sort_plan = rows_plan(&run->rows, &binding->target->sort_column, type);
    return binding->plan && binding->sort_plan ? JFR_OK : jfr_fail_nomem(err);
}

static jfr_status sort_row(table_run *run, const type_binding *binding, const jfr_row *row,
                           jfr_error *err)
{
    printer *p = &run->events.printer;
    jfr_buffer *key = &run->key, *text = &run->sorted_text;
    key->size = text->size = 0;
    printer_begin_event(p, text);
    put_row_sort_key(&run->rows, binding->sort_plan, row, key);
    bool wanted = sorter_wants(&run->sorter, jfr_buffer_string(key));
    if (printer_charge(p, key->size) && wanted)
        put_row(&run->rows, binding->plan, row, text);
    if (key->failed || text->failed)
        return jfr_fail_nomem(err);
    if (!printer_end_event(p, text))
        return JFR_OK;
    run->events.selected++;
    return wanted ? sorter_add(&run->sorter, jfr_buffer_string(key), jfr_buffer_string(text), err)
                  : JFR_OK;
}

/* JFR_END if no more rows are wanted, or an output has failed. */
static jfr_status write_row(table_run *run, const type_binding *binding, const jfr_row *row)
{
    printer *p = &run->events.printer;
    table *target = binding->target;
    if (run->sorter.limit > 0) {
        printer_begin_event(p, &target->text);
        put_row(&run->rows, binding->plan, row, &target->text);
        if (!printer_end_event(p, &target->text) && !target->text.failed)
            return JFR_OK;
    }
    bool goes_on =
        ++run->events.selected < run->sorter.limit &&
        jfr_output_drain_if_full(target->output, &target->text) &&
        (!run->stacks || jfr_output_drain_if_full(run->stacks, &run->rows.cells.new_stacks));
    return goes_on ? JFR_OK : JFR_END;
}

static jfr_status write_rows(table_run *run, const jfr_dataset_chunk *chunk, const jfr_query *query,
                             type_binding *bindings, jfr_error *err)
{
    bool sorts = run->options->sort && run->sorter.limit > 0;
    jfr_events events = chunk->events;
    jfr_row rows[ROWS_AT_ONCE];
    for (size_t count; (count = jfr_events_next_rows(&events, query, rows, ROWS_AT_ONCE));) {
        for (const jfr_row *row = rows; row < rows + count; row++) {
            if (!event_scan_includes(&run->events, row))
                continue;
            type_binding *binding = &bindings[row->tag];
            if (!binding->is_bound)
                JFR_TRY(bind_type(run, chunk->chunk, row->tag, binding, err));
            if (binding->target)
                JFR_TRY(sorts ? sort_row(run, binding, row, err) : write_row(run, binding, row));
            if (run->events.printer.overflowed)
                return JFR_OK;
        }
    }
    return JFR_OK;
}

static bool drain_tables(table_run *run)
{
    bool written = !run->stacks || jfr_output_drain(run->stacks, &run->rows.cells.new_stacks);
    JFR_VEC_FOR_EACH (each, &run->tables.list)
        written &= jfr_output_drain((*each)->output, &(*each)->text);
    return written;
}

static jfr_status write_chunk(void *context, const jfr_dataset_chunk *chunk, jfr_error *err)
{
    table_run *run = context;
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    rows_begin_chunk(&run->rows);
    jfr_query *query = NULL;
    type_binding *bindings = calloc(jfr_schema_type_count(schema) + 1, sizeof *bindings);
    jfr_status status = bindings ? select_types(run, schema, &query, err) : jfr_fail_nomem(err);
    if (status == JFR_OK)
        status = write_rows(run, chunk, query, bindings, err);
    jfr_query_free(query);
    free(bindings);
    return status == JFR_OK && !drain_tables(run) ? JFR_END : status;
}

static jfr_status finish_tables(table_run *run, jfr_error *err)
{
    table *empty;
    if (!run->tables.folder && run->tables.list.count == 0 && run->declared)
        JFR_TRY(tables_find(&run->tables, run->declared, "the input", &empty, err));
    drain_tables(run);
    return run->options->sort ? sorter_write(&run->sorter, run->tables.output, err) : JFR_OK;
}

static jfr_status run_tables(jfr_dataset *dataset, const table_options *options, jfr_output *output,
                             const table_folder *folder, jfr_error *err)
{
    table_run run = {.options = options};
    run.events = (event_scan){write_chunk, &run, .printer = {.stack_depth = SIZE_MAX}};
    run.tables =
        (table_set){options, &dataset->listener, &run.rows.cells, output, .folder = folder};
    run.rows.cells = (cell_writer){
        .syntax = options->json_lines         ? CELLS_JSON
                  : options->no_formula_guard ? CELLS_CSV_UNGUARDED
                                              : CELLS_CSV,
        .printer = &run.events.printer,
    };
    run.sorter = (row_sorter){
        .ascending = options->ascending,
        .limit = options->has_limit ? options->limit : UINT64_MAX,
        .memory_bytes =
            options->sort_memory_bytes ? options->sort_memory_bytes : DEFAULT_SORT_MEMORY_BYTES,
    };
    jfr_status status = folder ? tables_open_file(&run.tables, "stacks", &run.stacks, err) : JFR_OK;
    if (folder && !options->json_lines)
        jfr_buffer_put_text(&run.rows.cells.new_stacks, STACKS_HEADER);
    if (status == JFR_OK)
        status = event_scan_run(&run.events, dataset, err);
    if (status == JFR_OK)
        status = finish_tables(&run, err);
    jfr_schema_release(run.declaring_schema);
    tables_free(&run.tables);
    rows_free(&run.rows);
    sorter_free(&run.sorter);
    jfr_buffer_free(&run.key);
    jfr_buffer_free(&run.sorted_text);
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
