#include "writer/destination.h"

#include "base/format.h"
#include "base/output.h"
#include "writer/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static jfr_status name_file(jfr_destination *to, const char *path, jfr_error *err)
{
    jfr_codec codec = jfr_codec_of_name(path);
    to->path = strdup(path);
    /* A writer may run inside a server, which xz at its usual effort would cost 94 MiB. */
    jfr_effort effort = codec == JFR_CODEC_XZ ? JFR_EFFORT_FASTEST : JFR_EFFORT_USUAL;
    to->compressor = codec == JFR_CODEC_NONE ? NULL : jfr_compressor_new(codec, effort);
    if (to->path && (to->compressor || codec == JFR_CODEC_NONE))
        return JFR_OK;
    if (!to->path && !to->get_fd)
        close(to->fd);
    jfr_destination_close(to, NULL);
    return jfr_fail_nomem(err);
}

jfr_status jfr_destination_open(jfr_destination *to, const char *path, jfr_error *err)
{
    *to = (jfr_destination){0};
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
    if (fd < 0)
        return jfr_fail_os(err, errno, "cannot create %s", path);
    struct stat facts;
    to->fd = fd;
    to->is_regular = fstat(fd, &facts) == 0 && S_ISREG(facts.st_mode);
    return name_file(to, path, err);
}

jfr_status jfr_writer_borrow_file(jfr_writer *writer, const jfr_borrowed_file *file, jfr_error *err)
{
    jfr_destination next = {.get_fd = file->get_fd,
                            .tolerates = file->tolerates,
                            .context = file->context,
                            .is_regular = file->is_regular,
                            .written_bytes = file->size};
    JFR_TRY(name_file(&next, file->path, err));
    jfr_destination_close(&writer->destination, NULL);
    writer->destination = next;
    return JFR_OK;
}

jfr_status jfr_destination_empty(jfr_destination *to, jfr_error *err)
{
    if (to->is_regular && ftruncate(to->fd, 0) != 0)
        return jfr_fail_os(err, errno, "cannot empty %s", to->path);
    return JFR_OK;
}

jfr_status jfr_destination_close(jfr_destination *to, jfr_error *err)
{
    jfr_status status = JFR_OK;
    if (to->path && !to->get_fd && close(to->fd) != 0 && errno != EINTR)
        status = jfr_fail_os(err, errno, "cannot write %s", to->path);
    if (to->compressor)
        jfr_compressor_free(to->compressor);
    free(to->path);
    *to = (jfr_destination){0};
    return status;
}

/* Readers refuse a file with bytes after its last chunk. */
static jfr_status fail_and_cut_back(jfr_destination *to, int os_error, jfr_error *err)
{
    bool is_whole = !to->is_regular || ftruncate(to->fd, (off_t)to->written_bytes) == 0;
    if (is_whole && to->tolerates && to->tolerates(to->context, os_error, to->written_bytes))
        return JFR_OK;
    return jfr_fail_os(err, os_error, "cannot write %s%s", to->path,
                       is_whole ? "" : ", nor remove its broken end");
}

/* 0 or an errno. A borrowed file that is not to be written leaves to->fd at -1. */
static int write_at_end(jfr_destination *to, const void *data, size_t size)
{
    if (to->get_fd)
        to->fd = to->get_fd(to->context, size);
    return to->fd < 0 ? 0 : jfr_write_fully(to->fd, data, size);
}

static jfr_status write_to_file(jfr_destination *to, const void *data, size_t size, jfr_error *err)
{
    int os_error = write_at_end(to, data, size);
    if (os_error)
        return fail_and_cut_back(to, os_error, err);
    to->written_bytes += size;
    return JFR_OK;
}

static jfr_status give_to_sink(jfr_destination *to, const void *data, size_t size, jfr_error *err)
{
    jfr_error cause = {.message = "the sink failed"};
    cause.status = to->sink(to->context, data, size, &cause);
    if (cause.status == JFR_OK)
        to->written_bytes += size;
    return jfr_error_copy(err, &cause);
}

jfr_status jfr_destination_append(jfr_destination *to, const void *data, size_t size,
                                  jfr_error *err)
{
    if (to->sink)
        return give_to_sink(to, data, size, err);
    if (!to->compressor)
        return write_to_file(to, data, size, err);
    jfr_buffer packed = {0};
    jfr_compress(to->compressor, data, size, true, &packed);
    jfr_status status =
        packed.failed ? jfr_fail_nomem(err) : write_to_file(to, packed.data, packed.size, err);
    jfr_buffer_free(&packed);
    return status;
}

jfr_status jfr_writer_insert_chunk(jfr_writer *writer, const void *chunk, size_t size,
                                   jfr_error *err)
{
    return jfr_destination_append(&writer->destination, chunk, size, err);
}

jfr_status jfr_destination_extend(jfr_destination *to, const void *data, size_t size,
                                  const uint8_t *header, uint64_t chunk_bytes, jfr_error *err)
{
    off_t header_at = (off_t)(to->written_bytes - chunk_bytes);
    int os_error = write_at_end(to, data, size);
    if (os_error)
        return fail_and_cut_back(to, os_error, err);
    ssize_t done = to->fd < 0
                       ? JFR_HEADER_BYTES
                       : TEMP_FAILURE_RETRY(pwrite(to->fd, header, JFR_HEADER_BYTES, header_at));
    if (done != JFR_HEADER_BYTES)
        return fail_and_cut_back(to, done < 0 ? errno : EIO, err);
    to->written_bytes += size;
    return JFR_OK;
}
