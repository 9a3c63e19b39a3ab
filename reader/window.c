#include "reader/window.h"

#include <errno.h>
#include <string.h>

enum {
    TRUSTED_BYTES = 1 << 20, /* The most that is allocated before the data has arrived. */
    GROWTH_FACTOR = 4,
};

static bool make_room(jfr_window *window, size_t room)
{
    if (room > window->block.capacity) {
        jfr_block larger = jfr_shared_take_block(window->shared, room);
        if (!larger.data)
            return false;
        if (window->size)
            memcpy(larger.data, window->bytes, window->size);
        free(window->block.data);
        window->block = larger;
    } else if (window->bytes + room > window->block.data + window->block.capacity) {
        memmove(window->block.data, window->bytes, window->size);
    } else {
        return true;
    }
    window->bytes = window->block.data;
    return true;
}

static size_t read_more(jfr_window *window, size_t size)
{
    uint8_t *to = (uint8_t *)window->bytes + window->size;
    if (window->stream) {
        size_t got = jfr_stream_read(window->stream, to, size);
        if (got < size)
            jfr_error_copy(&window->failure, &window->stream->failure);
        return got;
    }
    int64_t got =
        jfr_read_at(window->fd, to, size, window->file_start + window->offset + window->size);
    if (got < 0)
        jfr_error_set_os(&window->failure, errno, "cannot be read");
    return got < 0 ? 0 : (size_t)got;
}

void jfr_window_fill(jfr_window *window, size_t wanted)
{
    while (window->size < wanted && !window->at_end) {
        size_t allowed =
            JFR_MAX(JFR_MAX(TRUSTED_BYTES, window->block.capacity), window->size * GROWTH_FACTOR);
        size_t goal = JFR_MIN(wanted, allowed);
        if (!make_room(window, goal)) {
            jfr_error_set(&window->failure, JFR_NOMEM, "out of memory");
            window->at_end = true;
            return;
        }
        window->size += read_more(window, goal - window->size);
        window->at_end = window->size < goal;
    }
}

void jfr_window_advance(jfr_window *window, uint64_t size)
{
    size_t held = JFR_MIN(size, window->size);
    window->offset += size;
    window->size -= held;
    window->bytes = window->size ? window->bytes + held : window->block.data;
}

jfr_block jfr_window_cut(jfr_window *window, size_t size, size_t extra, size_t advance)
{
    jfr_block block = window->block;
    if (advance == window->size && window->bytes == block.data && size + extra <= block.capacity) {
        window->block = (jfr_block){0};
    } else {
        block = jfr_shared_take_block(window->shared, size + extra);
        if (block.data)
            memcpy(block.data, window->bytes, size);
    }
    jfr_window_advance(window, advance);
    return block;
}

void jfr_window_free(jfr_window *window)
{
    if (window->block.data)
        jfr_shared_return_block(window->shared, window->block);
    *window = (jfr_window){0};
}
