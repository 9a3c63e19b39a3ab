/* Reads collapsed stacks, a piece at a time. */
#ifndef JFRKIT_CONVERT_COLLAPSED_INPUT_H
#define JFRKIT_CONVERT_COLLAPSED_INPUT_H

#include "base/diagnostics.h"
#include "convert/formats/text_frames.h"

/* Zero it, and set the stack's model, the name and the messages. */
typedef struct {
    text_stack stack;
    const char *name;
    const jfr_listener *listener;
    jfr_buffer previous; /* The frames of the last good line, which are still on the stack. */
    JFR_VEC(size_t) frame_ends; /* In previous. */
    jfr_buffer repaired;
    uint64_t line_number, good_lines, bad_lines, lines_with_two_values;
    bool after_carriage_return, saw_other_encoding;
} collapsed_input;

/* Takes whole lines. Only the last of the file may lack its line end. */
void collapsed_input_read(collapsed_input *input, jfr_string lines);

/* Fails if there were lines and none could be read. */
jfr_status collapsed_input_finish(collapsed_input *input, jfr_error *err);
void collapsed_input_free(collapsed_input *input);

/* Whether the first part of a file is mostly such lines. */
bool looks_collapsed(jfr_string start);

#endif
