/* Stacked input streams: a file or memory at the bottom, decompressors or archives on top. */
#ifndef JFRKIT_BASE_STREAM_H
#define JFRKIT_BASE_STREAM_H

#include "base/error.h"

enum {
    JFR_STREAM_LOOKAHEAD_BYTES = 128 << 10
};

typedef struct jfr_stream jfr_stream;

/* Each implementation has this as the first member of its struct. */
struct jfr_stream {
    /* Gives some bytes, or 0 at the end or after setting `failure`. */
    size_t (*pull)(jfr_stream *stream, uint8_t *to, size_t room);
    void (*destroy)(jfr_stream *stream); /* Frees the implementation's own state. May be NULL. */
    jfr_stream *below;
    uint8_t *ahead; /* ahead[ahead_from..ahead_to) has been pulled and not yet taken. */
    size_t ahead_from, ahead_to;
    uint64_t pulled_bytes;
    bool ended;
    jfr_error failure;
};

/* These give NULL when memory runs out. */
jfr_stream *jfr_stream_new(size_t struct_size, jfr_stream *below);
jfr_stream *jfr_stream_of_fd(int fd);
jfr_stream *jfr_stream_of_memory(const void *data, size_t size);

/* Frees this stream alone, and gives the one below. */
jfr_stream *jfr_stream_pop(jfr_stream *stream);

/* Peeks at the next bytes: at least `wanted`, unless the stream ends. */
size_t jfr_stream_peek(jfr_stream *stream, size_t wanted, const uint8_t **bytes);

/* Consumes bytes that were peeked at. */
static inline void jfr_stream_take(jfr_stream *stream, size_t size)
{
    stream->ahead_from += size;
}

/* Gives fewer bytes only at the end. With `to` NULL they are dropped. */
size_t jfr_stream_read(jfr_stream *stream, uint8_t *to, size_t size);

/* For a container whose data stops too soon: the failure below, or else its own truncation. */
void jfr_stream_fail_early_end(jfr_stream *stream, const char *container);

#endif
