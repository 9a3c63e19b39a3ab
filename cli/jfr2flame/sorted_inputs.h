/* The inputs, told apart into those for the reader of recordings and those that are text. */
#ifndef JFRKIT_CLI_SORTED_INPUTS_H
#define JFRKIT_CLI_SORTED_INPUTS_H

#include "base/arena.h"
#include "cli/support/options.h"
#include "dataset/scan.h"

/* Zeroed means empty. */
typedef struct {
    JFR_VEC(scan_input) recordings; /* And what is neither, for the reader to describe. */
    JFR_VEC(const char *) texts;
    jfr_arena names;
} sorted_inputs;

/* Free them either way. */
jfr_status sort_inputs(sorted_inputs *sorted, cli_words inputs, const message_sink *messages,
                       jfr_error *err);
void sorted_inputs_free(sorted_inputs *sorted);

#endif
