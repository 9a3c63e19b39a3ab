#include "cli/support/queries.h"

#include "base/file_names.h"
#include "convert/query_inputs.h"

#include <unistd.h>

bool cli_output_is_named(const char *path, const char *ending)
{
    jfr_string name = jfr_string_of(path);
    cut_compression(&name);
    return cut_ending(&name, ending);
}

bool cli_output_is_terminal(const char *path)
{
    int fd = jfr_output_descriptor(path ? path : "-");
    return (fd >= 0 && isatty(fd)) || (path && strcmp(path, "/dev/tty") == 0);
}

static results_options results_options_of(const query_settings *settings)
{
    const char *out = settings->report.out;
    bool has_tabs = cli_output_is_named(out, ".tsv");
    bool is_csv =
        settings->csv || (!settings->json && (has_tabs || cli_output_is_named(out, ".csv")));
    bool is_json = settings->json || cli_output_is_named(out, ".json");
    return (results_options){
        is_csv    ? RESULTS_CSV
        : is_json ? RESULTS_JSON
                  : RESULTS_TEXT,
        {.has_tabs = has_tabs,
         .keeps_formulas = settings->keeps_formulas,
         .is_for_terminal = cli_output_is_terminal(out)},
    };
}

static jfr_status load(sql_engine *engine, profile *model, cli_words inputs,
                       const report_settings *settings, jfr_error *err)
{
    jfr_dataset_opts opts = settings->input;
    jfr_status status = cli_set_inputs(&opts, inputs, err);
    if (status == JFR_OK)
        status = load_query_inputs(engine, model, &opts, settings->out ? settings->out : "-", err);
    free((void *)opts.inputs);
    return status;
}

int cli_run_queries(cli_words inputs, const query_settings *settings, const query_steps *steps)
{
    if (settings->csv && settings->json)
        return console_usage_error("choose one of --csv and --json");
    results_options results = results_options_of(settings);
    sql_options options = settings->engine;
    options.memory_bytes = (size_t)settings->memory_bytes;
    jfr_error err;
    jfr_output *output = NULL;
    sql_engine *engine = NULL;
    profile *model = profile_new();
    jfr_status status = model ? sql_engine_new(&engine, &options, &err) : jfr_fail_nomem(&err);
    if (status == JFR_OK)
        status = steps->declare(steps->context, engine, &err);
    if (status == JFR_OK && inputs.count > 0)
        status = cli_check_inputs(inputs, &err);
    if (status == JFR_OK)
        status = cli_open_report(&output, inputs, &settings->report, &err);
    if (status == JFR_OK && inputs.count > 0)
        status = load(engine, model, inputs, &settings->report, &err);
    if (status == JFR_OK)
        status = steps->write(steps->context, engine, &results, output, &err);
    sql_engine_free(engine);
    profile_free(model);
    return console_finish(cli_output_close(output, status, NULL, &err), &err);
}
