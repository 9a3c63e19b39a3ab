/* What --help and --version print. Each function gives an exit status. */
#ifndef JFRKIT_CLI_HELP_H
#define JFRKIT_CLI_HELP_H

#include "cli/support/options.h"

/* The common options are listed after the command's own. */
int print_help(const cli_command *command, const cli_option *common);
int print_version(const char *command);

#endif
