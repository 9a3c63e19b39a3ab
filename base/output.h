/* An output file that appears whole or not at all. Until it is committed it has no name, so even
 * SIGKILL leaves nothing behind. "-", descriptors, devices and pipes are written directly. */
#ifndef JFRKIT_BASE_OUTPUT_H
#define JFRKIT_BASE_OUTPUT_H

#include "base/compress.h"

typedef struct jfr_output jfr_output;

typedef struct {
    jfr_codec codec;
    jfr_effort effort;
    bool durable; /* On the disk before it replaces anything: for data that has no other copy. */
} jfr_output_opts;

jfr_status jfr_output_open(jfr_output **out, const char *path, jfr_output_opts opts,
                           jfr_error *err);

/* Unbuffered, so write in large pieces. The first failure is kept for the commit to report; false
 * only says that going on is pointless. */
bool jfr_output_write(jfr_output *output, const void *data, size_t size);

/* Writes the buffer and empties it. A buffer that has failed fails the output. */
bool jfr_output_drain(jfr_output *output, jfr_buffer *buffer);

/* Drains the buffer if it holds enough for an efficient write. */
static inline bool jfr_output_drain_if_full(jfr_output *output, jfr_buffer *buffer)
{
    return (buffer->size < (256u << 10) && !buffer->failed) || jfr_output_drain(output, buffer);
}

/* Both free the output. bytes_written, which may be NULL, counts after compression. */
jfr_status jfr_output_commit(jfr_output *output, uint64_t *bytes_written, jfr_error *err);
void jfr_output_abandon(jfr_output *output);

/* Commits all of them or none, and frees them. */
jfr_status jfr_output_commit_all(jfr_output *const *outputs, size_t count, jfr_error *err);

/* Ends the writing ahead of the commit, to give back the descriptor. The file then has a hidden
 * temporary name. */
jfr_status jfr_output_finish(jfr_output *output, jfr_error *err);

/* The descriptor that a path such as "-", /dev/stderr or /dev/fd/3 stands for, or -1. */
int jfr_output_descriptor(const char *path);

/* Once it is finished, or where the file system cannot make a nameless file: the name for a signal
 * handler to unlink. Otherwise NULL. */
const char *jfr_output_temporary_name(const jfr_output *output);

/* Writes all of it, through interruptions and short writes. Returns 0 or an errno. */
int jfr_write_fully(int fd, const void *data, size_t size);

#endif
