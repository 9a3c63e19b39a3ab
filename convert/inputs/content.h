/* Detects what an input holds, under any compression, without consuming any of it. */
#ifndef JFRKIT_CONVERT_INPUTS_CONTENT_H
#define JFRKIT_CONVERT_INPUTS_CONTENT_H

#include "base/file_names.h"

#include <sys/types.h>

typedef enum {
    CONTENT_OTHER,
    CONTENT_RECORDING, /* Or a container that may hold one. */
    CONTENT_COLLAPSED,
    CONTENT_PAGE,
} content_kind;

enum {
    CONTENT_PROBE_BYTES = 64 << 10
};

/* By its first bytes. Content that cannot be inspected counts as a recording. */
content_kind content_of(const void *start, size_t size);

/* A file, a pipe or "-". Where the content says nothing or cannot be seen, the name decides. */
content_kind probe_input(const char *path);

/* By content alone. Anything but a regular file is CONTENT_OTHER. */
content_kind probe_file(const char *path);

/* CONTENT_RECORDING if there is one in or below the directory, else the first text's kind. */
content_kind probe_directory(const char *path);

/* Reads the start of a regular file, decompressed. Gives the size, or -1 if nothing can be seen. */
ssize_t read_file_start(const char *path, uint8_t start[CONTENT_PROBE_BYTES]);

#endif
