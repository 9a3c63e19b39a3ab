/* Where a writer's chunks go: a file or a sink. */
#ifndef JFRKIT_WRITER_DESTINATION_H
#define JFRKIT_WRITER_DESTINATION_H

#include "base/compress.h"

#include <jfrkit/writer.h>

/* Asked before each write that adds so many bytes to a borrowed file. -1 discards the write. */
typedef int (*jfr_fd_source)(void *context, size_t added_bytes);

typedef struct {
    jfr_sink sink;        /* If NULL, there is a file. */
    jfr_fd_source get_fd; /* If not NULL, the file is borrowed. */
    void *context;
    char *path; /* If NULL, no file is open. */
    int fd;
    bool is_regular;
    jfr_compressor *compressor;
    uint64_t written_bytes;
} jfr_destination;

/* Leaves what the file holds until jfr_destination_empty(), since it may be the one in use. */
jfr_status jfr_destination_open(jfr_destination *to, const char *path, jfr_error *err);
jfr_status jfr_destination_empty(jfr_destination *to, jfr_error *err);
jfr_status jfr_destination_close(jfr_destination *to, jfr_error *err);

/* For the agent, whose descriptor can change: the writer goes on in an empty file that the caller
 * opens and closes. No part of the current chunk may have been written yet. */
jfr_status jfr_writer_borrow_file(jfr_writer *writer, const char *path, bool is_regular,
                                  jfr_fd_source get_fd, void *context, jfr_error *err);

/* If not, it takes only whole chunks. */
static inline bool jfr_destination_takes_parts(const jfr_destination *to)
{
    return to->is_regular && !to->compressor;
}

/* After a failure, a regular file is cut back to what it was. */
jfr_status jfr_destination_append(jfr_destination *to, const void *data, size_t size,
                                  jfr_error *err);

/* Adds to a chunk of which chunk_bytes are written, and then replaces its header. */
jfr_status jfr_destination_extend(jfr_destination *to, const void *data, size_t size,
                                  const uint8_t *header, uint64_t chunk_bytes, jfr_error *err);

#endif
