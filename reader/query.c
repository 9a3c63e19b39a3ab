/* Chosen fields of events as rows, and of an array's elements as columns. */
#include "reader/query.h"

#include "base/varint_bulk.h"
#include "reader/columns.h"
#include "reader/events.h"
#include "reader/skip.h"
#include "reader/value.h"

static bool fits_column(const jfr_field *field)
{
    return field && !field->is_array && (field->is_constant || field->type->kind <= JFR_KIND_LONG);
}

static bool is_nth_varint(const jfr_field *field)
{
    return field->varints_before != JFR_NOT_FLAT && field->varint_count == 1;
}

static bool is_wide(const jfr_field *field)
{
    return field->is_constant || field->type->kind == JFR_KIND_LONG;
}

static int64_t column_value(const jfr_field *field, uint64_t stored)
{
    if (!fits_column(field))
        return 0;
    return is_wide(field) ? (int64_t)stored
                          : jfr_narrow(stored, field->type->kind, field->is_unsigned);
}

/* Fails the object's cursor, but does not move it. */
static int64_t read_column(jfr_cursor *object, const jfr_field *field)
{
    if (!fits_column(field))
        return 0;
    jfr_cursor c = *object;
    jfr_skip_to_field(&c, field);
    uint64_t stored = field->varint_count == 1 ? jfr_cursor_varint(&c) : jfr_cursor_u8(&c);
    object->failed |= c.failed;
    return column_value(field, stored);
}

jfr_status jfr_query_new(jfr_query **out, const jfr_schema *schema, jfr_error *err)
{
    jfr_query *query = *out = calloc(1, sizeof *query);
    if (query && jfr_vec_push(&query->selections, (selection){0})) {
        query->schema = jfr_schema_retain(schema);
        return JFR_OK;
    }
    free(query);
    *out = NULL;
    return jfr_fail_nomem(err);
}

void jfr_query_free(jfr_query *query)
{
    if (!query)
        return;
    jfr_schema_release(query->schema);
    jfr_vec_free(&query->selections);
    jfr_idmap_free(&query->by_large_id);
    free(query);
}

static void plan_masks(selection *chosen)
{
    uint32_t last = FRAMING_VARINTS - 1;
    for (size_t column = 0; column < chosen->column_count; column++) {
        const jfr_field *field = chosen->fields[column];
        chosen->needs_tidying |= !fits_column(field) || !is_wide(field);
        chosen->end_before[column] = 1;
        if (!fits_column(field))
            continue;
        if (!is_nth_varint(field) || field->varints_before + FRAMING_VARINTS >= 64)
            return;
        uint32_t place = field->varints_before + FRAMING_VARINTS;
        chosen->end_before[column] = (uint64_t)1 << (place - 1);
        last = JFR_MAX(last, place);
    }
    chosen->last_end = (uint64_t)1 << last;
}

jfr_status jfr_query_select(jfr_query *query, const jfr_type *type, uint32_t tag,
                            const jfr_field *const *fields, size_t count, jfr_error *err)
{
    if (count > JFR_ROW_COLUMNS)
        return jfr_fail(err, JFR_INVALID, "a row holds at most %d fields", JFR_ROW_COLUMNS);
    if (type && type != jfr_schema_type(query->schema, type->index))
        return jfr_fail(err, JFR_INVALID, "%s is not of the query's schema", type->name);
    if (!type || !type->is_event || type->id <= JFR_RECORD_CHECKPOINT ||
        type != jfr_schema_lookup(query->schema, type->id))
        return JFR_OK;
    selection chosen = {.tag = tag, .column_count = (uint32_t)count};
    for (size_t column = 0; column < count; column++) {
        const jfr_field *field = chosen.fields[column] = fields[column];
        if (field && field != jfr_type_field(type, field->index))
            return jfr_fail(err, JFR_INVALID, "%s is not a field of %s", field->name, type->name);
    }
    plan_masks(&chosen);
    size_t number = query->selections.count;
    if (number > MAX_SELECTIONS)
        return jfr_fail(err, JFR_LIMIT, "a query selects at most %d types", MAX_SELECTIONS);
    if (!jfr_vec_push(&query->selections, chosen))
        return jfr_fail_nomem(err);
    if (type->id < DIRECT_TYPE_IDS)
        query->by_small_id[type->id] = (uint16_t)number;
    else if (!jfr_idmap_put(&query->by_large_id, type->id, (uint32_t)number))
        return jfr_fail_nomem(err);
    return JFR_OK;
}

/* Takes one record the general way. Gives the number of rows that it made, 0 or 1. */
static size_t read_row(jfr_events *events, const jfr_query *query, jfr_row *row)
{
    const uint8_t *start = events->next;
    jfr_record record;
    if (!jfr_events_step(events, &record))
        return 0;
    uint32_t number = record.type_id < DIRECT_TYPE_IDS
                          ? query->by_small_id[record.type_id]
                          : jfr_idmap_get(&query->by_large_id, record.type_id);
    if (number == 0 || number == JFR_ABSENT)
        return 0;
    const selection *chosen = &query->selections.items[number];
    row->tag = chosen->tag;
    row->offset_bytes = (uint32_t)(start - events->chunk->data);
    for (size_t column = 0; column < chosen->column_count; column++)
        row->columns[column] = read_column(&record.payload, chosen->fields[column]);
    if (record.payload.failed)
        jfr_chunk_note_bad_value(events->chunk, start,
                                 jfr_schema_lookup(query->schema, record.type_id));
    return !record.payload.failed;
}

