/* Turns frames written as text back into the model's classes, methods, lines and threads, so that
 * they merge with the same frames from a recording. Writing them again gives the same text. */
#ifndef JFRKIT_CONVERT_TEXT_FRAMES_H
#define JFRKIT_CONVERT_TEXT_FRAMES_H

#include "profile/profile.h"

/* Cuts a suffix such as _[j] off the name and gives its type; FRAME_PLAIN if there is none. */
frame_type take_type_suffix(jfr_string *name);

/* What one text means in each place of a stack. */
typedef struct {
    profile_frame frame;
    profile_frame as_class; /* At the leaf, or NO_FRAME. */
    uint32_t as_thread;     /* At the root, or 0. */
} text_meaning;

/* A stack that is being read. Zero it and set the model. Failures show in model->failed. */
typedef struct {
    profile *model;
    jfr_interner texts;
    JFR_VEC(text_meaning) meanings; /* By text. */
    JFR_VEC(uint32_t) path;         /* Texts, root first. The reader may shorten it. */
    JFR_VEC(profile_frame) frames;
    jfr_buffer scratch;
} text_stack;

/* Numbers a frame, which is in UTF-8 with its suffix if it has one. JFR_ABSENT when memory runs
 * out, and pushing that fails the model. */
uint32_t text_stack_add_text(text_stack *stack, jfr_string text);
void text_stack_push(text_stack *stack, uint32_t text);

/* Adds the path as it stands, which is not empty, to KIND_TEXT. */
void text_stack_add_sample(text_stack *stack, int64_t value);

void text_stack_free(text_stack *stack);

#endif
