/* All that a command needs. cli_write_report() in report.c shows how the pieces fit. */
#ifndef JFRKIT_CLI_H
#define JFRKIT_CLI_H

#include "cli/support/console.h"
#include "cli/support/inputs.h"
#include "cli/support/options.h"
#include "cli/support/outputs.h"

/* The subcommands of jfrkit. argv[0] is the subcommand's name, and the result is an exit status. */
int analyze_command(int argc, char **argv);
int compare_command(int argc, char **argv);
int leaks_command(int argc, char **argv);
int metadata_command(int argc, char **argv);
int print_command(int argc, char **argv);
int record_command(int argc, char **argv);
int shrink_command(int argc, char **argv);
int sql_command(int argc, char **argv);
int summary_command(int argc, char **argv);
int table_command(int argc, char **argv);
int view_command(int argc, char **argv);

#endif
