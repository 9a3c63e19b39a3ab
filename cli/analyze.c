#include "analysis/analyze.h"
#include "cli/support/queries.h"
#include "convert/load.h"

enum {
    NO_GATE = -1,
};

typedef struct {
    report_settings report;
    bool json;
    int fail_on;
} analyze_settings;

typedef struct {
    profile *text_samples;
    rule_analysis *analysis;
    analysis_result result;
} analyze_run;

static jfr_status read_severity(const char *text, void *target, jfr_error *err)
{
    for (int severity = FINDING_INFO; severity <= FINDING_CRITICAL; severity++) {
        if (strcasecmp(text, finding_severity_name((finding_severity)severity)) == 0) {
            *(int *)target = severity;
            return JFR_OK;
        }
    }
    return jfr_fail(err, JFR_INVALID, "expected info, warning or critical");
}

static jfr_status analyze_recordings(void *context, jfr_dataset *dataset,
                                     const collect_options *collect, profile *model, jfr_error *err)
{
    (void)collect, (void)model;
    analyze_run *run = context;
    return rule_analysis_run(&run->analysis, dataset, &run->result, err);
}

/* Collapsed text and pages are analyzed only if there is no recording, since they name no JVM. */
static jfr_status analyze(analyze_run *run, const jfr_dataset_opts *inputs, const char *out,
                          jfr_error *err)
{
    conversion c;
    JFR_TRY(conversion_init(
        &c, inputs, &JFR_CONVERT_OPTS(.format = "collapsed", .flags = JFR_CONVERT_DOT), out, err));
    c.collect.first_kind_only = false;
    c.scan = analyze_recordings;
    c.scan_context = run;
    loaded_profile loaded = {.model = run->text_samples};
    jfr_status status = load_inputs(&c, out, &loaded, err);
    page_reports_free(&loaded.reports);
    if (status != JFR_OK || !loaded.has_text)
        return status;
    if (run->result.rule_count > 0) {
        diagnose_note(inputs->listener, "text-left-out",
                      "collapsed text and pages are left out beside recordings");
        return JFR_OK;
    }
    rule_analysis_free(run->analysis);
    JFR_TRY(rule_analysis_new(&run->analysis, NULL,
                              &(rule_analysis_options){.samples = run->text_samples}, err));
    return rule_analysis_finish(run->analysis, &run->result, err);
}

static jfr_status write_report(analyze_run *run, cli_words inputs, const analyze_settings *settings,
                               jfr_error *err)
{
    jfr_dataset_opts opts = settings->report.input;
    jfr_output *output = NULL;
    JFR_TRY(cli_check_inputs(inputs, err));
    jfr_status status = cli_set_inputs(&opts, inputs, err);
    if (status == JFR_OK)
        status = cli_open_report(&output, inputs, &settings->report, err);
    if (status == JFR_OK)
        status = analyze(run, &opts, settings->report.out ? settings->report.out : "-", err);
    if (status == JFR_OK) {
        jfr_buffer text = {0};
        bool is_json = settings->json || cli_output_is_named(settings->report.out, ".json");
        (is_json ? analysis_put_document : analysis_put_text)(&text, &run->result);
        jfr_output_drain(output, &text);
        jfr_buffer_free(&text);
    }
    free((void *)opts.inputs);
    return cli_output_close(output, status, NULL, err);
}

static int apply_gate(const analysis_result *result, finding_severity least, int status_so_far)
{
    size_t failures = 0;
    for (size_t at = 0; at < result->finding_count; at++)
        failures += result->findings[at].severity >= least;
    const char *name = finding_severity_name(least);
    if (failures > 0) {
        console_failure("--fail-on %s: %zu finding%s that severe", name, failures,
                        failures == 1 ? " is" : "s are");
        return STATUS_GATE_FAILED;
    }
    if (!result->can_reach[least])
        return console_failure("--fail-on %s: no rule that can be so severe had data to judge",
                               name);
    return status_so_far;
}

static int run_analysis(cli_words inputs, const analyze_settings *settings)
{
    jfr_error err;
    analyze_run run = {.text_samples = profile_new()};
    int status = console_finish(
        run.text_samples ? write_report(&run, inputs, settings, &err) : jfr_fail_nomem(&err), &err);
    if (settings->fail_on != NO_GATE && (status == STATUS_DONE || status == STATUS_DAMAGED))
        status = apply_gate(&run.result, (finding_severity)settings->fail_on, status);
    rule_analysis_free(run.analysis);
    profile_free(run.text_samples);
    return status;
}

int analyze_command(int argc, char **argv)
{
    analyze_settings settings = {.fail_on = NO_GATE};
    const cli_option options[] = {
        OPTION_FLAG("json", 0, &settings.json, "Write JSON"),
        OPTION("fail-on", 0, "SEVERITY", read_severity, int, &settings.fail_on,
               "Exit with 4 if a finding is at least this severe: info, warning or critical. "
               "Exit with 1 if there is no data to judge"),
        TIME_RANGE_OPTIONS(&settings.report.input),
        REPORT_OPTIONS(&settings.report),
        {0},
    };
    const cli_command command = {
        .name = "jfrkit analyze",
        .usage = "[options] INPUT...",
        .summary = "Tells what is wrong in a JVM, worst first: the evidence, the code responsible, "
                   "what to do, and the command that shows more. Rules that lack data are listed "
                   "with the setting that gives it.",
        .options = options,
        .epilogue = "Examples:\n"
                    "  jfrkit analyze app.jfr\n"
                    "  jfrkit analyze --from 1m --fail-on warning load-test.jfr\n",
    };
    cli_words inputs;
    int exit_status;
    if (!cli_parse(&command, argc, argv, &inputs, &exit_status))
        return exit_status;
    return run_analysis(inputs, &settings);
}
