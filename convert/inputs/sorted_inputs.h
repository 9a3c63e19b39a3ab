/* The inputs, divided into recordings and text. */
#ifndef JFRKIT_CONVERT_INPUTS_SORTED_INPUTS_H
#define JFRKIT_CONVERT_INPUTS_SORTED_INPUTS_H

#include "base/arena.h"
#include "dataset/dataset.h"

typedef JFR_VEC(jfr_input) input_list;

/* Zeroed means empty. */
typedef struct {
    input_list recordings; /* And what is neither, for the reader to describe. */
    input_list texts;
    jfr_arena names;
} sorted_inputs;

/* Free them either way. */
jfr_status sort_inputs(sorted_inputs *sorted, const jfr_input *inputs, size_t count,
                       const jfr_listener *listener, jfr_error *err);
void sorted_inputs_free(sorted_inputs *sorted);

#endif
