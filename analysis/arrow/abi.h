/* The layouts that Apache Arrow's C data and stream interfaces specify. */
#ifndef JFRKIT_ANALYSIS_ARROW_ABI_H
#define JFRKIT_ANALYSIS_ARROW_ABI_H

#include <stdint.h>

enum {
    ARROW_NULLABLE = 2
};

typedef struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *self);
    void *private_data;
} arrow_schema;

typedef struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *self);
    void *private_data;
} arrow_array;

/* The first two return 0 or an errno. An array with no `release` ends the stream. */
typedef struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *self, arrow_schema *out);
    int (*get_next)(struct ArrowArrayStream *self, arrow_array *out);
    const char *(*get_last_error)(struct ArrowArrayStream *self);
    void (*release)(struct ArrowArrayStream *self);
    void *private_data;
} arrow_stream;

#endif
