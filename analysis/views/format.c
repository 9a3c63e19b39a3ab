#include "analysis/views/format.h"

#include "base/clamped.h"
#include "base/file_names.h"
#include "base/quantities.h"
#include "base/visible.h"

#include <math.h>
#include <time.h>

static int64_t whole_number(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_FLOAT
               ? round_clamped(sqlite3_column_double(row, column))
               : sqlite3_column_int64(row, column);
}

static void put_duration(jfr_buffer *out, sqlite3_stmt *row, int column)
{
    if (whole_number(row, column) == INT64_MAX)
        jfr_buffer_put_text(out, "Indefinite");
    else
        put_rounded_duration(out, whole_number(row, column));
}

static void put_bytes(jfr_buffer *out, sqlite3_stmt *row, int column)
{
    put_rounded_bytes(out, sqlite3_column_double(row, column));
}

static void put_bits(jfr_buffer *out, sqlite3_stmt *row, int column)
{
    put_rounded_bits(out, sqlite3_column_double(row, column));
}

static void put_percent(jfr_buffer *out, sqlite3_stmt *row, int column)
{
    jfr_buffer_printf(out, "%.2f", round(10000 * sqlite3_column_double(row, column)) / 100);
}

static void put_address(jfr_buffer *out, sqlite3_stmt *row, int column)
{
    const char *digits = (const char *)sqlite3_column_text(row, column);
    jfr_buffer_printf(out, "0x%08llX", digits ? strtoull(digits, NULL, 10) : 0);
}

static void put_number(jfr_buffer *out, sqlite3_stmt *row, int column)
{
    if (sqlite3_column_type(row, column) == SQLITE_INTEGER && !result_is_boolean(row, column))
        put_grouped(out, sqlite3_column_int64(row, column));
    else
        put_result_text(out, row, column);
}

/* In this machine's zone, which is how --from and --to read such a time. */
static void put_local_time(jfr_buffer *out, sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    struct tm parts = {0};
    if (text && strptime(text, "%Y-%m-%dT%H:%M:%S", &parts) &&
        localtime_r(&(time_t){timegm(&parts)}, &parts))
        jfr_buffer_printf(out, "%02d:%02d:%02d", parts.tm_hour, parts.tm_min, parts.tm_sec);
    else
        put_result_text(out, row, column);
}

typedef struct {
    const char *ending; /* Of a column's name. */
    void (*put)(jfr_buffer *out, sqlite3_stmt *row, int column);
    const char *symbol;
} unit;

static const unit units[] = {
    {"_utc", put_local_time, ""},    {"_ns", put_duration, ""},
    {"_bytes", put_bytes, ""},       {"_bytes_per_s", put_bytes, "/s"},
    {"_bits", put_bits, ""},         {"_bits_per_s", put_bits, "/s"},
    {"_fraction", put_percent, "%"}, {"_hz", put_result_text, " Hz"},
    {"_address", put_address, ""},   {"", put_number, ""},
};

typedef struct {
    jfr_string heading;
    const unit *unit;
} shown_column;

typedef struct {
    sqlite3_stmt *row;
    shown_column *columns;
    int first, count;
    grid table;
    jfr_buffer out, cell;
} view_writer;

static shown_column describe_column(sqlite3_stmt *statement, int column)
{
    shown_column shown = {jfr_string_of(sqlite3_column_name(statement, column)), units};
    while (*shown.unit->ending && !cut_ending(&shown.heading, shown.unit->ending))
        shown.unit++;
    return shown;
}

/* Gives whether it is a number. */
static bool make_cell(view_writer *writer, int column)
{
    const unit *of = writer->columns[column].unit;
    int type = sqlite3_column_type(writer->row, column);
    bool is_number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
    writer->cell.size = 0;
    if (type == SQLITE_NULL) {
        jfr_buffer_put_text(&writer->cell, "N/A");
    } else if (is_number || *of->ending) {
        of->put(&writer->cell, writer->row, column);
        jfr_buffer_put_text(&writer->cell, of->symbol);
    } else {
        put_result_text(&writer->cell, writer->row, column);
    }
    writer->out.failed |= writer->cell.failed;
    return is_number;
}

static void put_form(view_writer *writer)
{
    for (int column = writer->first; column < writer->count; column++) {
        jfr_buffer_put_visible(&writer->out, writer->columns[column].heading);
        jfr_buffer_put_text(&writer->out, ": ");
        make_cell(writer, column);
        put_visible_lines(&writer->out, jfr_buffer_string(&writer->cell), "  ");
        jfr_buffer_put_u8(&writer->out, '\n');
    }
}

static void add_table_row(view_writer *writer)
{
    for (int column = writer->first; column < writer->count; column++) {
        bool is_number = make_cell(writer, column);
        grid_add(&writer->table, jfr_buffer_string(&writer->cell), is_number);
    }
    if (grid_is_full(&writer->table))
        grid_write(&writer->table, &writer->out);
}

jfr_status write_view_text(sql_engine *engine, sqlite3_stmt *statement, const view *shown,
                           text_layout layout, bool has_one_jvm, jfr_output *output,
                           uint64_t *row_count, jfr_error *err)
{
    view_writer writer = {.row = statement, .count = sqlite3_column_count(statement)};
    if (!(writer.columns = calloc((size_t)writer.count, sizeof *writer.columns)))
        return jfr_fail_nomem(err);
    for (int column = 0; column < writer.count; column++)
        writer.columns[column] = describe_column(statement, column);
    writer.first = has_one_jvm && writer.count > 1 && jfr_string_is(writer.columns->heading, "jvm");
    grid_init(&writer.table, (size_t)(writer.count - writer.first), layout);
    for (int column = writer.first; column < writer.count; column++)
        grid_add(&writer.table, writer.columns[column].heading, false);

    jfr_status status;
    for (*row_count = 0; (status = sql_step(engine, statement, err)) == JFR_OK; ++*row_count) {
        if (*row_count == 0) {
            jfr_buffer_put_visible(&writer.out, shown->title);
            jfr_buffer_put_u8(&writer.out, '\n');
        }
        if (*row_count == 0 || shown->is_form)
            jfr_buffer_put_u8(&writer.out, '\n');
        (shown->is_form ? put_form : add_table_row)(&writer);
        if (!jfr_output_drain_if_full(output, &writer.out))
            break;
    }
    if (status == JFR_END && *row_count > 0 && !shown->is_form)
        grid_write(&writer.table, &writer.out);
    jfr_output_drain(output, &writer.out);
    grid_free(&writer.table);
    jfr_buffer_free(&writer.out);
    jfr_buffer_free(&writer.cell);
    free(writer.columns);
    return status == JFR_END ? JFR_OK : status;
}
