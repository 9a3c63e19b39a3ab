/* The bytes at the reader's place in one file, held in a block that can become a chunk. */
#ifndef JFRKIT_READER_WINDOW_H
#define JFRKIT_READER_WINDOW_H

#include "base/stream.h"
#include "reader/shared.h"

typedef struct {
    jfr_shared *shared;
    jfr_stream *stream; /* Or NULL for a plain file, which is read in place: */
    int fd;
    uint64_t file_start; /* Where in fd the content begins. */

    uint64_t offset; /* Of bytes[0] in the content. */
    const uint8_t *bytes;
    size_t size;
    jfr_block block;
    bool at_end; /* Nothing follows what is held. */
    jfr_error failure;
} jfr_window;

/* Holds at least `wanted` bytes unless the content ends. Memory grows with what really comes. */
void jfr_window_fill(jfr_window *window, size_t wanted);

/* Moves on. Only a plain file can move past what is held. */
void jfr_window_advance(jfr_window *window, uint64_t size);

/* Hands over a block that begins with the first `size` bytes, and has room for `extra` more. Moves
 * on by `advance`. The block has no data when memory runs out. */
jfr_block jfr_window_cut(jfr_window *window, size_t size, size_t extra, size_t advance);

void jfr_window_free(jfr_window *window);

#endif
