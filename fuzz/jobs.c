#include "fuzz/jobs.h"

#include "analysis/leaks/leaks.h"
#include "analysis/reports.h"
#include "fuzz/profiles.h"
#include "fuzz/target.h"
#include "profile/collect/collect.h"
#include "shrink/shrink.h"

typedef jfr_status job_function(const scan_options *walk, const void *options, jfr_output *output,
                                jfr_error *err);

struct job {
    const char *name;
    job_function *run;
    const void *options;
};

typedef struct {
    profile_way way;
    collect_options collect;
} conversion;

static jfr_status fill_model(profile *model, const scan_options *walk, collect_options collect,
                             leak_analysis *leaks, jfr_error *err)
{
    stream_table streams = {0};
    collect.companion = leak_analysis_visitor(leaks);
    jfr_status status = profile_collect(model, walk, &collect, &streams, err);
    if (status == JFR_OK)
        status = leak_analysis_finish(leaks, &streams, INT64_MIN, INT64_MAX, err);
    streams_free(&streams);
    return status;
}

static jfr_status write_leaks(profile *model, const scan_options *walk, leak_analysis *leaks,
                              jfr_output *output, jfr_error *err)
{
    leaks_add_retained(model, leaks, (name_style){0});
    leaks_add_findings(model, leaks);
    leaks_say_notes(leaks, &walk->messages);
    jfr_buffer text = {0};
    leaks_put_text(&text, leaks, (leak_report_limits){.groups = 10, .frames = 8});
    jfr_output_drain(output, &text);
    jfr_buffer_free(&text);
    return model->failed ? jfr_fail_nomem(err) : JFR_OK;
}

/* The report on leaks goes in front of a page, since both need the same analysis. */
static jfr_status convert(const scan_options *walk, const void *options, jfr_output *output,
                          jfr_error *err)
{
    const conversion *how = options;
    profile *model = profile_new();
    leak_analysis *leaks = leak_analysis_new(&(leak_options){0});
    jfr_status status =
        model && leaks ? fill_model(model, walk, how->collect, leaks, err) : jfr_fail_nomem(err);
    if (status == JFR_OK && how->way == AS_PAGE)
        status = write_leaks(model, walk, leaks, output, err);
    if (status == JFR_OK)
        status = write_profile(model, how->way, output, err);
    leak_analysis_free(leaks);
    profile_free(model);
    return status;
}

static jfr_status summarize(const scan_options *walk, const void *options, jfr_output *output,
                            jfr_error *err)
{
    return write_summary(walk, options, output, err);
}

static jfr_status list_types(const scan_options *walk, const void *options, jfr_output *output,
                             jfr_error *err)
{
    return write_metadata(walk, options, output, err);
}

static jfr_status print(const scan_options *walk, const void *options, jfr_output *output,
                        jfr_error *err)
{
    return write_events(walk, options, output, err);
}

static jfr_status tabulate(const scan_options *walk, const void *options, jfr_output *output,
                           jfr_error *err)
{
    return write_table(walk, options, output, err);
}

static jfr_status same_output(void *output, const char *file_name, jfr_output **out, jfr_error *err)
{
    (void)file_name, (void)err;
    *out = output;
    return JFR_OK;
}

static jfr_status tabulate_all(const scan_options *walk, const void *options, jfr_output *output,
                               jfr_error *err)
{
    return write_all_tables(walk, options, &(table_folder){same_output, output}, err);
}

static jfr_status shrink(const scan_options *walk, const void *options, jfr_output *output,
                         jfr_error *err)
{
    scan_options every_chunk = *walk;
    every_chunk.keep_duplicates = true;
    size_report sizes = {0};
    jfr_status status = shrink_run(&every_chunk, options, output, &sizes, err);
    sizes_free(&sizes);
    return status == JFR_END ? JFR_OK : status;
}

enum {
    ALL_KINDS = KIND_BIT(KIND_EVENT) - 1,
    ALL_KEY_FIELDS = KEY_THREAD | KEY_STATE | KEY_SPAN | KEY_PROCESS | KEY_LINE | KEY_BCI,
};

