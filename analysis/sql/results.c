#include "analysis/sql/results.h"

#include "analysis/sql/virtual_table.h"
#include "base/json.h"

#include <math.h>

const char LIST_TABLES_QUERY[] =
    "SELECT CASE WHEN (SELECT count(*) FROM event_types WHERE name = t.name AND count) > 1\n"
    "            THEN c.fullName ELSE tableName END AS \"table\",\n"
    "       t.count AS events, group_concat(c.name, ', ') AS columns\n"
    "FROM columns c LEFT JOIN event_types t ON t.fullName = c.fullName\n"
    "WHERE (NOT isHidden OR c.name IN ('stackId', 'jvm')) AND t.count IS NOT 0\n"
    "GROUP BY c.fullName ORDER BY t.count IS NOT NULL, tableName";

typedef struct {
    sqlite3_stmt *statement;
    int column_count;
    results_format format;
    cell_style style;
    column_set names; /* Made distinct, since JSON's keys must be. */
    grid text_rows;
    jfr_buffer out, cell;
    uint64_t row_count;
} result_writer;

bool result_is_boolean(sqlite3_stmt *statement, int column)
{
    const char *declared = sqlite3_column_decltype(statement, column);
    return declared && strcmp(declared, sql_type_name(SQL_BOOLEAN)) == 0 &&
           sqlite3_column_type(statement, column) == SQLITE_INTEGER &&
           (uint64_t)sqlite3_column_int64(statement, column) <= 1;
}

void put_result_text(jfr_buffer *out, sqlite3_stmt *statement, int column)
{
    int type = sqlite3_column_type(statement, column);
    if (result_is_boolean(statement, column)) {
        jfr_buffer_put_text(out, sqlite3_column_int(statement, column) ? "true" : "false");
    } else if (type == SQLITE_INTEGER) {
        jfr_buffer_put_signed(out, sqlite3_column_int64(statement, column));
    } else if (type == SQLITE_FLOAT && isfinite(sqlite3_column_double(statement, column))) {
        jfr_json_put_double(out, sqlite3_column_double(statement, column));
    } else if (type != SQLITE_NULL) {
        const void *bytes = sqlite3_column_blob(statement, column);
        if (bytes)
            jfr_buffer_put_java_utf8(out, bytes, (size_t)sqlite3_column_bytes(statement, column));
    }
}

static void put_value(result_writer *writer, int column)
{
    sqlite3_stmt *statement = writer->statement;
    int type = sqlite3_column_type(statement, column);
    bool is_number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
    jfr_buffer *cell = &writer->cell;
    cell->size = 0;
    put_result_text(cell, statement, column);
    writer->out.failed |= cell->failed;

    if (writer->format == RESULTS_TEXT) {
        grid_add(&writer->text_rows, jfr_buffer_string(cell), is_number);
        return;
    }
    put_cell_lead(&writer->style, writer->names.list.items[column].header, column == 0,
                  &writer->out);
    if (type == SQLITE_NULL ||
        (type == SQLITE_FLOAT && !isfinite(sqlite3_column_double(statement, column))))
        put_null_cell(&writer->style, &writer->out);
    else if (is_number)
        jfr_buffer_put_string(&writer->out, jfr_buffer_string(cell));
    else
        put_text_cell(&writer->style, jfr_buffer_string(cell), &writer->out);
}

static void put_row(result_writer *writer)
{
    if (writer->format == RESULTS_JSON)
        jfr_buffer_put_text(&writer->out, writer->row_count ? ",\n" : "\n");
    for (int column = 0; column < writer->column_count; column++)
        put_value(writer, column);
    if (writer->format != RESULTS_TEXT)
        jfr_buffer_put_u8(&writer->out, writer->format == RESULTS_JSON ? '}' : '\n');
    else if (grid_is_full(&writer->text_rows))
        grid_write(&writer->text_rows, &writer->out);
    writer->row_count++;
}

static bool put_heading(result_writer *writer)
{
    for (int at = 0; at < writer->column_count; at++) {
        const char *name = sqlite3_column_name(writer->statement, at);
        if (!name)
            return false;
        writer->cell.size = 0;
        jfr_buffer_put_java_utf8(&writer->cell, name, strlen(name));
        columns_add(&writer->names,
                    (table_column){.path = "", .header = jfr_buffer_text(&writer->cell)});
    }
    if (writer->names.failed)
        return false;
    if (writer->format == RESULTS_CSV)
        put_header_row(&writer->style, &writer->names, &writer->out);
    else if (writer->format == RESULTS_JSON)
        jfr_buffer_put_u8(&writer->out, '[');
    else
        JFR_VEC_FOR_EACH (each, &writer->names.list)
            grid_add(&writer->text_rows, jfr_string_of(each->header), false);
    return true;
}

jfr_status write_results(sql_engine *engine, sqlite3_stmt *statement,
                         const results_options *options, jfr_output *output, uint64_t *row_count,
                         jfr_error *err)
{
    result_writer writer = {statement, sqlite3_column_count(statement), options->format,
                            .style = options->csv};
    writer.style.is_json = options->format == RESULTS_JSON;
    grid_init(&writer.text_rows, (size_t)writer.column_count, (text_layout){0});
    jfr_status status = put_heading(&writer) ? JFR_OK : jfr_fail_nomem(err);
    while (status == JFR_OK && (status = sql_step(engine, statement, err)) == JFR_OK) {
        put_row(&writer);
        status = jfr_output_drain_if_full(output, &writer.out) ? JFR_OK : JFR_END;
    }
    if (status == JFR_END) {
        grid_write(&writer.text_rows, &writer.out);
        if (options->format == RESULTS_JSON)
            jfr_buffer_put_text(&writer.out, writer.row_count ? "\n]\n" : "]\n");
        jfr_output_drain(output, &writer.out);
        status = JFR_OK;
    }
    if (row_count)
        *row_count = writer.row_count;
    columns_free(&writer.names);
    grid_free(&writer.text_rows);
    jfr_buffer_free(&writer.out);
    jfr_buffer_free(&writer.cell);
    return status;
}
