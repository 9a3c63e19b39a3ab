#include "base/stream.h"

#include "base/macros.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FREE_EXPANSION_BYTES = 128 << 20,
    MAX_EXPANSION = 500,
    MAX_PULL_BYTES = 16 << 20,
};

typedef struct {
    jfr_stream stream;
    int fd;
} fd_stream;

typedef struct {
    jfr_stream stream;
    const uint8_t *data;
    size_t size;
} memory_stream;

jfr_stream *jfr_stream_new(size_t struct_size, jfr_stream *below)
{
    jfr_stream *stream = malloc(struct_size + JFR_STREAM_LOOKAHEAD_BYTES);
    if (stream) {
        memset(stream, 0, struct_size);
        stream->below = below;
        stream->ahead = (uint8_t *)stream + struct_size;
    }
    return stream;
}

jfr_stream *jfr_stream_pop(jfr_stream *stream)
{
    jfr_stream *below = stream->below;
    if (stream->destroy)
        stream->destroy(stream);
    free(stream);
    return below;
}

static size_t pull_from_fd(jfr_stream *stream, uint8_t *to, size_t room)
{
    int fd = ((fd_stream *)stream)->fd;
    for (;;) {
        ssize_t got = read(fd, to, room);
        if (got >= 0)
            return (size_t)got;
        if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1);
        } else if (errno != EINTR) {
            jfr_error_set_os(&stream->failure, errno, "cannot be read");
            return 0;
        }
    }
}

jfr_stream *jfr_stream_of_fd(int fd)
{
    jfr_stream *stream = jfr_stream_new(sizeof(fd_stream), NULL);
    if (stream) {
        stream->pull = pull_from_fd;
        ((fd_stream *)stream)->fd = fd;
    }
    return stream;
}

static size_t pull_from_memory(jfr_stream *stream, uint8_t *to, size_t room)
{
    const memory_stream *memory = (memory_stream *)stream;
    size_t size = JFR_MIN(room, memory->size - stream->pulled_bytes);
    if (size)
        memcpy(to, memory->data + stream->pulled_bytes, size);
    return size;
}

jfr_stream *jfr_stream_of_memory(const void *data, size_t size)
{
    jfr_stream *stream = jfr_stream_new(sizeof(memory_stream), NULL);
    if (stream) {
        stream->pull = pull_from_memory;
        ((memory_stream *)stream)->data = data;
        ((memory_stream *)stream)->size = size;
    }
    return stream;
}

/* Recordings compress to between a third and a fiftieth; a decompression bomb to a thousandth or
 * less. So one is stopped long before it has cost gigabytes. */
static bool expands_too_much(const jfr_stream *stream)
{
    if (stream->pulled_bytes <= FREE_EXPANSION_BYTES)
        return false;
    const jfr_stream *raw = stream;
    while (raw->below)
        raw = raw->below;
    return (stream->pulled_bytes - FREE_EXPANSION_BYTES) / MAX_EXPANSION > raw->pulled_bytes;
}

static size_t pull(jfr_stream *stream, uint8_t *to, size_t room)
{
    size_t got = stream->ended ? 0 : stream->pull(stream, to, JFR_MIN(room, MAX_PULL_BYTES));
    stream->pulled_bytes += got;
    if (got > 0 && expands_too_much(stream))
        jfr_error_set(
            &stream->failure, JFR_LIMIT,
            "the data expands over %d times, as no recording does; if it is one, unpack it first",
            MAX_EXPANSION);
    stream->ended = got == 0 || stream->failure.status != JFR_OK;
    return got;
}

size_t jfr_stream_peek(jfr_stream *stream, size_t wanted, const uint8_t **bytes)
{
    size_t held = stream->ahead_to - stream->ahead_from;
    if (held < wanted) {
        memmove(stream->ahead, stream->ahead + stream->ahead_from, held);
        while (held < wanted && !stream->ended)
            held += pull(stream, stream->ahead + held, JFR_STREAM_LOOKAHEAD_BYTES - held);
        stream->ahead_from = 0;
        stream->ahead_to = held;
    }
    *bytes = stream->ahead + stream->ahead_from;
    return held;
}

size_t jfr_stream_read(jfr_stream *stream, uint8_t *to, size_t size)
{
    size_t done = 0;
    for (size_t got = 1; done < size && got > 0; done += got) {
        bool has_lookahead = stream->ahead_from < stream->ahead_to;
        if (to && !has_lookahead && size - done >= JFR_STREAM_LOOKAHEAD_BYTES) {
            got = pull(stream, to + done, size - done);
            continue;
        }
        const uint8_t *bytes;
        got = jfr_stream_peek(stream, 1, &bytes);
        got = JFR_MIN(got, size - done);
        if (to)
            memcpy(to + done, bytes, got);
        jfr_stream_take(stream, got);
    }
    return done;
}

void jfr_stream_fail_early_end(jfr_stream *stream, const char *container)
{
    if (jfr_error_copy(&stream->failure, &stream->below->failure) == JFR_OK)
        jfr_error_set(&stream->failure, JFR_TRUNCATED, "the %s data is cut short", container);
}
