/* Commands as text: from the C API, and from callers that cannot take an error. */
#ifndef JFRKIT_AGENT_SESSION_COMMANDS_H
#define JFRKIT_AGENT_SESSION_COMMANDS_H

#include "base/error.h"

/* Runs a command for a caller that cannot take an error: the outcome goes to the command's reply
 * file, or else a failure or a status goes to standard error. */
jfr_status agent_run_command(const char *command);

#endif
