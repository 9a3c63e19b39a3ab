/* Most cells come from integers, which the reader gives in bulk, or from constants. All the cells
 * that follow from one constant are made when its id is first met, and copied after that.
 * Where a type has no other cells, neighbouring events are added column by column. */
#include "analysis/table/decoder.h"

#include "base/clamped.h"

enum {
    ROWS_AT_ONCE = 256,
    ROWS_PER_READ = 4096,
    MIN_ROWS_BY_COLUMN = 4,
    TEXT_BYTES_AT_ONCE = 1 << 20,
    MAX_KEPT_DICTIONARY_BYTES = 16 << 20,
};

jfr_status decoder_init(batch_decoder *decoder, const jfr_dataset *dataset,
                        const jfr_dataset_chunk *chunk, batch_binder *bind, void *bind_context,
                        jfr_error *err)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    *decoder = (batch_decoder){
        .printer = {.stack_depth = SIZE_MAX},
        .dataset = dataset,
        .events = chunk->events,
        .plans = calloc(jfr_schema_type_count(schema) + 1, sizeof *decoder->plans),
        .bind = bind,
        .bind_context = bind_context,
        .values = {.printer = &decoder->printer},
    };
    printer_begin_chunk(&decoder->printer, chunk->chunk);
    if (!decoder->plans)
        return jfr_fail_nomem(err);
    decoder->plan_count = jfr_schema_type_count(schema);
    return JFR_OK;
}

static jfr_status select_fields(batch_decoder *decoder, const jfr_type *type, bool ignores_range,
                                uint8_t wanted, jfr_error *err)
{
    if (!decoder->query)
        JFR_TRY(jfr_query_new(&decoder->query, jfr_chunk_schema(decoder->printer.chunk), err));
    size_t index = jfr_type_index(type);
    decoder->plans[index].checks_range = !ignores_range && dataset_has_range(decoder->dataset);
    decoder->plans[index].fetched_fields = wanted;
    const jfr_field *fields[JFR_ROW_COLUMNS];
    size_t count = type_plan_fields(&decoder->plans[index], type, fields);
    return jfr_query_select(decoder->query, type, (uint32_t)index, fields, count, err);
}

jfr_status decoder_select(batch_decoder *decoder, const jfr_type *type, bool ignores_range,
                          jfr_error *err)
{
    return select_fields(decoder, type, ignores_range, UINT8_MAX, err);
}

jfr_status decoder_select_columns(batch_decoder *decoder, const jfr_type *type,
                                  const column_set *columns, jfr_error *err)
{
    return select_fields(decoder, type, false, row_fields_of_columns(type, columns), err);
}

static batch_cell dictionary_cell(batch_decoder *decoder, planned_column *planned,
                                  text_array *texts, jfr_string text)
{
    if (!text.data)
        return (batch_cell){0};
    jfr_idmap *indexes = &planned->indexes_by_hash;
    if (!indexes->slots && !jfr_idmap_reserve(indexes, 1))
        decoder->values.failed = true;
    uint64_t hash = jfr_hash_bytes(text.data, text.size, indexes->seed);
    uint32_t index = jfr_idmap_get(indexes, hash);
    if (index == JFR_ABSENT || !jfr_string_equal(text_array_at(texts, index), text)) {
        index = (uint32_t)text_array_count(texts);
        decoder->added_bytes += text.size;
        decoder->values.failed |=
            !text_array_add(texts, text) || !jfr_idmap_put(indexes, hash, index);
    }
    return (batch_cell){index, true};
}

/* The file's name is the one text that does not come through the reader, so it may be no UTF-8. */
static void make_fixed_cells(batch_decoder *decoder, type_plan *plan)
{
    for (size_t at = 0; at < plan->rows->column_count; at++) {
        if (plan->columns[at].form == FORM_COUNT)
            plan->cells[at] = (batch_cell){1, true};
        if (plan->columns[at].form != FORM_FILE)
            continue;
        const char *file = jfr_chunk_get_info(decoder->printer.chunk)->file;
        jfr_buffer *name = &decoder->values.text;
        name->size = 0;
        jfr_buffer_put_java_utf8(name, file, strlen(file));
        decoder->values.failed |= name->failed;
        plan->cells[at] = dictionary_cell(decoder, &plan->columns[at],
                                          &plan->rows->columns[at].texts, jfr_buffer_string(name));
    }
}

