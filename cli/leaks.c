#include "analysis/leaks/leaks.h"
#include "cli/support/report.h"

enum {
    DEFAULT_GROUPS = 10,
    DEFAULT_FRAMES = 8,
};

typedef struct {
    leak_options analysis;
    bool json;
    int64_t groups, frames;
} leaks_settings;

static jfr_status analyse(leak_analysis *analysis, jfr_dataset *dataset, jfr_error *err)
{
    JFR_TRY(jfr_dataset_scan(dataset, leak_analysis_visitor(analysis), 1, err));
    return leak_analysis_finish(analysis, dataset, err);
}

static jfr_status write_report(jfr_dataset *dataset, const void *options, jfr_output *output,
                               jfr_error *err)
{
    const leaks_settings *leaks = options;
    leak_analysis *analysis = leak_analysis_new(&leaks->analysis);
    jfr_status status = analysis ? analyse(analysis, dataset, err) : jfr_fail_nomem(err);
    if (status == JFR_OK) {
        jfr_buffer text = {0};
        leak_report_limits limits = {leaks->groups ? (size_t)leaks->groups : SIZE_MAX,
                                     (size_t)leaks->frames};
        (leaks->json ? leaks_put_json : leaks_put_text)(&text, analysis, limits);
        jfr_output_drain(output, &text);
        jfr_buffer_free(&text);
        leaks_report_notes(analysis, &dataset->listener);
    }
    leak_analysis_free(analysis);
    return status;
}

int leaks_command(int argc, char **argv)
{
    report_settings settings = {0};
    leaks_settings leaks = {.groups = DEFAULT_GROUPS, .frames = DEFAULT_FRAMES};
    const cli_option options[] = {
        OPTION_COUNT("top", 0, "N", &leaks.groups, "Show N groups, or all for 0 (default: 10)"),
        OPTION_COUNT("stack-depth", 0, "N", &leaks.frames,
                     "Show N frames of each stack, and the first application frame (default: 8)"),
        OPTION_TEXT("application", 0, "FILTER", &leaks.analysis.application,
                    "Your own classes, such as 'com.acme.*' (default: all but the JDK's)"),
        OPTION_FLAG("json", 0, &leaks.json, "Write JSON"),
        TIME_RANGE_OPTIONS(&settings.input),
        REPORT_OPTIONS(&settings),
        {0},
    };
    const cli_command command = {
        .name = "jfrkit leaks",
        .usage = "[options] INPUT...",
        .summary = "Tells what is leaking, where it was allocated, and who holds it. Live objects "
                   "are grouped by allocation site and holder, and steady growth ranks first.",
        .options = options,
        .epilogue = "Examples:\n"
                    "  jfrkit leaks app.jfr\n"
                    "  jfrkit leaks --application 'com.acme.*' monday.jfr tuesday.jfr\n",
    };
    cli_words inputs;
    int exit_status;
    if (!cli_parse(&command, argc, argv, &inputs, &exit_status))
        return exit_status;
    return cli_write_report(inputs, &settings, write_report, &leaks);
}
