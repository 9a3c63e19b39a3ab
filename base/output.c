#include "base/output.h"

#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct jfr_output {
    int fd;
    bool durable;
    bool has_temporary_name;
    char *shown_name;
    char *target;         /* NULL where the destination is written directly. */
    jfr_buffer temporary; /* A free name beside the target. */
    jfr_compressor *compressor;
    jfr_buffer compressed;
    uint64_t bytes_written;
    jfr_error failure;
};

int jfr_write_fully(int fd, const void *data, size_t size)
{
    for (const uint8_t *next = data; size > 0;) {
        ssize_t written = write(fd, next, size);
        if (written >= 0) {
            next += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

static void fail_os(jfr_output *output, int os_error)
{
    if (output->failure.status == JFR_OK)
        jfr_error_set_os(&output->failure, os_error, "cannot write %s", output->shown_name);
}

/* Opens a file in the target's directory that nobody can take for the finished one. */
static int open_hidden(jfr_output *output)
{
    const char *slash = strrchr(output->target, '/');
    jfr_buffer *name = &output->temporary;
    jfr_buffer_put(name, output->target, slash ? (size_t)(slash + 1 - output->target) : 0);
    jfr_buffer_put_u8(name, '.');
    /* Naming a nameless file goes through /proc. */
    int fd = access("/proc/self/fd", X_OK) == 0
                 ? open(jfr_buffer_text(name), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
                 : -1;
    jfr_buffer_printf(name, "jfrkit-%016llx.part", (unsigned long long)jfr_hash_seed());
    if (fd >= 0)
        return fd;
    fd = open(jfr_buffer_text(name), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    output->has_temporary_name = fd >= 0;
    return fd;
}

static int open_destination(jfr_output *output, const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    /* A symbolic link stays one: what it points to is replaced. */
    output->target = exists ? realpath(path, NULL) : strdup(path);
    if (!output->target)
        return -1;
    int fd = open_hidden(output);
    if (fd >= 0 && exists)
        fchmod(fd, old.st_mode & 0777);
    return fd;
}

jfr_status jfr_output_open(jfr_output **out, const char *path, jfr_output_opts opts, jfr_error *err)
{
    *out = NULL;
    jfr_output *output = calloc(1, sizeof *output);
    if (!output)
        return jfr_fail_nomem(err);
    output->fd = -1;
    output->durable = opts.durable;
    output->shown_name = strdup(strcmp(path, "-") == 0 ? "standard output" : path);
    if (opts.codec != JFR_CODEC_NONE)
        output->compressor = jfr_compressor_new(opts.codec, opts.effort);

    jfr_status status = JFR_OK;
    if (output->shown_name && (opts.codec == JFR_CODEC_NONE || output->compressor)) {
        output->fd = open_destination(output, path);
        if (output->temporary.failed)
            status = jfr_fail_nomem(err);
        else if (output->fd < 0)
            status = jfr_fail_os(err, errno, "cannot write %s", output->shown_name);
    } else {
        status = jfr_fail_nomem(err);
    }
    if (status == JFR_OK)
        *out = output;
    else
        jfr_output_abandon(output);
    return status;
}

static bool emit(jfr_output *output, const void *data, size_t size, bool finish)
{
    if (output->failure.status != JFR_OK)
        return false;
    if (output->compressor) {
        output->compressed.size = 0;
        jfr_compress(output->compressor, data, size, finish, &output->compressed);
        data = output->compressed.data;
        size = output->compressed.size;
    }
    int os_error = output->compressed.failed ? ENOMEM : jfr_write_fully(output->fd, data, size);
    if (os_error)
        fail_os(output, os_error);
    output->bytes_written += size;
    return !os_error;
}

bool jfr_output_write(jfr_output *output, const void *data, size_t size)
{
    return emit(output, data, size, false);
}

bool jfr_output_drain(jfr_output *output, jfr_buffer *buffer)
{
    if (buffer->failed)
        fail_os(output, ENOMEM);
    size_t size = buffer->size;
    buffer->size = 0;
    return jfr_output_write(output, buffer->data, size);
}

/* Gives the file its name. False leaves the cause in errno. */
static bool publish(jfr_output *output)
{
    const char *temporary = jfr_buffer_text(&output->temporary);
    if (output->durable && fsync(output->fd) != 0)
        return false;
    if (!output->has_temporary_name) {
        char by_descriptor[32];
        snprintf(by_descriptor, sizeof by_descriptor, "/proc/self/fd/%d", output->fd);
        if (linkat(AT_FDCWD, by_descriptor, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) != 0)
            return false;
        output->has_temporary_name = true;
    }
    /* A network file system may report a full disk only now. */
    int closed = close(output->fd);
    output->fd = -1;
    if (closed != 0 || rename(temporary, output->target) != 0)
        return false;
    output->has_temporary_name = false;
    return true;
}

jfr_status jfr_output_commit(jfr_output *output, uint64_t *bytes_written, jfr_error *err)
{
    if (emit(output, NULL, 0, true) && output->target && !publish(output))
        fail_os(output, errno);
    if (bytes_written)
        *bytes_written = output->bytes_written;
    jfr_status status = jfr_error_copy(err, &output->failure);
    jfr_output_abandon(output);
    return status;
}

const char *jfr_output_temporary_name(const jfr_output *output)
{
    return output->has_temporary_name ? (const char *)output->temporary.data : NULL;
}

void jfr_output_abandon(jfr_output *output)
{
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    if (output->has_temporary_name)
        unlink(jfr_buffer_text(&output->temporary));
    jfr_compressor_free(output->compressor);
    jfr_buffer_free(&output->compressed);
    jfr_buffer_free(&output->temporary);
    free(output->shown_name);
    free(output->target);
    free(output);
}
