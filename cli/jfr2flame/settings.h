/* What the options of jfr2flame ask for. */
#ifndef JFRKIT_CLI_JFR2FLAME_SETTINGS_H
#define JFRKIT_CLI_JFR2FLAME_SETTINGS_H

#include "cli/support/cli.h"
#include "convert/formats/format.h"

typedef struct {
    const output_format *output_format; /* NULL until it is known. */
    const char *out;
    bool kinds[KIND_COUNT];
    option_list include, exclude, resources, spans, labels, by_labels;
    jfr_buffer kind_names;
    jfr_dataset_opts input; /* Without the inputs themselves. */
    jfr_convert_opts convert;
} settings;

/* As cli_parse(). Free the settings either way. */
bool settings_parse(settings *s, int argc, char **argv, cli_words *arguments, int *exit_status);
void settings_free(settings *s);

static inline bool is_diff(const settings *s)
{
    return s->convert.flags & JFR_CONVERT_DIFF;
}

#endif
