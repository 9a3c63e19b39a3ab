/* Inputs that are text: collapsed stacks, our pages and async-profiler's. Each may be UTF-8 or
 * UTF-16, plain or gzipped. */
#ifndef JFRKIT_CONVERT_TEXT_INPUT_H
#define JFRKIT_CONVERT_TEXT_INPUT_H

#include "base/diagnostics.h"
#include "profile/profile.h"

typedef enum {
    CONTENT_OTHER,
    CONTENT_RECORDING, /* Or a container that may hold one. */
    CONTENT_COLLAPSED,
    CONTENT_PAGE,
} content_kind;

enum {
    CONTENT_PROBE_BYTES = 64 << 10
};

/* Judges a file by its first bytes, of which CONTENT_PROBE_BYTES are enough. */
content_kind content_of(const void *start, size_t size);

/* Adds a page, or else collapsed text, to the model. Our own pages bring their kinds, and all else
 * is KIND_TEXT. Lines that cannot be read are damage. fd stays the caller's. */
jfr_status read_text_input(profile *model, int fd, const char *name, const jfr_listener *listener,
                           jfr_error *err);

#endif
