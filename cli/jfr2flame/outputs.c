#include "cli/jfr2flame/outputs.h"

#include "cli/jfr2flame/earlier_output.h"
#include "convert/convert.h"

typedef struct {
    cli_words inputs;
    jfr_output *current;
    cli_output_set written;
    bool failed;
} checked_outputs;

static jfr_status set_current_aside(checked_outputs *outputs, jfr_error *err)
{
    jfr_output *output = outputs->current;
    outputs->current = NULL;
    return cli_output_set_aside(&outputs->written, output, err);
}

static jfr_status open_next(checked_outputs *outputs, const char *path, cli_output_opts opts,
                            jfr_error *err)
{
    if (outputs->current) {
        JFR_TRY(set_current_aside(outputs, err));
        JFR_TRY(check_replaceable(path, "move it, or name another output", err));
    }
    return cli_output_open(&outputs->current, path, outputs->inputs, opts, err);
}

static jfr_status open_checked(void *context, const char *path, jfr_output_opts opts,
                               bool is_binary, jfr_output **out, jfr_error *err)
{
    checked_outputs *outputs = context;
    jfr_status status = open_next(outputs, path, (cli_output_opts){opts, is_binary}, err);
    outputs->failed |= status != JFR_OK;
    *out = outputs->current;
    return status;
}

static jfr_status close_checked(void *context, jfr_status status, jfr_error *err)
{
    checked_outputs *outputs = context;
    jfr_status closed = status == JFR_OK ? set_current_aside(outputs, err)
                                         : cli_output_close(outputs->current, status, NULL, err);
    closed = cli_output_set_close(&outputs->written, closed, err);
    outputs->failed |= closed != status;
    return closed;
}

jfr_status convert_checked(conversion *c, cli_words inputs, const char *output, bool *output_failed,
                           jfr_error *err)
{
    checked_outputs outputs = {.inputs = inputs};
    jfr_status status =
        convert_with(c, output, &(output_handler){open_checked, close_checked, &outputs}, err);
    *output_failed = outputs.failed;
    return status;
}
