/* What the commands that write one report on their inputs share. */
#ifndef JFRKIT_CLI_REPORT_H
#define JFRKIT_CLI_REPORT_H

#include "cli/support/cli.h"

/* Zero means default. */
typedef struct {
    jfr_dataset_opts input;
    const char *out;
} report_settings;

#define REPORT_OPTIONS(settings)                                                                   \
    OPTION_TEXT(                                                                                   \
        "out", 0, "FILE", &(settings)->out,                                                        \
        "Write to FILE, not to standard output; a name in .gz, .lz4, .zst or .xz compresses"),     \
        INPUT_OPTIONS(&(settings)->input)

#define EVENT_FILTER_OPTIONS(filter)                                                               \
    OPTION_TEXT("events", 0, "FILTER", &(filter)->events,                                          \
                "Only these event types: simple or full names with commas between them, in "       \
                "which * and ? are wildcards"),                                                    \
        OPTION_TEXT("categories", 0, "FILTER", &(filter)->categories,                              \
                    "Only the event types of these categories, such as GC or 'Java*'")

typedef jfr_status report_writer(jfr_dataset *dataset, const void *options, jfr_output *output,
                                 jfr_error *err);

/* Opens --out or standard output, unless that would replace a recording. */
jfr_status cli_open_report(jfr_output **out, cli_words inputs, const report_settings *settings,
                           jfr_error *err);

/* Gives the exit status. */
int cli_write_report(cli_words inputs, const report_settings *settings, report_writer *write,
                     const void *options);

#endif
