#include "agent/recording/file.h"

#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

static jfr_status take_path(jfr_buffer *text, char path[static PATH_MAX], jfr_error *err)
{
    const char *whole = jfr_buffer_text(text);
    jfr_status status = JFR_OK;
    if (text->failed)
        status = jfr_fail_nomem(err);
    else if (text->size >= PATH_MAX)
        status = jfr_fail_os(err, ENAMETOOLONG, "cannot write %.60s...", whole);
    else
        memcpy(path, whole, text->size + 1);
    jfr_buffer_free(text);
    return status;
}

jfr_status agent_file_anchor(char pattern[static PATH_MAX], jfr_error *err)
{
    if (pattern[0] == '/')
        return JFR_OK;
    char *folder = getcwd(NULL, 0);
    if (!folder)
        return jfr_fail_os(err, errno, "cannot write %s", pattern);
    jfr_buffer text = {0};
    for (const char *at = folder; *at; at++)
        jfr_buffer_put(&text, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
    jfr_buffer_printf(&text, "%s%s", folder[1] ? "/" : "", pattern);
    free(folder);
    return take_path(&text, pattern, err);
}

jfr_status agent_file_expand(const char *pattern, unsigned number, char path[static PATH_MAX],
                             jfr_error *err)
{
    struct timespec now;
    struct tm utc = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &utc);
    jfr_buffer text = {0};
    for (const char *at = pattern; *at; at++) {
        int code = at[0] == '%' && at[1] ? *++at : 0;
        if (code == 'p')
            jfr_buffer_put_signed(&text, getpid());
        else if (code == 'n')
            jfr_buffer_put_unsigned(&text, number);
        else if (code == 't')
            jfr_buffer_printf(&text, "%04d%02d%02d-%02d%02d%02d", utc.tm_year + 1900,
                              utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec);
        else
            jfr_buffer_put(&text, at, 1);
    }
    return take_path(&text, path, err);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

jfr_status agent_file_claim(agent_file *file, const char *pattern, unsigned number, jfr_error *err)
{
    *file = (agent_file){.number = number, .fd = -1};
    JFR_TRY(agent_file_expand(pattern, number, file->path, err));
    /* Without O_NONBLOCK, a pipe that nobody reads would hang the caller. */
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    file->fd = open(file->path, flags | O_EXCL, 0666);
    file->unused = file->fd >= 0;
    if (file->fd < 0 && errno == EEXIST)
        file->fd = open(file->path, flags, 0666);
    if (file->fd < 0)
        return jfr_fail_os(err, errno, "cannot write %s", file->path);
    fstat(file->fd, &file->identity);
    if (S_ISREG(file->identity.st_mode) && flock(file->fd, LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK) {
        file->unused = false;
        agent_file_release(file);
        return jfr_fail(err, JFR_IO, "another recording is writing %s", file->path);
    }
    return JFR_OK;
}

bool agent_file_is_held(const agent_file *file)
{
    struct stat now;
    return file->fd >= 0 && fstat(file->fd, &now) == 0 && is_same_file(&now, &file->identity);
}

void agent_file_release(agent_file *file)
{
    if (agent_file_is_held(file)) {
        if (file->unused)
            unlink(file->path);
        flock(file->fd, LOCK_UN); /* A forked child would hold on to it. */
        close(file->fd);
    }
    file->fd = -1;
}

static jfr_status copy_bytes(int from, uint64_t bytes, jfr_output *to, jfr_error *err)
{
    enum {
        PIECE_BYTES = 256 << 10
    };
    char *piece = malloc(PIECE_BYTES);
    ssize_t got = piece ? 1 : -1;
    while (bytes > 0 && got > 0) {
        got = read(from, piece, JFR_MIN(bytes, PIECE_BYTES));
        if (got > 0 && !jfr_output_write(to, piece, (size_t)got))
            break;
        bytes -= got > 0 ? (uint64_t)got : 0;
    }
    int cause = errno;
    free(piece);
    if (got >= 0)
        return jfr_output_commit(to, NULL, err);
    jfr_output_abandon(to);
    return jfr_fail_os(err, cause, "cannot read the recording back");
}

jfr_status agent_file_copy(const char *source, uint64_t bytes, const char *pattern, jfr_error *err)
{
    char path[PATH_MAX];
    struct stat original, existing;
    JFR_TRY(agent_file_expand(pattern, 0, path, err));
    if (stat(source, &original) != 0)
        return jfr_fail_os(err, errno, "cannot read %s", source);
    if (stat(path, &existing) == 0 && is_same_file(&existing, &original))
        return JFR_OK;
    jfr_codec had = jfr_codec_of_name(source), wanted = jfr_codec_of_name(path);
    if (!S_ISREG(original.st_mode) || (had != JFR_CODEC_NONE && had != wanted))
        return jfr_fail(err, JFR_INVALID, "cannot copy %s to %s, a file of another kind", source,
                        path);
    int from = open(source, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return jfr_fail_os(err, errno, "cannot read %s", source);
    jfr_output *to;
    jfr_output_opts opts = {.codec = had == wanted ? JFR_CODEC_NONE : wanted};
    jfr_status status = jfr_output_open(&to, path, opts, err);
    if (status == JFR_OK)
        status = copy_bytes(from, bytes, to, err);
    close(from);
    return status;
}
