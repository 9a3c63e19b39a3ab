/* What people who come from async-profiler's asprof type. */
#ifndef JFRKIT_CLI_RECORD_ASPROF_H
#define JFRKIT_CLI_RECORD_ASPROF_H

#include "cli/support/options.h"

/* Wrong usage, with the nearest thing that we have, if the word is an option or an action of asprof
 * that we lack. */
jfr_status asprof_check_word(const char *word, jfr_error *err);

/* Adds to an option_list the regular expression for a frame's name, in which * matches anything.
 * The caller frees it. */
option_reader read_frame_pattern;

#endif
