#include "analysis/views/views.h"

#include "analysis/sql/mistakes.h"
#include "analysis/views/format.h"
#include "base/json.h"
#include "base/nearest.h"
#include "base/visible.h"

enum {
    JSON_VERSION = 1,
    HELP_WIDTH = 78,
};

static bool is_all_views(const view_options *options)
{
    return strcmp(options->name, "all-views") == 0;
}

static bool is_all_events(const view_options *options)
{
    return strcmp(options->name, "all-events") == 0;
}

static bool selects(const view_options *options, const sql_file *file)
{
    return is_all_views(options) ? strcmp(file->name, "types") != 0
                                 : strcmp(options->name, file->name) == 0;
}

void put_view_names(jfr_buffer *out)
{
    static const char *const groups[][2] = {{"jvm", "Views of the JVM"},
                                            {"environment", "Views of its environment"},
                                            {"application", "Views of the application"}};
    for (size_t at = 0; at < JFR_COUNT_OF(groups); at++) {
        jfr_buffer_printf(out, "%s:", groups[at][1]);
        size_t width = HELP_WIDTH;
        for (const sql_file *file = view_files; file->name; file++) {
            view each = view_of_file(file);
            jfr_buffer_free(&each.sql);
            if (!jfr_string_is(each.group, groups[at][0]))
                continue;
            bool fits = width + strlen(file->name) < HELP_WIDTH;
            jfr_buffer_printf(out, "%s %s", fits ? "" : "\n ", file->name);
            width = (fits ? width : 1) + 1 + strlen(file->name);
        }
        jfr_buffer_put_text(out, "\n\n");
    }
}

static jfr_status refuse_name(const sql_engine *engine, const char *name, jfr_error *err)
{
    nearest_words nearest = {.word = name};
    for (const sql_file *file = view_files; file->name; file++)
        nearest_words_consider(&nearest, file->name);
    JFR_VEC_FOR_EACH (type, &engine->events.types.list)
        nearest_words_consider(&nearest, type->simple_name);
    jfr_buffer advice = {0};
    if (!put_did_you_mean(&advice, &nearest))
        jfr_buffer_put_text(
            &advice, "; the view 'types' lists the event types, and the help lists the views");
    jfr_error_set(err, JFR_INVALID, "'%s' is neither a view nor an event type%s", name,
                  jfr_buffer_text(&advice));
    jfr_buffer_free(&advice);
    return JFR_INVALID;
}

static jfr_status declare_text(sql_engine *engine, jfr_buffer *text, jfr_error *err)
{
    const char *sql = jfr_buffer_text(text);
    jfr_status status = text->failed ? jfr_fail_nomem(err) : sql_declare(engine, sql, err);
    jfr_buffer_free(text);
    return status;
}

jfr_status views_declare(sql_engine *engine, const view_options *options, jfr_error *err)
{
    for (const sql_file *file = view_files; file->name; file++) {
        if (selects(options, file)) {
            view each = view_of_file(file);
            JFR_TRY(declare_text(engine, &each.sql, err));
        }
    }
    if (engine->queries.list.count > 0)
        return JFR_OK;
    /* A Java name has no dash, so that mistake need not wait for the scan. */
    if (!is_all_events(options) && strpbrk(options->name, "-\""))
        return refuse_name(engine, options->name, err);
    jfr_buffer words = {0};
    jfr_buffer_printf(&words, "%s\"%s\"", EVENT_VIEW_WORDS, options->name);
    JFR_TRY(declare_text(engine, &words, err));
    engine->queries.all.names_every_type = engine->queries.list.items->names_every_type =
        is_all_events(options);
    return JFR_OK;
}

typedef struct {
    sql_engine *engine;
    const view_options *options;
    const results_options *results;
    jfr_output *output;
    bool is_one_of_many;
    size_t written_count;
} view_run;

/* For each of the view's event types that has no events. */
static void put_why_empty(const view_run *run, const view *shown, jfr_buffer *out)
{
    query_set own = {0};
    out->failed |= !query_set_add(&own, (const char *)shown->sql.data);
    const event_types *types = &run->engine->events.types;
    bool has_events = false;
    JFR_VEC_FOR_EACH (type, &types->list) {
        if ((!query_names_table(&own.all, type->name, false) &&
             !query_names_table(&own.all, type->name, true)) ||
            (event_types_find(types, type->simple_name) != type &&
             strcmp(shown->name, type->name) != 0))
            continue;
        has_events |= type->count > 0;
        if (type->count == 0) {
            jfr_buffer_put_text(out, "There are ");
            put_why_no_events(out, run->engine, type);
            jfr_buffer_put_text(out, ".\n");
        }
    }
    if (shown->needs.size > 0 && !has_events)
        jfr_buffer_printf(out, "This view needs %.*s.\n", JFR_STRING_ARGS(shown->needs));
    query_set_free(&own);
}

