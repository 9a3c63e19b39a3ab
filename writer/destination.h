/* Where a writer's chunks go: a file or a sink. */
#ifndef JFRKIT_WRITER_DESTINATION_H
#define JFRKIT_WRITER_DESTINATION_H

#include "base/compress.h"

#include <jfrkit/writer.h>

/* A file that the caller opens and closes, and whose descriptor can change. */
typedef struct {
    const char *path;
    bool is_regular;
    uint64_t size; /* Of the whole chunks that it has already. */
    /* Asked before each write that adds so many bytes. -1 discards the write. */
    int (*get_fd)(void *context, size_t added_bytes);
    /* Told of a failed write, after the file was cut back to `size`. True keeps the writer going.
     */
    bool (*tolerates)(void *context, int os_error, uint64_t size);
    void *context;
} jfr_borrowed_file;

typedef struct {
    jfr_sink sink;                                    /* If NULL, there is a file. */
    int (*get_fd)(void *context, size_t added_bytes); /* If not NULL, the file is borrowed. */
    bool (*tolerates)(void *context, int os_error, uint64_t size);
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

/* For the agent. No part of the current chunk may have been written when it calls these. */
jfr_status jfr_writer_borrow_file(jfr_writer *writer, const jfr_borrowed_file *file,
                                  jfr_error *err);
/* Puts another producer's finished chunk into the file. */
jfr_status jfr_writer_insert_chunk(jfr_writer *writer, const void *chunk, size_t size,
                                   jfr_error *err);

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
