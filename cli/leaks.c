#include "analysis/leaks/leaks.h"
#include "analysis/jvm_watch.h"
#include "cli/support/report.h"

enum {
    DEFAULT_GROUPS = 10,
    DEFAULT_FRAMES = 8,
};

typedef struct {
    leak_options analysis;
    time_range range;
    bool json;
    int64_t groups, frames;
} leaks_settings;

static jfr_status analyse(leak_analysis *analysis, const scan_options *walk,
                          const time_range *range, jfr_error *err)
{
    time_window window = {0};
    stream_table streams = {0};
    const scan_visitor visitors[] = {jvm_watch(&streams), *leak_analysis_visitor(analysis)};
    jfr_status status = time_window_open(&window, range, walk, err);
    if (status == JFR_OK)
        status = scan_run(&window.walk, visitors, JFR_COUNT_OF(visitors), &streams, err);
    if (status == JFR_OK)
        status = leak_analysis_finish(analysis, &streams, window.from_ns, window.to_ns, err);
    streams_free(&streams);
    time_window_close(&window);
    return status;
}

static jfr_status write_report(const scan_options *walk, const void *options, jfr_output *output,
                               jfr_error *err)
{
    const leaks_settings *leaks = options;
    leak_analysis *analysis = leak_analysis_new(&leaks->analysis);
    jfr_status status =
        analysis ? analyse(analysis, walk, &leaks->range, err) : jfr_fail_nomem(err);
    if (status == JFR_OK) {
        jfr_buffer text = {0};
        leak_report_limits limits = {leaks->groups ? (size_t)leaks->groups : SIZE_MAX,
                                     (size_t)leaks->frames};
        (leaks->json ? leaks_put_json : leaks_put_text)(&text, analysis, limits);
        jfr_output_drain(output, &text);
        jfr_buffer_free(&text);
        leaks_say_notes(analysis, &walk->messages);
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
        TIME_RANGE_OPTIONS(&leaks.range),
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
