/* All that a command needs. A whole one looks like this:
 *
 *     int summary_command(int argc, char **argv)
 *     {
 *         input_settings input = {0};
 *         bool json = false;
 *         const cli_option options[] = {
 *             OPTION_FLAG("json", 0, &json, "Write JSON"),
 *             INPUT_OPTIONS(&input),
 *             {0},
 *         };
 *         const cli_command command = {.name = "jfrkit summary", .usage = "[options] INPUT...",
 *                                      .summary = "Tells what is there.", .options = options};
 *         cli_words inputs;
 *         int exit_status;
 *         if (!cli_parse(&command, argc, argv, &inputs, &exit_status))
 *             return exit_status;
 *
 *         jfr_error err;
 *         walk_options walk;
 *         jfr_output *output = NULL;
 *         jfr_status status = cli_walk_open(&walk, inputs, &input, &err);
 *         if (status == JFR_OK)
 *             status = cli_output_open(&output, "-", inputs, (cli_output_opts){0}, &err);
 *         if (status == JFR_OK)
 *             status = summarize(&walk, json, output, &err);
 *         cli_walk_close(&walk);
 *         return console_finish(cli_output_close(output, status, NULL, &err), &err);
 *     }
 */
#ifndef JFRKIT_CLI_H
#define JFRKIT_CLI_H

#include "cli/support/console.h"
#include "cli/support/inputs.h"
#include "cli/support/options.h"
#include "cli/support/outputs.h"

/* The subcommands of jfrkit. argv[0] is the subcommand's name, and the result is an exit status. */
int leaks_command(int argc, char **argv);
int metadata_command(int argc, char **argv);
int print_command(int argc, char **argv);
int record_command(int argc, char **argv);
int shrink_command(int argc, char **argv);
int summary_command(int argc, char **argv);
int table_command(int argc, char **argv);

#endif
