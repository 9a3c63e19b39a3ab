#include "cli/support/report.h"

int cli_write_report(cli_words inputs, const report_settings *settings, report_writer *write,
                     const void *options)
{
    const char *path = settings->out ? settings->out : "-";
    cli_output_opts opts = {.file = {.codec = jfr_codec_of_name(path)}};
    jfr_error err;
    jfr_dataset *dataset = NULL;
    jfr_output *output = NULL;
    jfr_status status = cli_check_inputs(inputs, &err);
    if (status == JFR_OK)
        status = cli_check_not_an_input(path, inputs, &err);
    if (status == JFR_OK)
        status = cli_check_not_a_recording(path, &err);
    if (status == JFR_OK)
        status = cli_output_open(&output, path, inputs, opts, &err);
    if (status == JFR_OK)
        status = cli_dataset_open(&dataset, settings->input, inputs, &err);
    if (status == JFR_OK)
        status = write(dataset, options, output, &err);
    jfr_dataset_close(dataset);
    return console_finish(cli_output_close(output, status, NULL, &err), &err);
}
