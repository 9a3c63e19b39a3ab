#include "analysis/sql/functions.h"

#include "analysis/sql/virtual_table.h"
#include "base/clamped.h"
#include "dataset/java_names.h"
#include "profile/transform/pattern.h"

int sql_add_function_list(sqlite3 *db, const sql_function *functions, size_t count, void *data)
{
    int result = SQLITE_OK;
    for (const sql_function *each = functions; each < functions + count && result == SQLITE_OK;
         each++)
        result = sqlite3_create_function(db, each->name, each->argument_count, SQL_PURE_FUNCTION,
                                         data, each->call, NULL, NULL);
    return result;
}

static jfr_string text_of(sqlite3_value *value)
{
    const char *text = (const char *)sqlite3_value_text(value);
    return (jfr_string){text, (size_t)sqlite3_value_bytes(value)};
}

static int64_t integer_of(sqlite3_value *value)
{
    return sqlite3_value_type(value) == SQLITE_FLOAT ? round_clamped(sqlite3_value_double(value))
                                                     : sqlite3_value_int64(value);
}

static void put_duration(jfr_buffer *out, sqlite3_value *value)
{
    put_rounded_duration(out, integer_of(value));
}

static void put_bytes(jfr_buffer *out, sqlite3_value *value)
{
    jfr_put_size(out, sqlite3_value_double(value));
}

static void put_percent(jfr_buffer *out, sqlite3_value *value)
{
    jfr_buffer_printf(out, "%.1f%%", 100 * sqlite3_value_double(value));
}

static void put_count(jfr_buffer *out, sqlite3_value *value)
{
    put_grouped(out, integer_of(value));
}

static void put_time(jfr_buffer *out, sqlite3_value *value)
{
    put_iso_time(out, &(calendar){0}, integer_of(value));
}

static void put_parameter_list(jfr_buffer *out, sqlite3_value *descriptor)
{
    put_parameters(out, text_of(descriptor));
}

typedef struct {
    const char *name;
    void (*put)(jfr_buffer *out, sqlite3_value *value);
} formatter;

static void call_formatter(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL)
        return;
    jfr_buffer text = {0};
    ((const formatter *)sqlite3_user_data(context))->put(&text, arguments[0]);
    sql_set_result(context, sql_text(jfr_buffer_string(&text)), &text);
    jfr_buffer_free(&text);
}

static void free_pattern(void *compiled)
{
    pattern_free(compiled);
}

/* SQLite turns `text REGEXP pattern` into regexp(pattern, text). */
static void call_regexp(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    jfr_string source = text_of(arguments[0]), text = text_of(arguments[1]);
    if (!source.data || !text.data)
        return;
    jfr_error err;
    pattern *kept = sqlite3_get_auxdata(context, 0), *compiled = kept;
    bool matches;
    if ((kept || pattern_compile(&compiled, source.data, &err) == JFR_OK) &&
        pattern_match(compiled, text, &matches, &err) == JFR_OK)
        sqlite3_result_int(context, matches);
    else if (err.status == JFR_NOMEM)
        sqlite3_result_error_nomem(context);
    else
        sqlite3_result_error(context, err.message, -1);
    if (compiled && !kept)
        sqlite3_set_auxdata(context, 0, compiled, free_pattern);
}

int sql_add_text_functions(sqlite3 *db)
{
    static const formatter formatters[] = {
        {"format_duration", put_duration}, {"format_bytes", put_bytes},
        {"format_percent", put_percent},   {"format_count", put_count},
        {"format_time", put_time},         {"format_parameters", put_parameter_list},
    };
    int result = sql_add_function_list(db, &(sql_function){"regexp", 2, call_regexp}, 1, NULL);
    for (size_t at = 0; at < JFR_COUNT_OF(formatters) && result == SQLITE_OK; at++)
        result = sql_add_function_list(db, &(sql_function){formatters[at].name, 1, call_formatter},
                                       1, (void *)&formatters[at]);
    return result;
}