static jfr_status bind_type(batch_decoder *decoder, size_t type_index, jfr_error *err)
{
    const jfr_type *type = jfr_schema_type(jfr_chunk_schema(decoder->printer.chunk), type_index);
    type_plan *plan = &decoder->plans[type_index];
    batch_request request = {0};
    plan->is_bound = true;
    JFR_TRY(decoder->bind(decoder->bind_context, type, &request, err));
    if (!request.columns)
        return JFR_OK;
    record_batch *rows = record_batch_new(request.columns->list.count);
    if (!rows || !jfr_vec_push(&decoder->batches.list, rows)) {
        record_batch_free(rows);
        return jfr_fail_nomem(err);
    }
    rows->tag = request.tag;
    if (!type_plan_bind(plan, type, request.columns, rows))
        return jfr_fail_nomem(err);
    make_fixed_cells(decoder, plan);
    return JFR_OK;
}

static batch_cell text_cell(batch_decoder *decoder, planned_column *planned, batch_column *target,
                            jfr_value value)
{
    jfr_string text = {0};
    if (!decoder->printer.overflowed)
        text = value_text(&decoder->values, &decoder->batches.stacks, planned->form,
                          target->is_json, value);
    if (!printer_charge(&decoder->printer, text.size))
        text = (jfr_string){0};
    if (target->type == COLUMN_DICTIONARY)
        return dictionary_cell(decoder, planned, &target->texts, text);
    decoder->added_bytes += text.size;
    decoder->values.failed |= !text_array_add(&target->texts, text);
    return (batch_cell){0, text.data != NULL};
}

static batch_cell make_cell(batch_decoder *decoder, planned_column *planned, batch_column *target,
                            jfr_value value)
{
    for (size_t at = 1; at < planned->path.count; at++)
        value = jfr_value_field(value, planned->path.steps[at]);
    value = value_in_form(planned->form, value);
    if (target->type == COLUMN_TEXT || target->type == COLUMN_DICTIONARY)
        return text_cell(decoder, planned, target, value);
    if (value.kind == JFR_KIND_NULL)
        return (batch_cell){0};
    if (target->type == COLUMN_STACK)
        return (batch_cell){value_stack(&decoder->values, &decoder->batches.stacks, value), true};
    if (target->type == COLUMN_FLOAT || target->type == COLUMN_DOUBLE ||
        (target->type == COLUMN_TIMESTAMP && !is_integer_kind(value.kind))) {
        batch_cell cell = floating_cell(target->type, value);
        if (target->type != COLUMN_TIMESTAMP || !cell.is_valid)
            return cell;
    }
    if (target->type == COLUMN_BOOLEAN || planned->form == FORM_TOP_LINE)
        return (batch_cell){jfr_value_long(value), true};
    return integer_cell(value.chunk, &planned->integers, jfr_value_long(value));
}

static jfr_value event_value(const batch_decoder *decoder, const jfr_row *row)
{
    jfr_event event;
    return jfr_chunk_event_at(decoder->printer.chunk, row->offset_bytes, &event) ? event.value
                                                                                 : (jfr_value){0};
}

static void make_cells(batch_decoder *decoder, type_plan *plan, const column_run *run,
                       const jfr_row *row)
{
    jfr_value value = jfr_value_field(event_value(decoder, row), run->field);
    for (size_t at = run->first; at < run->first + run->count; at++)
        plan->cells[at] = make_cell(decoder, &plan->columns[at], &plan->rows->columns[at], value);
}

static void find_constant_cells(batch_decoder *decoder, type_plan *plan, column_run *run,
                                const jfr_row *row)
{
    uint64_t id = run->slot != JFR_NOT_FOUND
                      ? (uint64_t)row->columns[run->slot]
                      : jfr_value_field_id(event_value(decoder, row), run->field);
    batch_cell *cells = plan->cells + run->first;
    uint32_t known = jfr_idmap_get(&run->known_ids, id);
    if (JFR_LIKELY(known != JFR_ABSENT)) {
        for (size_t at = 0; at < run->count; at++)
            cells[at] = run->known_cells.items[known + at];
        return;
    }
    make_cells(decoder, plan, run, row);
    size_t start = run->known_cells.count;
    if (start < INT32_MAX && jfr_vec_reserve(&run->known_cells, start + run->count) &&
        jfr_idmap_put(&run->known_ids, id, (uint32_t)start)) {
        memcpy(run->known_cells.items + start, cells, run->count * sizeof *cells);
        run->known_cells.count += run->count;
    }
}

