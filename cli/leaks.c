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
    int64_t fail_above; /* Negative without the option. */
    leak_verdict *verdict;
} leaks_settings;

static jfr_status write_report(jfr_dataset *dataset, const void *options, jfr_output *output,
                               jfr_error *err)
{
    const leaks_settings *leaks = options;
    leak_analysis *analysis;
    jfr_status status = leak_analysis_run(&analysis, dataset, &leaks->analysis, err);
    if (status == JFR_OK) {
        jfr_buffer text = {0};
        leak_report_limits limits = {leaks->groups ? (size_t)leaks->groups : SIZE_MAX,
                                     (size_t)leaks->frames};
        (leaks->json ? leaks_put_json : leaks_put_text)(&text, analysis, limits);
        jfr_output_drain(output, &text);
        jfr_buffer_free(&text);
        *leaks->verdict = leaks_verdict(analysis);
        leaks_report_notes(analysis, &dataset->listener);
    }
    leak_analysis_free(analysis);
    return status;
}

static int apply_gate(const leaks_settings *leaks, int report_status)
{
    const leak_verdict *verdict = leaks->verdict;
    if (leaks->fail_above < 0 || (report_status != STATUS_DONE && report_status != STATUS_DAMAGED))
        return report_status;
    if (verdict->is_in_bytes && verdict->fastest_per_minute > (double)leaks->fail_above) {
        console_failure("--fail-above: a group grows by %.0f bytes a minute",
                        verdict->fastest_per_minute);
        return STATUS_GATE_FAILED;
    }
    if (verdict->doubt || !verdict->is_in_bytes)
        return console_failure("--fail-above cannot be judged: %s",
                               verdict->doubt ? verdict->doubt : "the samples have no weights");
    return report_status;
}

int leaks_command(int argc, char **argv)
{
    report_settings settings = {0};
    leak_verdict verdict = {0};
    leaks_settings leaks = {
        .groups = DEFAULT_GROUPS, .frames = DEFAULT_FRAMES, .fail_above = -1, .verdict = &verdict};
    const cli_option options[] = {
        OPTION_COUNT("top", 0, "N", &leaks.groups, "Show N groups, or all for 0 (default: 10)"),
        OPTION_COUNT("stack-depth", 0, "N", &leaks.frames,
                     "Show N frames of each stack, and the first application frame (default: 8)"),
        OPTION_TEXT("application", 0, "FILTER", &leaks.analysis.application,
                    "Your own classes, such as 'com.acme.*' (default: all but the JDK's)"),
        OPTION_SIZE("fail-above", 0, "SIZE", &leaks.fail_above,
                    "Exit with 4 if anything grows by more than SIZE a minute, and with 1 if the "
                    "data cannot tell"),
        OPTION_FLAG("json", 0, &leaks.json, "Write JSON"),
        TIME_RANGE_OPTIONS(&settings.input),
        REPORT_OPTIONS(&settings),
        {0},
    };
    const cli_command command = {
        .name = "jfrkit leaks",
        .usage = "[options] INPUT...",
        .summary = "Tells what is leaking, where it was allocated, and who holds it. Live objects "
                   "are grouped by their holder, and steady growth ranks first.",
        .options = options,
        .epilogue = "Examples:\n"
                    "  jfrkit leaks app.jfr\n"
                    "  jfrkit leaks --fail-above 1m soak.jfr\n"
                    "  jfrkit leaks --application 'com.acme.*' monday.jfr tuesday.jfr\n",
    };
    cli_words inputs;
    int exit_status;
    if (!cli_parse(&command, argc, argv, &inputs, &exit_status))
        return exit_status;
    return apply_gate(&leaks, cli_write_report(inputs, &settings, write_report, &leaks));
}
