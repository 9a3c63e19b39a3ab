#include "agent/os/descriptors.h"

#include "base/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_DESCRIPTORS = 1 << 16,
    RESERVED_FOR_FILES = 8,
    /* F_SETSIG does nothing without O_ASYNC, and belongs to one open(). No program would choose
     * this signal, so it tells our descriptor from the program's for the same file. */
    FILE_MARK = SIGSTKFLT,
};

typedef struct {
    atomic_bool is_taken;
    atomic_int fd;
    dev_t device;
    ino_t inode;
    uint64_t perf_id; /* All perf events share one inode. 0 for a file. */
} slot;

static slot slots[MAX_DESCRIPTORS];
static atomic_int held_count;

/* Such a thread needs no checks. Its handles are its descriptors' numbers plus MAX_DESCRIPTORS. */
static _Thread_local bool has_own_table __attribute__((tls_model("initial-exec")));

static int descriptor_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? (int)JFR_MIN(limit.rlim_cur, MAX_DESCRIPTORS)
                                                 : FD_SETSIZE;
}

/* Away from the numbers that programs name, and from those that select() needs. No higher, since
 * the kernel's table grows to the highest number and each fork copies it. */
static int move_up(int fd, int limit)
{
    int lowest = JFR_MIN(limit / 2, FD_SETSIZE);
    int moved = fd < lowest ? fcntl(fd, F_DUPFD_CLOEXEC, lowest) : -1;
    if (moved < 0)
        return fd;
    close(fd);
    return moved;
}

static agent_descriptor refuse(int fd, int cause)
{
    close(fd);
    errno = cause;
    return -1;
}

static agent_descriptor hold(int fd, uint64_t perf_id)
{
    struct stat facts;
    if (fstat(fd, &facts) != 0)
        return refuse(fd, errno);
    for (slot *at = slots; at < slots + MAX_DESCRIPTORS; at++) {
        if (at->is_taken || atomic_exchange(&at->is_taken, true))
            continue;
        held_count++;
        at->device = facts.st_dev;
        at->inode = facts.st_ino;
        at->perf_id = perf_id;
        at->fd = fd;
        return (agent_descriptor)(at - slots);
    }
    return refuse(fd, EMFILE);
}

agent_descriptor agent_descriptor_open(const char *path, int flags)
{
    int limit = has_own_table ? 0 : descriptor_limit(), fd = open(path, flags | O_CLOEXEC, 0666);
    if (fd < 0)
        return -1;
    if (has_own_table)
        return MAX_DESCRIPTORS + fd;
    fd = move_up(fd, limit);
    return fcntl(fd, F_SETSIG, FILE_MARK) == 0 ? hold(fd, 0) : refuse(fd, errno);
}

agent_descriptor agent_descriptor_adopt_perf_event(int fd)
{
    if (fd < 0)
        return -1;
    int limit = descriptor_limit();
    if (held_count + RESERVED_FOR_FILES >= limit / 2)
        return refuse(fd, EMFILE);
    fd = move_up(fd, limit);
    uint64_t id;
    return ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0 ? hold(fd, id) : refuse(fd, errno);
}

static bool is_ours(const slot *held)
{
    int fd = held->fd;
    struct stat facts;
    uint64_t id;
    if (fstat(fd, &facts) != 0 || facts.st_dev != held->device || facts.st_ino != held->inode)
        return false;
    return held->perf_id ? ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0 && id == held->perf_id
                         : fcntl(fd, F_GETSIG) == FILE_MARK;
}

int agent_descriptor_fd(agent_descriptor descriptor)
{
    if (descriptor >= MAX_DESCRIPTORS)
        return descriptor - MAX_DESCRIPTORS;
    if (descriptor >= 0 && is_ours(&slots[descriptor]))
        return slots[descriptor].fd;
    errno = EBADF;
    return -1;
}

bool agent_descriptor_close(agent_descriptor descriptor)
{
    if (descriptor < 0)
        return true;
    int saved = errno, fd = agent_descriptor_fd(descriptor);
    bool closed = fd < 0 || close(fd) == 0 || errno == EINTR;
    if (descriptor < MAX_DESCRIPTORS) {
        slots[descriptor].fd = -1;
        held_count--;
        slots[descriptor].is_taken = false;
    }
    if (closed)
        errno = saved;
    return closed;
}

void agent_descriptors_unshare(void)
{
    enum {
        CLOSE_RANGE_CALL = 436, /* On every processor. Older headers lack both. */
        UNSHARE_FLAG = 2,
    };
    has_own_table = syscall(CLOSE_RANGE_CALL, 0u, ~0u, UNSHARE_FLAG) == 0;
}

void agent_descriptors_forked(void)
{
    for (agent_descriptor at = 0; at < MAX_DESCRIPTORS && held_count > 0; at++) {
        if (slots[at].is_taken)
            agent_descriptor_close(at);
    }
}
