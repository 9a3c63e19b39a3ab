/* Standard error and the exit status. Any thread may call these. Control characters in a message
 * are shown escaped, since most messages quote something from a file. */
#ifndef JFRKIT_CLI_CONSOLE_H
#define JFRKIT_CLI_CONSOLE_H

#include "base/diagnostics.h"

enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_DAMAGED = 3,     /* Output was written, but from a damaged input. */
    STATUS_GATE_FAILED = 4, /* The command worked, and a limit that the user set was passed. */
};

/* Names the command that leads each message, such as "jfrkit print". cli_parse() calls it. */
void console_start(const char *command);

/* Prints notes and damage, remembers the damage, and shows the progress of long work on a
 * terminal. */
const jfr_listener *console_listener(void);

void console_hide_notes(void);
bool console_notes_are_hidden(void);
bool console_saw_damage(void);
void console_hide_progress(void);

/* Each prints its message and gives its exit status. */
int console_failure(const char *format, ...) JFR_PRINTF(1, 2);
int console_usage_error(const char *format, ...) JFR_PRINTF(1, 2);

/* The exit status of a command that ended so, after printing the error if there is one.
 * JFR_INVALID is wrong usage. A closed pipe is no failure: its reader has all that it wants. */
int console_finish(jfr_status status, const jfr_error *err);

#endif
