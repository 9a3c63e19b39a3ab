#include "analysis/reports.h"
#include "cli/support/report.h"

static jfr_status write_report(jfr_dataset *dataset, const void *options, jfr_output *output,
                               jfr_error *err)
{
    return write_metadata(dataset, options, output, err);
}

int metadata_command(int argc, char **argv)
{
    report_settings settings = {0};
    metadata_options metadata = {0};
    const cli_option options[] = {
        EVENT_FILTER_OPTIONS(&metadata.filter),
        OPTION_FLAG("json", 0, &metadata.json, "Write JSON"),
        REPORT_OPTIONS(&settings),
        {0},
    };
    const cli_command command = {
        .name = "jfrkit metadata",
        .usage = "[options] INPUT...",
        .summary = "Lists the types that recordings declare, with their fields and units.",
        .options = options,
        .epilogue = "Examples:\n"
                    "  jfrkit metadata --events GarbageCollection app.jfr\n",
    };
    cli_words inputs;
    int exit_status;
    if (!cli_parse(&command, argc, argv, &inputs, &exit_status))
        return exit_status;
    return cli_write_report(inputs, &settings, write_report, &metadata);
}
