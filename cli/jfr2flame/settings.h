/* What the options of jfr2flame ask for. */
#ifndef JFRKIT_CLI_SETTINGS_H
#define JFRKIT_CLI_SETTINGS_H

#include "cli/jfr2flame/output_formats.h"
#include "cli/support/cli.h"
#include "convert/formats/format.h"
#include "profile/collect/collect.h"

#define DEFAULT_TAIL 0.1

typedef struct {
    const output_format *output_format; /* NULL until it is known. */
    const char *out;
    bool kinds[KIND_COUNT];
    bool lines, bci, classify, split;
    option_list include, exclude, resources;
    int64_t skip, body_limit;
    double grain;
    input_settings input;
    collect_options collect;
    format_options format;
} settings;

/* As cli_parse(). Free the settings either way. */
bool settings_parse(settings *s, int argc, char **argv, cli_words *arguments, int *exit_status);
void settings_free(settings *s);

/* Checks the options against each other and against the format, which is now set, and completes
 * `collect` and `format`. */
jfr_status settings_complete(settings *s, jfr_error *err);

#endif
