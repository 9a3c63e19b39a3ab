#include "cli/record/process_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 16 << 10,
    LARGEST_FILE_BYTES = 16 << 20,
    /* openat2 and RESOLVE_IN_ROOT, which the headers of older systems lack. */
    OPENAT2 = 437,
    STAY_IN_ROOT = 0x10,
};

/* With openat alone, an absolute link in a container would lead to our own root. */
static int open_in_root(int root, const char *path, int flags)
{
    struct {
        uint64_t flags, mode, resolve;
    } how = {(uint64_t)flags, 0, STAY_IN_ROOT};
    int fd = (int)syscall(OPENAT2, root, path, &how, sizeof how);
    if (fd >= 0 || (errno != ENOSYS && errno != EPERM && errno != EAGAIN))
        return fd;
    path += strspn(path, "/");
    return openat(root, *path ? path : ".", flags);
}

int process_open(int proc, const char *path, int flags)
{
    bool is_absolute = path[0] == '/';
    int start = openat(proc, is_absolute ? "root" : "cwd", O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (start < 0)
        return -1;
    flags |= O_CLOEXEC;
    int fd = is_absolute ? open_in_root(start, path, flags) : openat(start, path, flags);
    int cause = errno;
    close(start);
    errno = cause;
    return fd;
}

static int read_and_close(int fd, jfr_buffer *content)
{
    ssize_t got = 0;
    for (uint8_t *to;
         (to = jfr_buffer_reserve(content, PIECE_BYTES)) && (got = read(fd, to, PIECE_BYTES)) > 0;)
        content->size += (size_t)got;
    int cause = got < 0 ? errno : content->failed ? ENOMEM : 0;
    close(fd);
    return cause;
}

int process_read(int proc, const char *path, jfr_buffer *content)
{
    content->size = 0;
    /* Looked at first: opening a pipe, such as @/dev/stdin, could take the process's input. */
    int fd = process_open(proc, path, O_PATH);
    if (fd < 0)
        return errno;
    struct stat file;
    bool is_plain =
        fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_size <= LARGEST_FILE_BYTES;
    close(fd);
    if (!is_plain || file.st_size == 0)
        return is_plain ? 0 : EINVAL;
    fd = process_open(proc, path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    return fd < 0 ? errno : read_and_close(fd, content);
}

int read_in_folder(int folder, const char *name, jfr_buffer *content)
{
    content->size = 0;
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? errno : read_and_close(fd, content);
}
