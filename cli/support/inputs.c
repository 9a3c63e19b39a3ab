#include "cli/support/inputs.h"

#include "base/workers.h"
#include "cli/support/console.h"

#include <string.h>
#include <unistd.h>

jfr_status read_jobs(const char *text, void *target, jfr_error *err)
{
    int64_t jobs;
    if (read_count(text, &jobs, NULL) != JFR_OK || jobs < 1 || jobs > JFR_MAX_WORKERS)
        return jfr_fail(err, JFR_INVALID, "expected a number from 1 to %d", JFR_MAX_WORKERS);
    *(unsigned *)target = (unsigned)jobs;
    return JFR_OK;
}

jfr_status read_time_point(const char *text, void *target, jfr_error *err)
{
    return time_point_parse(text, target, err);
}

jfr_status cli_check_inputs(cli_words paths, jfr_error *err)
{
    if (paths.count == 0)
        return jfr_fail(err, JFR_INVALID, "no input was given");
    size_t uses = 0;
    for (size_t at = 0; at < paths.count; at++)
        uses += strcmp(paths.items[at], "-") == 0;
    if (uses > 1)
        return jfr_fail(err, JFR_INVALID, "standard input (-) can be read only once");
    if (uses && isatty(STDIN_FILENO))
        return jfr_fail(err, JFR_INVALID, "standard input (-) is a terminal; pipe a file into it");
    return JFR_OK;
}

jfr_status cli_walk_open(scan_options *walk, cli_words paths, const input_settings *settings,
                         jfr_error *err)
{
    *walk = (scan_options){.jobs = settings->jobs ? settings->jobs : jfr_processor_count(),
                           .keep_duplicates = settings->keep_duplicates,
                           .messages = *console_sink()};
    JFR_TRY(cli_check_inputs(paths, err));
    scan_input *inputs = calloc(paths.count, sizeof *inputs);
    if (!inputs)
        return jfr_fail_nomem(err);
    for (size_t at = 0; at < paths.count; at++)
        inputs[at].path = paths.items[at];
    walk->inputs = inputs;
    walk->input_count = paths.count;
    return JFR_OK;
}

void cli_walk_close(scan_options *walk)
{
    free((void *)walk->inputs);
    *walk = (scan_options){0};
}
