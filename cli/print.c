#include "analysis/reports.h"
#include "cli/support/report.h"

enum {
    DEFAULT_STACK_DEPTH = 5
};

static jfr_status write_report(jfr_dataset *dataset, const void *options, jfr_output *output,
                               jfr_error *err)
{
    return write_events(dataset, options, output, err);
}

int print_command(int argc, char **argv)
{
    report_settings settings = {0};
    print_options print = {0};
    bool json = false, json_lines = false;
    int64_t stack_depth = DEFAULT_STACK_DEPTH;
    const cli_option options[] = {
        OPTION_FLAG("json", 0, &json, "Write one JSON document, as the JDK's `jfr print` does"),
        OPTION_FLAG("jsonl", 0, &json_lines, "Write the same events as JSON, one to a line"),
        OPTION_FLAG("exact", 0, &print.exact, "Do not round times and sizes in text"),
        EVENT_FILTER_OPTIONS(&print.filter),
        OPTION_COUNT("stack-depth", 0, "N", &stack_depth,
                     "Show N frames of each stack trace (default: 5)"),
        TIME_RANGE_OPTIONS(&settings.input),
        REPORT_OPTIONS(&settings),
        {0},
    };
    const cli_command command = {
        .name = "jfrkit print",
        .usage = "[options] INPUT...",
        .summary = "Prints the events of recordings as text or JSON.",
        .options = options,
        .epilogue = "Examples:\n"
                    "  jfrkit print --events 'Thread*' --stack-depth 20 app.jfr\n"
                    "  jfrkit print --jsonl --categories GC --from -30s app.jfr\n",
    };
    cli_words inputs;
    int exit_status;
    if (!cli_parse(&command, argc, argv, &inputs, &exit_status))
        return exit_status;
    if (json && json_lines)
        return console_usage_error("choose one of --json and --jsonl");
    print.format = json ? PRINT_JSON : json_lines ? PRINT_JSON_LINES : PRINT_TEXT;
    print.stack_depth = (size_t)stack_depth;
    return cli_write_report(inputs, &settings, write_report, &print);
}
