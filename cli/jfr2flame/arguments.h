/* Tells the inputs from the output. */
#ifndef JFRKIT_CLI_ARGUMENTS_H
#define JFRKIT_CLI_ARGUMENTS_H

#include "cli/jfr2flame/settings.h"

typedef struct {
    cli_words inputs;
    const char *output;
    bool is_directory;   /* Each input is converted alone, into the output. */
    jfr_buffer own_name; /* Holds the output if the user named none. The caller frees it. */
} destination;

/* Also sets s->output_format if -o has not. */
jfr_status find_destination(destination *to, settings *s, cli_words arguments, jfr_error *err);

#endif
