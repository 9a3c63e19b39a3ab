#include "base/output.h"

#include "base/hash.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40,
    EXCHANGE_NAMES = 2, /* RENAME_EXCHANGE, which older C libraries lack. */
};

struct jfr_output {
    int fd;
    bool durable;
    bool is_finished;
    bool has_temporary_name;
    bool is_new; /* Nothing had the target's name before the commit. */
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

int jfr_output_descriptor(const char *path)
{
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t at = 0; at < JFR_COUNT_OF(standard); at++) {
        if (strcmp(path, standard[at]) == 0)
            return (int)at;
    }
    for (size_t at = 0; at < JFR_COUNT_OF(folders); at++) {
        if (!jfr_string_starts_with(jfr_string_of(path), folders[at]))
            continue;
        const char *number = path + strlen(folders[at]);
        size_t digits = strspn(number, "0123456789");
        if (digits > 0 && digits < 10 && !number[digits])
            return (int)strtol(number, NULL, 10);
    }
    return strcmp(path, "-") == 0 ? STDOUT_FILENO : -1;
}

/* Unlike realpath(), it also follows a link to a file that is yet to be made. */
static char *follow_links(const char *path)
{
    char *name = strdup(path), link[PATH_MAX];
    ssize_t size;
    for (int links = 0; name && links < MAX_LINKS && (size = readlink(name, link, sizeof link)) > 0;
         links++) {
        const char *slash = link[0] == '/' ? NULL : strrchr(name, '/');
        char *next;
        if (asprintf(&next, "%.*s%.*s", slash ? (int)(slash + 1 - name) : 0, name, (int)size,
                     link) < 0)
            next = NULL;
        free(name);
        name = next;
    }
    return name;
}

static int open_destination(jfr_output *output, const char *path)
{
    /* The file behind a descriptor, such as a log that is appended to, is not ours to replace. */
    int inherited = jfr_output_descriptor(path);
    if (inherited >= 0)
        return fcntl(inherited, F_DUPFD_CLOEXEC, 0);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return -1;
    if (exists && !S_ISREG(old.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    /* A symbolic link stays one: what it points to is replaced. */
    output->target = follow_links(path);
    if (!output->target)
        return -1;
    int fd = open_hidden(output);
    if (fd >= 0 && exists) {
        fchmod(fd, old.st_mode & 0777);
        /* Only root may keep the owner, and the file is as good without. */
        (void)!fchown(fd, geteuid() == 0 ? old.st_uid : (uid_t)-1, old.st_gid);
    }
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

/* Closes the file under its temporary name. False leaves the cause in errno. */
static bool close_hidden(jfr_output *output)
{
    if (output->durable && fsync(output->fd) != 0)
        return false;
    if (!output->has_temporary_name) {
        char by_descriptor[32];
        snprintf(by_descriptor, sizeof by_descriptor, "/proc/self/fd/%d", output->fd);
        if (linkat(AT_FDCWD, by_descriptor, AT_FDCWD, jfr_buffer_text(&output->temporary),
                   AT_SYMLINK_FOLLOW) != 0)
            return false;
        output->has_temporary_name = true;
    }
    /* A network file system may report a full disk only now. */
    int closed = close(output->fd);
    output->fd = -1;
    return closed == 0;
}

jfr_status jfr_output_finish(jfr_output *output, jfr_error *err)
{
    if (!output->is_finished && emit(output, NULL, 0, true) && output->target &&
        !close_hidden(output))
        fail_os(output, errno);
    output->is_finished = true;
    jfr_compressor_free(output->compressor);
    output->compressor = NULL;
    jfr_buffer_free(&output->compressed);
    return jfr_error_copy(err, &output->failure);
}

static bool exchange_names(jfr_output *output)
{
    return syscall(SYS_renameat2, AT_FDCWD, jfr_buffer_text(&output->temporary), AT_FDCWD,
                   output->target, EXCHANGE_NAMES) == 0;
}

/* With `keeps_old` the old file takes the temporary name, where the file system can do that. */
static jfr_status publish(jfr_output *output, bool keeps_old, jfr_error *err)
{
    if (!output->target)
        return JFR_OK;
    struct stat old;
    output->is_new = lstat(output->target, &old) != 0;
    if (keeps_old && !output->is_new && S_ISREG(old.st_mode) && exchange_names(output))
        return JFR_OK;
    if (rename(jfr_buffer_text(&output->temporary), output->target) != 0)
        return jfr_fail_os(err, errno, "cannot write %s", output->shown_name);
    output->has_temporary_name = false;
    return JFR_OK;
}

static void withdraw(jfr_output *output)
{
    if (output->has_temporary_name)
        exchange_names(output);
    else if (output->is_new)
        unlink(output->target);
}

jfr_status jfr_output_commit(jfr_output *output, uint64_t *bytes_written, jfr_error *err)
{
    jfr_output_finish(output, NULL);
    if (bytes_written)
        *bytes_written = output->bytes_written;
    return jfr_output_commit_all(&output, 1, err);
}

jfr_status jfr_output_commit_all(jfr_output *const *outputs, size_t count, jfr_error *err)
{
    jfr_status status = JFR_OK;
    for (size_t at = 0; status == JFR_OK && at < count; at++)
        status = jfr_output_finish(outputs[at], err);
    size_t published = 0;
    while (status == JFR_OK && published < count) {
        status = publish(outputs[published], published + 1 < count, err);
        published += status == JFR_OK;
    }
    while (status != JFR_OK && published > 0)
        withdraw(outputs[--published]);
    for (size_t at = 0; at < count; at++)
        jfr_output_abandon(outputs[at]);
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
