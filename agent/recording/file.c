#include "agent/recording/file.h"

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/format.h"
#include "base/same_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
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

/* Without O_NONBLOCK, a pipe that nobody reads would hang the caller. */
static bool open_file(agent_file *file, int flags)
{
    file->descriptor = agent_descriptor_open(file->path, flags | O_WRONLY | O_NONBLOCK | O_NOCTTY);
    return file->descriptor >= 0 && fcntl(agent_descriptor_fd(file->descriptor), F_SETFL, 0) == 0;
}

static bool is_locked_by_another(const agent_file *file)
{
    return S_ISREG(file->identity.st_mode) &&
           flock(agent_descriptor_fd(file->descriptor), LOCK_EX | LOCK_NB) != 0 &&
           errno == EWOULDBLOCK;
}

static jfr_status lock_file(agent_file *file, jfr_error *err)
{
    fstat(agent_descriptor_fd(file->descriptor), &file->identity);
    file->trusts_size = file->watches_path = S_ISREG(file->identity.st_mode);
    if (!is_locked_by_another(file))
        return JFR_OK;
    file->unused = false;
    agent_file_release(file);
    return jfr_fail(err, JFR_IO, "another recording is writing %s", file->path);
}

jfr_status agent_file_claim(agent_file *file, const char *pattern, unsigned number, jfr_error *err)
{
    *file = (agent_file){.number = number, .descriptor = -1};
    JFR_TRY(agent_file_expand(pattern, number, file->path, err));
    file->unused = open_file(file, O_CREAT | O_EXCL);
    if (!file->unused && (errno != EEXIST || !open_file(file, O_CREAT)))
        return jfr_fail_os(err, errno, "cannot write %s", file->path);
    return lock_file(file, err);
}

jfr_status agent_file_claim_successor(agent_file *file, const agent_file *former, jfr_error *err)
{
    enum {
        MAX_TRIES = 1000
    };
    *file = (agent_file){.number = former->number, .descriptor = -1};
    const char *path = former->path, *name = strrchr(path, '/'), *extension = strstr(name, ".jfr");
    if (!extension)
        extension = name + strcspn(name, ".");
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        jfr_buffer text = {0};
        jfr_buffer_put(&text, path, (size_t)(extension - path));
        if (tries > 0)
            jfr_buffer_printf(&text, "-%d", tries);
        jfr_buffer_put_text(&text, extension);
        JFR_TRY(take_path(&text, file->path, err));
        file->unused = open_file(file, O_CREAT | O_EXCL);
        if (file->unused)
            return lock_file(file, err);
        if (errno != EEXIST)
            break;
    }
    return jfr_fail_os(err, errno, "cannot write %s", file->path);
}

jfr_status agent_file_claim_new(agent_file *file, const char *pattern, unsigned number,
                                jfr_error *err)
{
    agent_file wanted = {.number = number};
    struct stat existing;
    JFR_TRY(agent_file_expand(pattern, number, wanted.path, err));
    while (lstat(wanted.path, &existing) == 0) {
        JFR_TRY(agent_file_expand(pattern, wanted.number + 1, file->path, err));
        if (strcmp(file->path, wanted.path) == 0)
            break;
        memcpy(wanted.path, file->path, sizeof wanted.path);
        wanted.number++;
    }
    return agent_file_claim_successor(file, &wanted, err);
}

/* A flush that was cut short leaves bytes after the last chunk. */
static uint64_t bytes_of_whole_chunks(const agent_file *file)
{
    uint64_t size = (uint64_t)file->identity.st_size, at = 0;
    if (jfr_codec_of_name(file->path) != JFR_CODEC_NONE)
        return size;
    agent_descriptor from = agent_descriptor_open(file->path, O_RDONLY);
    uint8_t header[JFR_HEADER_BYTES];
    while (pread(agent_descriptor_fd(from), header, sizeof header, (off_t)at) == sizeof header &&
           memcmp(header, JFR_MAGIC, sizeof JFR_MAGIC) == 0) {
        uint64_t chunk_bytes = jfr_load_big_endian(header + JFR_HEADER_CHUNK_SIZE, 8);
        if (chunk_bytes < sizeof header || chunk_bytes > size - at)
            break;
        at += chunk_bytes;
    }
    agent_descriptor_close(from);
    return at;
}

jfr_status agent_file_seek_end(agent_file *file, jfr_error *err)
{
    if (!S_ISREG(file->identity.st_mode) || file->identity.st_size == 0)
        return JFR_OK;
    int fd = agent_descriptor_fd(file->descriptor);
    file->size = bytes_of_whole_chunks(file);
    if (file->size == 0)
        return jfr_fail(err, JFR_IO, "cannot append to %s, which is no recording", file->path);
    if (ftruncate(fd, (off_t)file->size) != 0 || lseek(fd, 0, SEEK_END) < 0)
        return jfr_fail_os(err, errno, "cannot write %s", file->path);
    return JFR_OK;
}

