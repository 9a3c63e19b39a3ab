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
    *(size_t *)target = (size_t)jobs;
    return JFR_OK;
}

jfr_status read_time_point(const char *text, void *target, jfr_error *err)
{
    JFR_TRY(time_point_parse(text, &(time_point){0}, err));
    return read_text(text, target, err);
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

jfr_status cli_set_inputs(jfr_dataset_opts *opts, cli_words paths, jfr_error *err)
{
    jfr_input *inputs = calloc(paths.count + 1, sizeof *inputs);
    opts->struct_size = sizeof *opts;
    opts->inputs = inputs;
    opts->input_count = paths.count;
    opts->listener = console_listener();
    if (!inputs)
        return jfr_fail_nomem(err);
    for (size_t at = 0; at < paths.count; at++)
        inputs[at].path = paths.items[at];
    return cli_check_inputs(paths, err);
}

jfr_status cli_dataset_open(jfr_dataset **out, jfr_dataset_opts opts, cli_words paths,
                            jfr_error *err)
{
    *out = NULL;
    jfr_status status = cli_set_inputs(&opts, paths, err);
    if (status == JFR_OK)
        status = jfr_dataset_open(out, &opts, err);
    free((void *)opts.inputs);
    return status;
}