#define CONVERSION(way, ...) convert, (&(const conversion){way, {__VA_ARGS__}})

static const job jobs[] = {
    {"page", CONVERSION(AS_PAGE, .kinds = ALL_KINDS, .key_fields = KEY_THREAD)},
    {"heatmap", CONVERSION(AS_HEATMAP, .kinds = ALL_KINDS, .bucket_ns = 20000000)},
    {"collapsed", CONVERSION(AS_COLLAPSED, .kinds = KIND_BIT(KIND_NATIVE_MEMORY), .leak = true,
                             .range.to = {TIME_FROM_END, -1})},
    {"transformed",
     CONVERSION(AS_TRANSFORMED, .kinds = ALL_KINDS, .first_kind_only = true,
                .key_fields = ALL_KEY_FIELDS, .style = {.simple = true, .norm = true},
                .mark_truncated = true, .states = "run,def")},
    {"pprof", CONVERSION(AS_PPROF, .kinds = KIND_BIT(KIND_EVENT), .key_fields = ALL_KEY_FIELDS,
                         .event = "jdk.ObjectAllocationInNewTLAB", .weight = "tlabSize")},
    {"otlp",
     CONVERSION(AS_OTLP, .kinds = ALL_KINDS, .key_fields = ALL_KEY_FIELDS | KEY_EVENT_TIMES)},
    {"otlp-json", CONVERSION(AS_OTLP_JSON, .kinds = ALL_KINDS, .key_fields = ALL_KEY_FIELDS)},
    {"summary", summarize, &(const summary_options){.pools = true}},
    {"summary-json", summarize, &(const summary_options){.pools = true, .json = true}},
    {"metadata", list_types, &(const metadata_options){.json = false}},
    {"metadata-json", list_types, &(const metadata_options){.json = true}},
    {"print", print, &(const print_options){.stack_depth = 5}},
    {"print-json", print, &(const print_options){.format = PRINT_JSON, .stack_depth = 64}},
    {"table", tabulate,
     &(const table_options){
         .filter.events = "ExecutionSample", .json_lines = true, .sort = "startTime"}},
    {"all-tables", tabulate_all, &(const table_options){.json_lines = false}},
    {"shrink", shrink, &(const shrink_options){.join_bytes = 1 << 20}},
    {"shrink-redacted", shrink,
     &(const shrink_options){.filters = {.redact = true, .last_old_objects = true},
                             .for_compression = true}},
};

size_t job_count(void)
{
    return JFR_COUNT_OF(jobs);
}

const job *job_at(size_t number)
{
    return &jobs[number % job_count()];
}

const job *job_named(const char *name)
{
    const job *task = jobs;
    while (strcmp(task->name, name) != 0)
        REQUIRE(++task < jobs + job_count());
    return task;
}

const char *job_name(const job *task)
{
    return task->name;
}

static void note_damage(void *context, message_level level, const char *text)
{
    job_outcome *outcome = context;
    REQUIRE(text[0]);
    outcome->damaged |= level == MESSAGE_DAMAGE;
}

job_outcome job_run(const job *task, const void *data, size_t size, const char *output_path)
{
    job_outcome outcome = {0};
    scan_options walk = {.inputs = &(scan_input){"input", data, size},
                         .input_count = 1,
                         .jobs = 1,
                         .messages = {.say = note_damage, .context = &outcome}};
    jfr_output *output;
    outcome.status = jfr_output_open(&output, output_path, (jfr_output_opts){0}, &outcome.err);
    if (outcome.status == JFR_OK)
        outcome.status = task->run(&walk, task->options, output, &outcome.err);
    if (outcome.status == JFR_OK)
        outcome.status = jfr_output_commit(output, NULL, &outcome.err);
    else
        jfr_output_abandon(output);
    REQUIRE(outcome.status == JFR_OK || outcome.err.message[0]);
    return outcome;
}
