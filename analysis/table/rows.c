#include "analysis/table/rows.h"

typedef struct {
    column_form form;
    field_path path;
    jfr_string lead;
} planned_cell;

typedef enum {
    RUN_FIXED,    /* The same in every row: the file, or a field that the type lacks. */
    RUN_INTEGER,  /* In the jfr_row. */
    RUN_CONSTANT, /* All its cells follow from one id. */
    RUN_INLINE,
} run_kind;

/* Neighbouring cells that come from one field of the event. */
typedef struct {
    run_kind kind;
    const jfr_field *field;
    size_t field_index;
    const jfr_pool *pool;
    uint64_t serial;
    const planned_cell *cells;
    size_t cell_count;
} cell_run;

struct row_plan {
    cell_run *runs;
    size_t run_count;
    jfr_string end;
};

void rows_begin_chunk(row_writer *rows)
{
    jfr_arena_free(&rows->plans);
    text_cache_clear(&rows->constants);
    rows->run_count = 0;
    cells_begin_chunk(&rows->cells);
}

void rows_free(row_writer *rows)
{
    jfr_arena_free(&rows->plans);
    text_cache_free(&rows->constants);
    cells_free(&rows->cells);
}

static run_kind kind_of_run(const jfr_field *field)
{
    if (!field)
        return RUN_FIXED;
    if (jfr_field_is_array(field))
        return RUN_INLINE;
    if (jfr_field_is_constant(field))
        return RUN_CONSTANT;
    return is_integer_kind(jfr_type_kind(jfr_field_type(field))) &&
                   jfr_field_index(field) < JFR_ROW_COLUMNS
               ? RUN_INTEGER
               : RUN_INLINE;
}

jfr_status rows_select(jfr_query *query, const jfr_type *type, jfr_error *err)
{
    const jfr_field *fields[JFR_ROW_COLUMNS];
    size_t count = JFR_MIN(jfr_type_field_count(type), JFR_ROW_COLUMNS);
    for (size_t at = 0; at < count; at++) {
        const jfr_field *field = jfr_type_field(type, at);
        fields[at] = kind_of_run(field) == RUN_INLINE ? NULL : field;
    }
    return jfr_query_select(query, type, (uint32_t)jfr_type_index(type), fields, count, err);
}

/* The file's name is the one text that does not come through the reader, so it may be no UTF-8. */
static void put_file_cell(row_writer *rows, jfr_buffer *out)
{
    const char *file = jfr_chunk_get_info(rows->cells.printer->chunk)->file;
    jfr_buffer name = {0};
    jfr_buffer_put_java_utf8(&name, file, strlen(file));
    put_text_cell(&rows->cells, jfr_buffer_string(&name), out);
    out->failed |= name.failed;
    jfr_buffer_free(&name);
}

/* A cell that is the same in every row becomes part of its lead. */
static bool plan_cell(row_writer *rows, planned_cell *cell, const column *wanted, bool first,
                      const jfr_type *type)
{
    jfr_buffer lead = {0};
    *cell = (planned_cell){.form = wanted->form, .path = column_find(wanted, type)};
    put_cell_lead(&rows->cells, wanted->header, first, &lead);
    if (wanted->form == FORM_FILE)
        put_file_cell(rows, &lead);
    else if (cell->path.count == 0)
        put_null_cell(&rows->cells, &lead);
    cell->lead.size = lead.size;
    cell->lead.data = jfr_arena_copy(&rows->plans, jfr_buffer_string(&lead).data, lead.size);
    bool made = cell->lead.data && !lead.failed;
    jfr_buffer_free(&lead);
    return made;
}

