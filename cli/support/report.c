#include "cli/support/report.h"

jfr_status cli_open_report(jfr_output **out, cli_words inputs, const report_settings *settings,
                           jfr_error *err)
{
    const char *path = settings->out ? settings->out : "-";
    JFR_TRY(cli_check_not_an_input(path, inputs, err));
    JFR_TRY(cli_check_not_a_recording(path, err));
    return cli_output_open(out, path, inputs,
                           (cli_output_opts){.file = {.codec = jfr_codec_of_name(path)}}, err);
}

int cli_write_report(cli_words inputs, const report_settings *settings, report_writer *write,
                     const void *options)
{
    jfr_error err;
    jfr_dataset *dataset = NULL;
    jfr_output *output = NULL;
    jfr_status status = cli_check_inputs(inputs, &err);
    if (status == JFR_OK)
        status = cli_open_report(&output, inputs, settings, &err);
    if (status == JFR_OK)
        status = cli_dataset_open(&dataset, settings->input, inputs, &err);
    if (status == JFR_OK)
        status = write(dataset, options, output, &err);
    jfr_dataset_close(dataset);
    return console_finish(cli_output_close(output, status, NULL, &err), &err);
}
