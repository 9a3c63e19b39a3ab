/* The command line of jfrkit record. */
#ifndef JFRKIT_CLI_RECORD_SETTINGS_H
#define JFRKIT_CLI_RECORD_SETTINGS_H

#include "cli/support/cli.h"
#include "convert/formats/format.h"

typedef enum {
    ACTION_COLLECT, /* A whole recording. */
    ACTION_START,
    ACTION_STOP,
    ACTION_DUMP,
    ACTION_STATUS,
} record_action;

typedef struct {
    record_action action;
    const char *process; /* Its id or its name. */
    const char *library;
    int64_t duration_ns, last_ns; /* -1: none. */
    bool live, roots, loops;
    jfr_buffer options; /* For the agent's start, each after a comma. */

    const char *file;            /* May be NULL, unless there is a format. */
    const output_format *format; /* NULL: the recording itself. */
    bool wants_jfr, annotates;
    jfr_convert_opts convert;
    option_list include, exclude; /* Regular expressions, which it owns. */
} record_settings;

/* As cli_parse(). Free the settings in either case. */
bool record_settings_parse(record_settings *s, int argc, char **argv, int *exit_status);
void record_settings_free(record_settings *s);

#endif
