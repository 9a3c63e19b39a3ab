/* Where the bytes were and are. Zeroed means empty. */
#ifndef JFRKIT_SHRINK_SIZES_H
#define JFRKIT_SHRINK_SIZES_H

#include "base/buffer.h"
#include "base/interner.h"

typedef struct {
    uint64_t count, bytes;
} size_sum;

typedef struct {
    size_sum before, after;
} size_line;

typedef struct {
    const char *name;
    bool is_event; /* Otherwise a pool. Its `before` leaves out the unreachable and duplicate. */
    size_line line;
} type_sizes;

typedef struct {
    jfr_interner names;
    JFR_VEC(type_sizes) types; /* By the name's number. */
    size_line chunks, metadata;
    size_sum unreachable, duplicate, undeclared;
} size_report;

/* NULL when memory runs out. The pointer lasts until the next call. */
size_line *sizes_of_type(size_report *sizes, const char *name, bool is_event);

size_line sizes_of_events(const size_report *sizes);

/* A table whose lines add up to the totals. Unless `all`, the smallest types share a line. */
void sizes_put_table(const size_report *sizes, bool all, jfr_buffer *out);
void sizes_put_line(const char *name, const size_line *line, jfr_buffer *out);

void sizes_free(size_report *sizes);

static inline void size_sum_add(size_sum *sum, size_sum more)
{
    sum->count += more.count;
    sum->bytes += more.bytes;
}

#endif
