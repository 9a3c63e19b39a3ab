#include "fuzz/jobs.h"

#include "analysis/leaks/leaks.h"
#include "analysis/reports.h"
#include "analysis/sql/mistakes.h"
#include "analysis/table/table.h"
#include "analysis/views/views.h"
#include "convert/load_runs.h"
#include "fuzz/target.h"
#include "shrink/shrink.h"

#include <jfrkit/convert.h>

static jfr_status report_leaks(jfr_dataset *dataset, const void *options, jfr_output *output,
                               jfr_error *err)
{
    leak_analysis *leaks;
    jfr_status status = leak_analysis_run(&leaks, dataset, options, err);
    if (status == JFR_OK) {
        jfr_buffer text = {0};
        leaks_put_text(&text, leaks, (leak_report_limits){.groups = 10, .frames = 8});
        jfr_output_drain(output, &text);
        jfr_buffer_free(&text);
        leaks_report_notes(leaks, &dataset->listener);
    }
    leak_analysis_free(leaks);
    return status;
}

static jfr_status summarize(jfr_dataset *dataset, const void *options, jfr_output *output,
                            jfr_error *err)
{
    return write_summary(dataset, options, output, err);
}

static jfr_status list_types(jfr_dataset *dataset, const void *options, jfr_output *output,
                             jfr_error *err)
{
    return write_metadata(dataset, options, output, err);
}

static jfr_status print(jfr_dataset *dataset, const void *options, jfr_output *output,
                        jfr_error *err)
{
    return write_events(dataset, options, output, err);
}

static jfr_status tabulate(jfr_dataset *dataset, const void *options, jfr_output *output,
                           jfr_error *err)
{
    return write_table(dataset, options, output, err);
}

static jfr_status same_output(void *output, const char *file_name, jfr_output **out, jfr_error *err)
{
    (void)file_name, (void)err;
    *out = output;
    return JFR_OK;
}

static jfr_status tabulate_all(jfr_dataset *dataset, const void *options, jfr_output *output,
                               jfr_error *err)
{
    return write_all_tables(dataset, options, &(table_folder){same_output, output}, err);
}

static jfr_status scan_for_queries(sql_engine *engine, jfr_dataset *dataset, jfr_error *err)
{
    jfr_visitor visitor = sql_visitor(engine, dataset);
    JFR_TRY(jfr_dataset_scan(dataset, &visitor, 1, err));
    return sql_finish(engine, err);
}

static const sql_options small_engine = {.memory_bytes = 256 << 20};

static jfr_status show_views(jfr_dataset *dataset, const void *options, jfr_output *output,
                             jfr_error *err)
{
    sql_engine *engine;
    JFR_TRY(sql_engine_new(&engine, &small_engine, err));
    jfr_status status = views_declare(engine, options, err);
    if (status == JFR_OK)
        status = scan_for_queries(engine, dataset, err);
    if (status == JFR_OK)
        status = views_write(engine, options, &(results_options){0}, output, err);
    sql_engine_free(engine);
    return status;
}

static int interrupt(void *context)
{
    (void)context;
    return 1;
}

static jfr_status run_query(jfr_dataset *dataset, const void *query, jfr_output *output,
                            jfr_error *err)
{
    sql_engine *engine;
    sqlite3_stmt *statement = NULL;
    JFR_TRY(sql_engine_new(&engine, &small_engine, err));
    jfr_status status = sql_declare(engine, query, err);
    if (status == JFR_OK)
        status = scan_for_queries(engine, dataset, err);
    if (status == JFR_OK)
        status = sql_prepare(engine, query, &statement, err);
    if (status == JFR_OK) {
        /* A recursive query need not end. */
        sqlite3_progress_handler(sqlite3_db_handle(statement), 100000, interrupt, NULL);
        note_missing_data(engine, &dataset->listener);
        status = write_results(engine, statement, &(results_options){.format = RESULTS_JSON},
                               output, NULL, err);
    }
    sqlite3_finalize(statement);
    sql_engine_free(engine);
    return status;
}