static void explain_empty(const view_run *run, const view *shown, jfr_buffer *out)
{
    jfr_buffer why = {0};
    put_why_empty(run, shown, &why);
    jfr_string text = jfr_buffer_string(&why);
    text.size -= text.size > 0;
    if (run->results->format == RESULTS_TEXT) {
        jfr_buffer_put_text(out, "No events found for '");
        jfr_buffer_put_visible(out, shown->title);
        jfr_buffer_put_text(out, text.size ? "'.\n  " : "'.");
        put_visible_lines(out, text, "  ");
        jfr_buffer_put_u8(out, '\n');
    } else if (run->results->format == RESULTS_JSON) {
        jfr_buffer_put_text(out, ",\"whyEmpty\":");
        jfr_json_put_string(out, text);
    }
    for (char *line = (char *)jfr_buffer_text(&why), *end;
         run->results->format != RESULTS_TEXT && !run->is_one_of_many && (end = strchr(line, '\n'));
         line = end + 1)
        diagnose_note(&run->engine->listener, "no-events", "%.*s", (int)(end - line), line);
    out->failed |= why.failed;
    jfr_buffer_free(&why);
}

static void put_view_start(const view_run *run, const view *shown, jfr_buffer *out)
{
    if (run->results->format == RESULTS_JSON) {
        jfr_buffer_put_text(out, run->written_count ? ",\n{" : "{");
        if (!run->is_one_of_many)
            jfr_buffer_printf(out, "\"version\":%d,", JSON_VERSION);
        jfr_buffer_put_text(out, "\"view\":");
        jfr_json_put_string(out, jfr_string_of(shown->name));
        jfr_buffer_put_text(out, ",\"title\":");
        jfr_json_put_string(out, shown->title);
        if (run->options->shows_sql) {
            jfr_buffer_put_text(out, ",\"sql\":");
            jfr_json_put_string(out, jfr_buffer_string(&shown->sql));
        }
        jfr_buffer_put_text(out, ",\"rows\":");
    } else if (run->results->format == RESULTS_TEXT) {
        jfr_buffer_put_text(out, run->written_count ? "\n" : "");
        if (run->options->shows_sql) {
            put_visible_lines(out, jfr_buffer_string(&shown->sql), "");
            jfr_buffer_put_text(out, "\n\n");
        }
    }
}

/* Frees the view. */
static jfr_status write_view(view_run *run, view shown, jfr_error *err)
{
    const char *sql = jfr_buffer_text(&shown.sql);
    sqlite3_stmt *statement = NULL;
    jfr_buffer text = {0};
    uint64_t row_count = 0;
    jfr_status status =
        shown.sql.failed ? jfr_fail_nomem(err) : sql_prepare(run->engine, sql, &statement, err);
    if (status == JFR_OK) {
        put_view_start(run, &shown, &text);
        jfr_output_drain(run->output, &text);
        bool has_one_jvm = run->engine->jvms.table.row_count <= 1;
        status =
            run->results->format == RESULTS_TEXT
                ? write_view_text(run->engine, statement, &shown, run->options->layout, has_one_jvm,
                                  run->output, &row_count, err)
                : write_results(run->engine, statement, run->results, run->output, &row_count, err);
    }
    if (status == JFR_OK) {
        if (row_count == 0)
            explain_empty(run, &shown, &text);
        jfr_buffer_put_text(&text, run->results->format == RESULTS_JSON ? "}\n" : "");
        jfr_output_drain(run->output, &text);
        run->written_count++;
    }
    sqlite3_finalize(statement);
    jfr_buffer_free(&text);
    jfr_buffer_free(&shown.sql);
    return status;
}

static jfr_status write_event_view(view_run *run, jfr_error *err)
{
    JFR_TRY(sql_define(run->engine, "", err)); /* From here on the known types are listed too. */
    const event_types *types = &run->engine->events.types;
    if (is_all_events(run->options)) {
        JFR_VEC_FOR_EACH (type, &types->list) {
            if (type->count > 0)
                JFR_TRY(write_view(run, view_of_event_type(type), err));
        }
        return JFR_OK;
    }
    const event_type *type = event_types_find(types, run->options->name);
    if (!type || !query_names_table(&run->engine->queries.all, type->name, false))
        return refuse_name(run->engine, run->options->name, err);
    if (type->type)
        return write_view(run, view_of_event_type(type), err);
    view absent = {.name = type->name, .title = jfr_string_of(type->name)};
    jfr_buffer_printf(&absent.sql, "SELECT * FROM \"%s\"\n", type->name);
    return write_view(run, absent, err);
}

jfr_status views_write(sql_engine *engine, const view_options *options,
                       const results_options *results, jfr_output *output, jfr_error *err)
{
    view_run run = {engine, options, results, output,
                    .is_one_of_many = is_all_views(options) || is_all_events(options)};
    if (run.is_one_of_many && results->format == RESULTS_CSV)
        return jfr_fail(err, JFR_INVALID, "CSV holds one view; name one, or write JSON");
    bool is_list = run.is_one_of_many && results->format == RESULTS_JSON;
    jfr_buffer text = {0};
    if (is_list)
        jfr_buffer_printf(&text, "{\"version\":%d,\"views\":[\n", JSON_VERSION);
    jfr_output_drain(output, &text);
    jfr_buffer_free(&text);
    for (const sql_file *file = view_files; file->name; file++) {
        if (selects(options, file))
            JFR_TRY(write_view(&run, view_of_file(file), err));
    }
    if (run.written_count == 0)
        JFR_TRY(write_event_view(&run, err));
    if (is_list)
        jfr_output_write(output, "]}\n", strlen("]}\n"));
    return JFR_OK;
}
