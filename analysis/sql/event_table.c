#include "analysis/sql/event_table.h"

#include "base/json.h"

/* 0.1, as `jfrkit table` writes it, and not 0.10000000149. */
static double widen_float(float number, jfr_buffer *scratch)
{
    jfr_json_put_float(scratch, number);
    return strtod(jfr_buffer_text(scratch), NULL);
}

static sql_value time_value(event_table *table, const table_part *part, column_source source,
                            size_t row, jfr_buffer *scratch)
{
    const batch_column *column = &part->rows->columns[source.column];
    wide_int time_ns = (wide_int)column_int64(column, row) * column->unit_ns;
    if (source.duration != NO_SOURCE)
        time_ns += column_int64(&part->rows->columns[source.duration], row);
    return source.as_number ? sql_integer((int64_t)JFR_MAX(INT64_MIN, JFR_MIN(time_ns, INT64_MAX)))
                            : sql_time(scratch, &table->utc, time_ns);
}

static sql_value event_value(sql_table *base, size_t row, size_t index, jfr_buffer *scratch)
{
    event_table *table = (event_table *)base;
    table->latest_part =
        find_range(table->first_rows.items, table->first_rows.count, table->latest_part, row);
    const table_part *part = &table->parts.items[table->latest_part];
    row -= table->first_rows.items[table->latest_part];
    if (index >= part->source_count || part->sources[index].column == NO_SOURCE)
        return (sql_value){0};
    column_source source = part->sources[index];
    if (source.column == SOURCE_IS_JVM)
        return sql_integer(part->process);
    const batch_column *column = &part->rows->columns[source.column];
    if (column_is_null(column, row))
        return (sql_value){0};
    switch (column->type) {
    case COLUMN_BOOLEAN:
        return sql_integer(bit_at(column->values, row));
    case COLUMN_TIMESTAMP:
        return time_value(table, part, source, row, scratch);
    case COLUMN_FLOAT:
        return (sql_value){SQL_REAL,
                           .real = widen_float((float)column_double(column, row), scratch)};
    case COLUMN_DOUBLE:
        return (sql_value){SQL_REAL, .real = column_double(column, row)};
    case COLUMN_TEXT:
    case COLUMN_DICTIONARY:
        return sql_text(column_text(column, row));
    case COLUMN_STACK: {
        uint32_t number = part->stack_numbers[column_index(column, row)];
        int64_t id = stack_id_of_event(table->stacks, number);
        if (number == 0)
            return (sql_value){0};
        return source.as_number ? sql_integer(id)
                                : stack_text(table->stacks, id, INT64_MAX, scratch);
    }
    default: {
        int64_t number = column_int64(column, row);
        if (column->type == COLUMN_UINT64 && number < 0) {
            /* SQLite's integers end at 2^63, and a REAL would lose digits. It converts such text
             * wherever it needs a number. */
            jfr_buffer_put_unsigned(scratch, (uint64_t)number);
            return sql_text(jfr_buffer_string(scratch));
        }
        return sql_integer(number);
    }
    }
}

event_table *event_table_new(uint32_t type, bool is_sums, stack_store *stacks)
{
    event_table *table = calloc(1, sizeof *table);
    if (!table || !jfr_vec_push(&table->first_rows, 0)) {
        free(table);
        return NULL;
    }
    table->table.value = event_value;
    table->type = type;
    table->is_sums = is_sums;
    table->stacks = stacks;
    return table;
}

static bool add_column(event_table *table, sql_column about)
{
    if (!jfr_vec_reserve(&table->columns, table->columns.count + 1))
        return false;
    table->table.columns = table->columns.items;
    uint32_t index = intern_name(&table->names, about.name);
    if (index < table->columns.count) {
        sql_type *type = &table->columns.items[index].type;
        if (about.type != SQL_NULL && about.type != *type)
            *type = *type == SQL_NULL ? about.type : SQL_MIXED;
        return true;
    }
    about.name = jfr_arena_copy(&table->memory, about.name, strlen(about.name));
    if (index == JFR_ABSENT || !about.name)
        return false;
    table->columns.items[table->columns.count++] = about;
    table->table.column_count = table->columns.count;
    return true;
}

bool event_table_add_columns(event_table *table, const event_columns *columns)
{
    JFR_VEC_FOR_EACH (each, &columns->list) {
        if (!add_column(table, each->about))
            return false;
    }
    return !columns->failed;
}

bool event_table_add_missing(event_table *table, const char *name, bool is_hidden)
{
    return add_column(table, (sql_column){name, SQL_NULL, is_hidden});
}

bool event_table_add_part(event_table *table, const event_columns *columns, table_part part)
{
    if (!event_table_add_columns(table, columns) ||
        !jfr_vec_reserve(&table->first_rows, table->first_rows.count + 1) ||
        !(part.sources =
              jfr_arena_zeroed(&table->memory, table->columns.count + 1, sizeof *part.sources)) ||
        !jfr_vec_reserve(&table->parts, table->parts.count + 1)) {
        record_batch_free(part.rows);
        return false;
    }
    part.source_count = table->columns.count;
    for (size_t at = 0; at < part.source_count; at++)
        part.sources[at].column = NO_SOURCE;
    JFR_VEC_FOR_EACH (each, &columns->list)
        part.sources[find_name(&table->names, each->about.name)] = each->source;
    table->parts.items[table->parts.count++] = part;
    table->table.row_count += part.rows->row_count;
    table->first_rows.items[table->first_rows.count++] = table->table.row_count;
    for (size_t row = 0; table->is_sums && row < part.rows->row_count; row++)
        table->event_count += (uint64_t)column_int64(&part.rows->columns[0], row);
    table->event_count += table->is_sums ? 0 : part.rows->row_count;
    return true;
}

void event_table_free(event_table *table)
{
    JFR_VEC_FOR_EACH (part, &table->parts)
        record_batch_free(part->rows);
    jfr_vec_free(&table->parts);
    jfr_vec_free(&table->first_rows);
    jfr_vec_free(&table->columns);
    jfr_interner_free(&table->names);
    jfr_arena_free(&table->memory);
    free(table);
}