row_plan *rows_plan(row_writer *rows, const column_set *columns, const jfr_type *type)
{
    size_t count = columns->list.count;
    row_plan *plan = jfr_arena_zeroed(&rows->plans, 1, sizeof *plan);
    planned_cell *cells = jfr_arena_zeroed(&rows->plans, count + 1, sizeof *cells);
    if (!plan || !cells ||
        !(plan->runs = jfr_arena_zeroed(&rows->plans, count + 1, sizeof *plan->runs)))
        return NULL;
    plan->end = jfr_string_of(row_end(&rows->cells));
    for (size_t at = 0; at < count; at++) {
        if (!plan_cell(rows, &cells[at], &columns->list.items[at], at == 0, type))
            return NULL;
        const jfr_field *field = cells[at].path.count ? cells[at].path.steps[0] : NULL;
        run_kind kind = kind_of_run(field);
        if (at == 0 || kind < RUN_CONSTANT || field != plan->runs[plan->run_count - 1].field) {
            plan->runs[plan->run_count++] = (cell_run){
                .kind = kind,
                .field = field,
                .field_index = field ? jfr_field_index(field) : 0,
                .pool = kind == RUN_CONSTANT
                            ? jfr_chunk_pool(rows->cells.printer->chunk, jfr_field_type(field))
                            : NULL,
                .serial = rows->run_count++,
                .cells = &cells[at],
            };
        }
        plan->runs[plan->run_count - 1].cell_count++;
    }
    return plan;
}

static jfr_value event_value(const row_writer *rows, const jfr_row *row)
{
    jfr_event event;
    return jfr_chunk_event_at(rows->cells.printer->chunk, row->offset_bytes, &event)
               ? event.value
               : (jfr_value){0};
}

static jfr_value follow_rest(jfr_value value, const field_path *path)
{
    for (size_t at = 1; at < path->count; at++)
        value = jfr_value_field(value, path->steps[at]);
    return value;
}

static void make_cells(row_writer *rows, const cell_run *run, const jfr_row *row, jfr_buffer *out)
{
    jfr_value value = jfr_value_field(event_value(rows, row), run->field);
    for (const planned_cell *cell = run->cells; cell < run->cells + run->cell_count; cell++) {
        if (printer_is_full(rows->cells.printer, out))
            return;
        jfr_buffer_put_string(out, cell->lead);
        put_value_cell(&rows->cells, cell->form, follow_rest(value, &cell->path), out);
    }
}

static void put_constant_cells(row_writer *rows, const cell_run *run, const jfr_row *row,
                               jfr_buffer *out)
{
    uint64_t id = run->field_index < JFR_ROW_COLUMNS
                      ? (uint64_t)row->columns[run->field_index]
                      : jfr_value_field_id(event_value(rows, row), run->field);
    uint32_t index = run->pool ? (uint32_t)jfr_pool_find(run->pool, id) : JFR_ABSENT;
    uint64_t key = run->serial << 32 | index;
    if (printer_is_full(rows->cells.printer, out) ||
        text_cache_put_known(&rows->constants, key, out))
        return;
    size_t start = out->size;
    make_cells(rows, run, row, out);
    text_cache_keep(&rows->constants, key, out, start);
}

void put_row(row_writer *rows, const row_plan *plan, const jfr_row *row, jfr_buffer *out)
{
    for (const cell_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        if (run->kind == RUN_CONSTANT) {
            put_constant_cells(rows, run, row, out);
        } else if (run->kind == RUN_INLINE) {
            make_cells(rows, run, row, out);
        } else {
            jfr_buffer_put_string(out, run->cells->lead);
            if (run->kind == RUN_INTEGER)
                put_integer_cell(&rows->cells, row->columns[run->field_index], run->field, out);
        }
    }
    jfr_buffer_put_string(out, plan->end);
}

void put_row_sort_key(row_writer *rows, const row_plan *plan, const jfr_row *row, jfr_buffer *out)
{
    const cell_run *run = plan->runs;
    if (run->kind == RUN_INTEGER) {
        put_integer_sort_key(&rows->cells, row->columns[run->field_index], run->field, out);
    } else if (run->kind != RUN_FIXED) {
        jfr_value value = jfr_value_field(event_value(rows, row), run->field);
        put_sort_key(&rows->cells, run->cells->form, follow_rest(value, &run->cells->path), out);
    } else if (run->cells->form == FORM_FILE) {
        jfr_buffer_put_text(out, jfr_chunk_get_info(rows->cells.printer->chunk)->file);
    }
}