static const char *const include[] = {".*[a-z].*"}, *const exclude[] = {".*\\.park"};

#define CONVERSION(...)                                                                            \
    .options = &(const jfr_convert_opts)                                                           \
    {                                                                                              \
        sizeof(jfr_convert_opts), __VA_ARGS__                                                      \
    }

/* The conversions come first. */
static const job jobs[] = {
    {"page", CONVERSION(.format = "html"), .runs_sql = true},
    {"heatmap", CONVERSION(.format = "heatmap", .kinds = "cpu,alloc,live,lock,wait")},
    {"rejoined", CONVERSION(.format = "flat", .flags = JFR_CONVERT_REJOIN)},
    {"spans", CONVERSION(.format = "traces", .flags = JFR_CONVERT_LATENCY, .latency_ns = 1)},
    {"collapsed", CONVERSION(.format = "collapsed", .flags = JFR_CONVERT_LEAK | JFR_CONVERT_TAIL),
     .to = "-1ns"},
    {"transformed",
     CONVERSION(.format = "collapsed", .include = {include, 1}, .exclude = {exclude, 1},
                .states = "run,def", .skip = 1, .grain = 1.5,
                .flags = JFR_CONVERT_TOTAL | JFR_CONVERT_THREADS | JFR_CONVERT_CLASSIFY |
                         JFR_CONVERT_MARK_TRUNCATED | JFR_CONVERT_LINES | JFR_CONVERT_BCI |
                         JFR_CONVERT_SIMPLE | JFR_CONVERT_NORM | JFR_CONVERT_REVERSE)},
    {"pprof",
     CONVERSION(.format = "pprof", .event = "jdk.ObjectAllocationInNewTLAB", .weight = "tlabSize")},
    {"otlp", CONVERSION(.format = "otlp", .flags = JFR_CONVERT_TIMESTAMPS)},
    {"otlp-json", CONVERSION(.format = "otlp-json")},
    {"compare", CONVERSION(.flags = 0), .compare = &(const compare_options){.limit = 20}},
    {"leaks", report_leaks, .options = &(const leak_options){0}},
    {"summary", summarize, .options = &(const summary_options){.pools = true}},
    {"summary-json", summarize, .options = &(const summary_options){.pools = true, .json = true}},
    {"metadata", list_types, .options = &(const metadata_options){.json = false}},
    {"metadata-json", list_types, .options = &(const metadata_options){.json = true}},
    {"print", print, .options = &(const print_options){.stack_depth = 5}},
    {"print-json", print,
     .options = &(const print_options){.format = PRINT_JSON, .stack_depth = 64}},
    {"table", tabulate,
     .options = &(const table_options){.filter.events = "ExecutionSample",
                                       .style.is_json = true,
                                       .sort = "startTime"}},
    {"all-tables", tabulate_all, .options = &(const table_options){.style.is_json = false}},
    {"views", show_views, .options = &(const view_options){"all-views", {80, true, 3}, false},
     .runs_sql = true},
    {"event-views", show_views, .options = &(const view_options){.name = "all-events"},
     .runs_sql = true},
    {"sql", run_query, .options = "SELECT *, app_frame(stackId) FROM ExecutionSample",
     .runs_sql = true},
    {"shrink", .shrink = &(const jfr_shrink_opts){sizeof(jfr_shrink_opts), .join_bytes = 1 << 20}},
    {"shrink-redacted",
     .shrink = &(const jfr_shrink_opts){sizeof(jfr_shrink_opts),
                                        .flags = JFR_SHRINK_REDACT | JFR_SHRINK_LAST_OLD_OBJECTS |
                                                 JFR_SHRINK_NO_JOIN}},
};

size_t job_count(void)
{
    return JFR_COUNT_OF(jobs);
}

const job *job_at(size_t number)
{
    return &jobs[number % job_count()];
}

