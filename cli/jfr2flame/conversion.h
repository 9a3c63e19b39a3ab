/* One output from its inputs: load, transform, write. */
#ifndef JFRKIT_CLI_CONVERSION_H
#define JFRKIT_CLI_CONVERSION_H

#include "cli/jfr2flame/settings.h"

typedef struct {
    const settings *settings;
    cli_words inputs;
    const char *output;
    unsigned jobs;
    message_sink messages;
    bool output_failed; /* Set where the failure is not the inputs' fault. */
} conversion;

jfr_status convert(conversion *c, jfr_error *err);

/* What loading found out, for the later steps. */
typedef struct {
    profile *model;
    bool has_recordings;
    bool has_text;      /* Some input was collapsed text or a page. */
    bool shows_threads; /* Text had its stacks under threads, so the output has too. */
    profile_kind first_kind;
} loaded_profile;

/* Fills loaded->model, which is new. */
jfr_status load_inputs(const conversion *c, loaded_profile *loaded, jfr_error *err);

#endif
