#include "analysis/reports.h"
#include "cli/support/report.h"

static jfr_status write_report(jfr_dataset *dataset, const void *options, jfr_output *output,
                               jfr_error *err)
{
    return write_summary(dataset, options, output, err);
}

int summary_command(int argc, char **argv)
{
    report_settings settings = {0};
    summary_options summary = {0};
    const cli_option options[] = {
        OPTION_FLAG("pools", 0, &summary.pools, "Add the entries and bytes of each constant pool"),
        OPTION_FLAG("json", 0, &summary.json, "Write JSON"),
        REPORT_OPTIONS(&settings),
        {0},
    };
    const cli_command command = {
        .name = "jfrkit summary",
        .usage = "[options] INPUT...",
        .summary = "Tells what recordings hold: their JVMs, time span and kinds of profile, and "
                   "the count and bytes of each event type. Several inputs are added up.",
        .options = options,
        .epilogue = "Examples:\n"
                    "  jfrkit summary app.jfr\n"
                    "  jfrkit summary --pools --json recordings/\n",
    };
    cli_words inputs;
    int exit_status;
    if (!cli_parse(&command, argc, argv, &inputs, &exit_status))
        return exit_status;
    return cli_write_report(inputs, &settings, write_report, &summary);
}