const job *job_in_turn(size_t turn)
{
    const job *task = job_at(turn);
    return task->runs_sql && turn / job_count() % 32 != 0 ? job_named("heatmap") : task;
}

const job *conversion_at(size_t number)
{
    size_t count = 1;
    while (!jobs[count].run)
        count++;
    return &jobs[number % count];
}

const job *job_named(const char *name)
{
    const job *task = jobs;
    while (strcmp(task->name, name) != 0)
        REQUIRE(++task < jobs + job_count());
    return task;
}

static void note_damage(void *context, const jfr_diagnostic *diagnostic)
{
    job_outcome *outcome = context;
    REQUIRE(diagnostic->code[0] && diagnostic->text[0]);
    outcome->damaged |= diagnostic->severity == JFR_SEVERITY_DAMAGE;
}

/* The redacted job orders its constants as for a compressor. */
static jfr_status shrink(const job *task, jfr_dataset_opts input, jfr_output *output,
                         jfr_error *err)
{
    input.flags |= JFR_DATASET_KEEP_DUPLICATES;
    jfr_codec codec = task->shrink->flags ? JFR_CODEC_LZ4 : JFR_CODEC_NONE;
    size_report sizes = {0};
    jfr_status status = shrink_into(&input, task->shrink, output, codec, &sizes, err);
    sizes_free(&sizes);
    return status;
}

static jfr_status compare(const job *task, jfr_dataset_opts input, jfr_output *output,
                          jfr_error *err)
{
    jfr_input sides[] = {*input.inputs, *input.inputs};
    input.inputs = sides;
    input.input_count = JFR_COUNT_OF(sides);
    compare_options options = *task->compare;
    run_set runs = {0};
    comparison result = {0};
    jfr_status status = load_runs(&runs, &options, &input, task->options, err);
    if (status == JFR_OK)
        status = compare_runs(&result, &runs, &options, input.listener, err);
    if (status == JFR_OK) {
        jfr_buffer text = {0};
        comparison_put_text(&text, &result);
        comparison_put_json(&text, &result);
        jfr_output_drain(output, &text);
        jfr_buffer_free(&text);
    }
    comparison_free(&result);
    run_set_free(&runs);
    return status;
}

static jfr_status run_on_dataset(const job *task, const jfr_dataset_opts *input, jfr_output *output,
                                 jfr_error *err)
{
    jfr_dataset *dataset;
    JFR_TRY(jfr_dataset_open(&dataset, input, err));
    jfr_status status = task->run(dataset, task->options, output, err);
    jfr_dataset_close(dataset);
    return status;
}

static jfr_status run(const job *task, const jfr_dataset_opts *input, const char *output_path,
                      jfr_error *err)
{
    if (!task->shrink && !task->compare && !task->run)
        return jfr_convert(input, task->options, output_path, err);
    jfr_output *output;
    JFR_TRY(jfr_output_open(&output, output_path, (jfr_output_opts){0}, err));
    jfr_status status = task->shrink    ? shrink(task, *input, output, err)
                        : task->compare ? compare(task, *input, output, err)
                                        : run_on_dataset(task, input, output, err);
    if (status == JFR_OK)
        return jfr_output_commit(output, NULL, err);
    jfr_output_abandon(output);
    return status;
}

job_outcome job_run(const job *task, const void *data, size_t size, const char *output_path)
{
    job_outcome outcome = {0};
    jfr_listener listener = {.diagnostic = note_damage, .context = &outcome};
    jfr_input bytes = {"input", data, size};
    jfr_dataset_opts input =
        JFR_DATASET_OPTS(.inputs = &bytes, .input_count = 1, .from = task->from, .to = task->to,
                         .jobs = 1, .listener = &listener);
    outcome.status = run(task, &input, output_path, &outcome.err);
    REQUIRE(outcome.status == JFR_OK || outcome.err.message[0]);
    return outcome;
}