static void add_to_sum(batch_column *sums, size_t row, batch_cell cell)
{
    sums->validity[row / 8] |= (uint8_t)(cell.is_valid << row % 8);
    if (sums->type == COLUMN_DOUBLE) {
        double number;
        memcpy(&number, &cell.bits, sizeof number);
        ((double *)sums->values)[row] += number;
    } else if (sums->type == COLUMN_UINT64) {
        uint64_t *sum = (uint64_t *)sums->values + row;
        if (__builtin_add_overflow(*sum, (uint64_t)cell.bits, sum))
            *sum = UINT64_MAX;
    } else if (sums->type == COLUMN_INT64 || sums->type == COLUMN_DURATION) {
        ((int64_t *)sums->values)[row] = add_clamped(column_int64(sums, row), cell.bits);
    }
}

static bool add_to_group(type_plan *plan)
{
    size_t count = plan->rows->column_count, key_count = 0;
    for (size_t at = 0; at < count; at++) {
        if (!plan->columns[at].is_summed)
            plan->group_key[key_count++] = plan->cells[at];
    }
    uint32_t row = jfr_intern(&plan->groups, plan->group_key, key_count * sizeof(batch_cell));
    if (row >= plan->rows->row_count)
        return row != JFR_ABSENT && batch_add_row(plan->rows, plan->cells);
    for (size_t at = 0; at < count; at++) {
        if (plan->columns[at].is_summed)
            add_to_sum(&plan->rows->columns[at], row, plan->cells[at]);
    }
    return true;
}

static void add_event(batch_decoder *decoder, type_plan *plan, const jfr_row *row)
{
    printer_begin_event(&decoder->printer, &(jfr_buffer){0});
    for (column_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        if (run->kind == RUN_INTEGER)
            plan->cells[run->first] =
                integer_cell(decoder->printer.chunk, &plan->columns[run->first].integers,
                             row->columns[run->slot]);
        else if (run->kind == RUN_CONSTANT)
            find_constant_cells(decoder, plan, run, row);
        else if (run->kind == RUN_INLINE)
            make_cells(decoder, plan, run, row);
    }
    if (!decoder->printer.overflowed && !decoder->values.failed)
        decoder->values.failed =
            !(plan->is_grouped ? add_to_group(plan) : batch_add_row(plan->rows, plan->cells));
}

/* For each run of a constant, and then each event: where a constant's cells are. */
typedef uint32_t known_places[JFR_ROW_COLUMNS][ROWS_AT_ONCE];

/* Counts the first events that have one type, and only constants that have been met. */
static size_t count_known_events(const type_plan *plan, const jfr_row *rows, size_t count,
                                 known_places places)
{
    struct {
        const jfr_idmap *known_ids;
        size_t slot;
    } lookups[JFR_ROW_COLUMNS];
    size_t lookup_count = 0;
    for (const column_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        if (run->kind != RUN_CONSTANT)
            continue;
        if (!run->known_ids.slots || lookup_count == JFR_ROW_COLUMNS)
            return 0;
        lookups[lookup_count].known_ids = &run->known_ids;
        lookups[lookup_count++].slot = run->slot;
    }
    for (size_t row = 0; row < count; row++) {
        if (rows[row].tag != rows->tag)
            return row;
        for (size_t at = 0; at < lookup_count; at++) {
            uint64_t id = (uint64_t)rows[row].columns[lookups[at].slot];
            if ((places[at][row] = jfr_idmap_probe(lookups[at].known_ids, id)->value) == JFR_ABSENT)
                return row;
        }
    }
    return count;
}

static void set_integers(const jfr_chunk *chunk, integer_rule rule, const jfr_row *rows,
                         size_t count, size_t slot, batch_column *target, size_t first_row)
{
    int64_t *values = (int64_t *)target->values + first_row;
    for (size_t at = 0; at < count; at++) {
        batch_cell cell = integer_cell(chunk, &rule, rows[at].columns[slot]);
        values[at] = cell.bits;
        if (JFR_UNLIKELY(!cell.is_valid))
            column_set_null(target, first_row + at);
    }
}

