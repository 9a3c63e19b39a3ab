/* Runs one conversion, with the command's checks on each file that it writes. */
#ifndef JFRKIT_CLI_JFR2FLAME_OUTPUTS_H
#define JFRKIT_CLI_JFR2FLAME_OUTPUTS_H

#include "cli/support/cli.h"
#include "convert/conversion.h"

/* *output_failed is set where the failure is not the fault of the inputs. */
jfr_status convert_checked(conversion *c, cli_words inputs, const char *output, bool *output_failed,
                           jfr_error *err);

#endif