size_t jfr_events_next_rows_portable(jfr_events *events, const jfr_query *query, jfr_row *rows,
                                     size_t capacity)
{
    size_t count = 0;
    while (count < capacity && events->next < events->stop)
        count += read_row(events, query, &rows[count]);
    return count;
}

#if JFR_HAS_VECTOR_PATH

/* The fast path: takes records until one needs the general path. */
JFR_VECTOR_CODE static size_t read_plain_rows(jfr_events *events, const jfr_query *query,
                                              jfr_row *rows, size_t capacity)
{
    const uint8_t *at = events->next, *stop = events->stop;
    const uint8_t *first = events->chunk->data, *end = events->chunk->end;
    const selection *selections = query->selections.items;
    jfr_row *row = rows;
    while (at < stop && row < rows + capacity) {
        uint64_t ends = jfr_varint_ends(at);
        /* A branch, so that the next record's address does not wait for a varint. */
        uint64_t size = at[0];
        if (JFR_UNLIKELY(size >= 0x80)) {
            __asm__ volatile("");
            size = jfr_short_varint(at);
        }
        uint64_t type_end = _tzcnt_u64(_blsr_u64(ends));
        if (JFR_UNLIKELY(type_end >= JFR_MIN(size, 64) || size > (uint64_t)(end - at)))
            break;
        uint64_t type_id = jfr_short_varint(at + _tzcnt_u64(ends) + 1);
        if (JFR_UNLIKELY(type_id >= DIRECT_TYPE_IDS))
            break;
        if (query->by_small_id[type_id] != 0) {
            const selection *chosen = &selections[query->by_small_id[type_id]];
            if (JFR_UNLIKELY(_tzcnt_u64(_pdep_u64(chosen->last_end, ends)) >= JFR_MIN(size, 64)))
                break;
            size_t column_count = chosen->column_count;
            for (size_t column = 0; column < column_count; column++) {
                uint64_t before = _tzcnt_u64(_pdep_u64(chosen->end_before[column], ends));
                row->columns[column] = (int64_t)jfr_short_varint(at + before + 1);
            }
            for (size_t column = 0; chosen->needs_tidying && column < column_count; column++)
                row->columns[column] =
                    column_value(chosen->fields[column], (uint64_t)row->columns[column]);
            row->tag = chosen->tag;
            row->offset_bytes = (uint32_t)(at - first);
            row++;
        }
        at += size;
    }
    events->next = at;
    return (size_t)(row - rows);
}

#endif

size_t jfr_events_next_rows(jfr_events *events, const jfr_query *query, jfr_row *rows,
                            size_t capacity)
{
    if (query->schema != events->chunk->schema)
        return 0;
#if JFR_HAS_VECTOR_PATH
    if (jfr_vector_path_usable()) {
        size_t count = 0;
        while (count < capacity && events->next < events->stop) {
            count += read_plain_rows(events, query, rows + count, capacity - count);
            if (count < capacity)
                count += read_row(events, query, &rows[count]);
        }
        return count;
    }
#endif
    return jfr_events_next_rows_portable(events, query, rows, capacity);
}

static void gather_flat_columns(jfr_cursor *c, jfr_varint_table table,
                                const jfr_field *const *fields)
{
    uint32_t positions[JFR_ROW_COLUMNS];
    for (size_t column = 0; column < table.column_count; column++)
        positions[column] = fields[column] ? fields[column]->varints_before : 0;
    table.positions = positions;
    jfr_gather_varints(c, &table);
    for (size_t column = 0; column < table.column_count && !c->failed; column++) {
        if (fits_column(fields[column]) && is_wide(fields[column]))
            continue;
        int64_t *values = table.columns[column];
        for (size_t row = 0; row < table.row_count; row++)
            values[row] = column_value(fields[column], (uint64_t)values[row]);
    }
}

bool jfr_value_columns(jfr_value array, const jfr_field *const *fields, size_t count,
                       int64_t *const *columns)
{
    return jfr_value_leading_columns(array, SIZE_MAX, fields, count, columns);
}

bool jfr_value_leading_columns(jfr_value array, size_t max_rows, const jfr_field *const *fields,
                               size_t count, int64_t *const *columns)
{
    if (array.kind != JFR_KIND_ARRAY || array.type->kind != JFR_KIND_OBJECT ||
        array.field->is_constant)
        return false;
    for (size_t column = 0; column < count; column++) {
        if (fields[column] && fields[column] != jfr_type_field(array.type, fields[column]->index))
            return false;
    }
    jfr_cursor c = {array.data, array.limit, false};
    size_t row_count = jfr_cursor_count(&c);
    row_count = JFR_MIN(row_count, max_rows);
    if (array.type->varint_count != JFR_NOT_FLAT && count <= JFR_ROW_COLUMNS) {
        gather_flat_columns(
            &c, (jfr_varint_table){row_count, array.type->varint_count, count, NULL, columns},
            fields);
    } else {
        for (size_t row = 0; row < row_count && !c.failed; row++) {
            for (size_t column = 0; column < count; column++)
                columns[column][row] = read_column(&c, fields[column]);
            jfr_skip_element(&c, array.field);
        }
    }
    if (c.failed)
        jfr_chunk_note_bad_value(array.chunk, array.data, array.type);
    return !c.failed;
}

size_t jfr_field_trailing_stride(const jfr_field *field)
{
    bool is_table = field && field->is_array && !field->is_constant &&
                    field->type->kind == JFR_KIND_OBJECT &&
                    field->type->varint_count != JFR_NOT_FLAT;
    return is_table && field->index + 1 == field->owner->field_count ? field->type->varint_count
                                                                     : 0;
}