/* Gives how many of the first events it has added, which may be none. */
static size_t add_by_column(batch_decoder *decoder, type_plan *plan, const jfr_row *rows,
                            size_t count)
{
    static const uint32_t zeros[ROWS_AT_ONCE];
    if (count < MIN_ROWS_BY_COLUMN || rows[MIN_ROWS_BY_COLUMN - 1].tag != rows->tag)
        return 0;
    known_places places;
    count = count_known_events(plan, rows, JFR_MIN(count, ROWS_AT_ONCE), places);
    size_t first_row = plan->rows->row_count, lookup = 0;
    if (count == 0 || !batch_add_unset_rows(plan->rows, count))
        return 0;
    printer_begin_event(&decoder->printer, &(jfr_buffer){0});
    for (const column_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        batch_column *targets = plan->rows->columns + run->first;
        if (run->kind == RUN_INTEGER) {
            set_integers(decoder->printer.chunk, plan->columns[run->first].integers, rows, count,
                         run->slot, targets, first_row);
            continue;
        }
        bool is_fixed = run->kind == RUN_FIXED;
        const batch_cell *cells = is_fixed ? plan->cells + run->first : run->known_cells.items;
        const uint32_t *indexes = is_fixed ? zeros : places[lookup++];
        for (size_t at = 0; at < run->count; at++)
            column_set_cells(targets + at, first_row, cells + at, indexes, count);
    }
    return count;
}

size_t decoder_fetch(const batch_decoder *decoder, jfr_events *events, jfr_row *rows,
                     size_t capacity)
{
    return decoder->query ? jfr_events_next_rows(events, decoder->query, rows, capacity) : 0;
}

jfr_status decoder_add(batch_decoder *decoder, const jfr_row *rows, size_t *count, jfr_error *err)
{
    const jfr_row *row = rows, *end = rows + *count;
    decoder->added_bytes = 0;
    for (; row < end && decoder->added_bytes <= TEXT_BYTES_AT_ONCE && !decoder->printer.overflowed;
         row++) {
        type_plan *plan = &decoder->plans[row->tag];
        if (plan->checks_range && !row_is_in_range(decoder->dataset, decoder->printer.chunk, row))
            continue;
        if (JFR_UNLIKELY(!plan->is_bound))
            JFR_TRY(bind_type(decoder, row->tag, err));
        size_t added =
            plan->fills_by_column ? add_by_column(decoder, plan, row, (size_t)(end - row)) : 0;
        if (added > 0)
            row += added - 1;
        else if (plan->rows)
            add_event(decoder, plan, row);
        if (decoder->values.failed)
            return jfr_fail_nomem(err);
    }
    *count = (size_t)(row - rows);
    return JFR_OK;
}

jfr_status decoder_read(batch_decoder *decoder, jfr_error *err)
{
    jfr_row rows[ROWS_AT_ONCE];
    for (size_t total = 0, bytes = 0; total < ROWS_PER_READ && bytes <= TEXT_BYTES_AT_ONCE;) {
        size_t fetched = decoder_fetch(decoder, &decoder->events, rows, ROWS_AT_ONCE),
               count = fetched;
        JFR_TRY(decoder_add(decoder, rows, &count, err));
        if (fetched == 0 || decoder->printer.overflowed)
            return JFR_END;
        if (count < fetched)
            decoder->events = jfr_chunk_events_between(decoder->printer.chunk,
                                                       rows[count].offset_bytes, SIZE_MAX);
        total += count;
        bytes += decoder->added_bytes;
    }
    return JFR_OK;
}

batch_set decoder_take(batch_decoder *decoder)
{
    for (size_t at = 0; at < decoder->plan_count; at++) {
        if (decoder->plans[at].is_bound)
            type_plan_unbind(&decoder->plans[at]);
    }
    value_reader_reset(&decoder->values);
    decoder->dictionary_version++;
    batch_set taken = decoder->batches;
    decoder->batches = (batch_set){0};
    return taken;
}

void decoder_drop_rows(batch_decoder *decoder)
{
    if (batch_set_dictionary_bytes(&decoder->batches) > MAX_KEPT_DICTIONARY_BYTES) {
        batch_set dropped = decoder_take(decoder);
        batch_set_free(&dropped);
    }
    JFR_VEC_FOR_EACH (each, &decoder->batches.list)
        batch_clear_rows(*each);
}

void decoder_free(batch_decoder *decoder)
{
    batch_set dropped = decoder_take(decoder);
    batch_set_free(&dropped);
    jfr_query_free(decoder->query);
    free(decoder->plans);
    value_reader_free(&decoder->values);
    printer_free(&decoder->printer);
    *decoder = (batch_decoder){0};
}