jfr_status agent_file_empty(agent_file *file, jfr_error *err)
{
    enum {
        FIRST_FLUSH_BYTES = 8 << 10 /* At most. */
    };
    int fd = agent_descriptor_fd(file->descriptor);
    if (!S_ISREG(file->identity.st_mode) || file->identity.st_size == 0)
        return JFR_OK;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < FIRST_FLUSH_BYTES)
        return jfr_fail_os(err, EFBIG, "cannot write %s", file->path);
    if (fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, FIRST_FLUSH_BYTES) != 0 &&
        (errno == ENOSPC || errno == EDQUOT))
        return jfr_fail_os(err, errno, "cannot write %s", file->path);
    return ftruncate(fd, 0) == 0 ? JFR_OK : jfr_fail_os(err, errno, "cannot empty %s", file->path);
}

static bool is_at_its_path(const agent_file *file)
{
    struct stat named;
    return stat(file->path, &named) == 0 && jfr_is_same_file(&named, &file->identity);
}

bool agent_file_release(agent_file *file)
{
    int fd = agent_descriptor_fd(file->descriptor);
    if (fd >= 0) {
        if (file->unused && is_at_its_path(file))
            unlink(file->path);
        flock(fd, LOCK_UN); /* A child that has not run its fork handlers would hold on to it. */
    }
    bool closed = agent_descriptor_close(file->descriptor);
    file->descriptor = -1;
    return closed;
}

/* The descriptor's number, or -1. */
static int open_again(agent_file *file)
{
    agent_descriptor_close(file->descriptor);
    file->descriptor = -1;
    struct stat facts;
    if (!is_at_its_path(file) || !open_file(file, 0))
        return -1;
    int fd = agent_descriptor_fd(file->descriptor);
    if (fstat(fd, &facts) == 0 && jfr_is_same_file(&facts, &file->identity) &&
        !is_locked_by_another(file) &&
        (!S_ISREG(facts.st_mode) || lseek(fd, (off_t)file->size, SEEK_SET) >= 0))
        return fd;
    agent_descriptor_close(file->descriptor);
    file->descriptor = -1;
    return -1;
}

static agent_file_state check_contents(agent_file *file, int *fd)
{
    struct stat facts;
    *fd = agent_descriptor_fd(file->descriptor);
    if (file->full_error)
        return AGENT_FILE_FULL;
    if (*fd < 0)
        *fd = open_again(file);
    if (*fd < 0)
        return AGENT_FILE_CLOSED;
    if (!file->trusts_size || fstat(*fd, &facts) != 0)
        return file->has_missed_write ? AGENT_FILE_CLOSED : AGENT_FILE_INTACT;
    if (facts.st_nlink == 0 && file->identity.st_nlink > 0)
        return AGENT_FILE_REMOVED;
    if ((uint64_t)facts.st_size != file->size)
        return facts.st_size == 0 ? AGENT_FILE_EMPTIED : AGENT_FILE_OVERWRITTEN;
    return file->has_missed_write ? AGENT_FILE_CLOSED : AGENT_FILE_INTACT;
}

agent_file_state agent_file_check(agent_file *file)
{
    int fd;
    struct stat named;
    agent_file_state state = check_contents(file, &fd);
    if (!file->watches_path || (state != AGENT_FILE_INTACT && state != AGENT_FILE_EMPTIED))
        return state;
    /* A program that has given up its privileges may be unable to look. */
    bool has_moved = stat(file->path, &named) == 0 ? !jfr_is_same_file(&named, &file->identity)
                                                   : errno == ENOENT || errno == ENOTDIR;
    return !has_moved ? state : state == AGENT_FILE_INTACT ? AGENT_FILE_MOVED : AGENT_FILE_REMOVED;
}

const char *agent_file_state_text(agent_file_state state)
{
    static const char *const texts[] = {
        [AGENT_FILE_INTACT] = "left alone",
        [AGENT_FILE_MOVED] = "moved",
        [AGENT_FILE_REMOVED] = "removed or replaced",
        [AGENT_FILE_EMPTIED] = "emptied",
        [AGENT_FILE_OVERWRITTEN] = "changed by another writer",
        [AGENT_FILE_CLOSED] = "closed by the program",
        [AGENT_FILE_FULL] = "out of room",
    };
    return texts[state];
}

void agent_file_follow(agent_file *file)
{
    char link[48];
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", agent_descriptor_fd(file->descriptor));
    char *path = realpath(link, NULL);
    if (path)
        snprintf(file->path, sizeof file->path, "%s", path);
    free(path);
    file->watches_path = is_at_its_path(file);
}

static int fd_for_write(void *context, size_t added_bytes)
{
    agent_file *file = context;
    int fd;
    if (check_contents(file, &fd) != AGENT_FILE_INTACT) {
        file->has_missed_write = true;
        return -1;
    }
    file->size += added_bytes;
    return fd;
}

bool agent_is_out_of_room(int os_error)
{
    return os_error == ENOSPC || os_error == EDQUOT || os_error == EFBIG;
}

static bool tolerates(void *context, int os_error, uint64_t size)
{
    agent_file *file = context;
    if (!file->survives_full_disk || !S_ISREG(file->identity.st_mode) ||
        !agent_is_out_of_room(os_error))
        return false;
    file->full_error = os_error;
    file->has_missed_write = true;
    file->size = size;
    file->unused = size == 0;
    return true;
}

jfr_borrowed_file agent_file_lend(agent_file *file)
{
    return (jfr_borrowed_file){.path = file->path,
                               .is_regular = S_ISREG(file->identity.st_mode),
                               .size = file->size,
                               .get_fd = fd_for_write,
                               .tolerates = tolerates,
                               .context = file};
}
