#include "agent/sampling/thread_stacks.h"

#include "agent/sampling/this_thread.h"
#include "base/idmap.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Holds two of the kernel's frames, of up to 12 KB each, and the walk with room to spare. */
    SIGNAL_ROOM_BYTES = 64 << 10,
    /* Java threads have more than this, and HotSpot keeps the end of their stacks free. */
    ENLARGE_BELOW_BYTES = 128 << 10,
    /* The thread's descriptor lies within its stack's size. */
    SMALL_BELOW_BYTES = SIGNAL_ROOM_BYTES - (4 << 10),
    PAGE_BYTES = 4096,
    KERNEL_SIGSET_BYTES = 8,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jfr_idmap marked_small;

stack_plan thread_stack_plan(const pthread_attr_t *given, pthread_attr_t *enlarged)
{
    if (given)
        *enlarged = *given;
    else
        pthread_attr_init(enlarged);
    size_t size, own_size;
    void *own_bottom;
    if (pthread_attr_getstacksize(enlarged, &size) != 0 ||
        pthread_attr_getstack(enlarged, &own_bottom, &own_size) != 0)
        return STACK_UNKNOWN;
    if (size >= ENLARGE_BELOW_BYTES)
        return STACK_LARGE_ENOUGH;
    /* glibc keeps the top of the stack, which is NULL unless the program has supplied one. */
    if ((uintptr_t)own_bottom + own_size != 0)
        return size < SIGNAL_ROOM_BYTES ? STACK_TOO_SMALL : STACK_LARGE_ENOUGH;
    return pthread_attr_setstacksize(enlarged, size + SIGNAL_ROOM_BYTES) == 0 ? STACK_ENLARGED
                                                                              : STACK_UNKNOWN;
}

void thread_stack_begin(stack_plan plan)
{
    this_thread.stack_plan = (uint8_t)plan;
    if (plan != STACK_TOO_SMALL)
        return;
    pthread_mutex_lock(&lock);
    jfr_idmap_put(&marked_small, (uint64_t)this_thread_id(), 1);
    pthread_mutex_unlock(&lock);
}

void thread_stack_end(void)
{
    if (this_thread.stack_plan != STACK_TOO_SMALL)
        return;
    pthread_mutex_lock(&lock);
    jfr_idmap_remove(&marked_small, (uint64_t)this_thread_id());
    pthread_mutex_unlock(&lock);
}

/* The kernel reads the set before it refuses the unknown operation. */
static bool is_readable(uintptr_t address)
{
    return syscall(SYS_rt_sigprocmask, -1, address, NULL, KERNEL_SIGSET_BYTES) == 0 ||
           errno != EFAULT;
}

/* glibc puts a thread's descriptor at the top of its stack, and registers a list in it with the
 * kernel. The first unreadable page below that is the guard page. The main thread differs. */
static bool has_guard_page_near_top(pid_t tid)
{
    uintptr_t top = 0;
    size_t unused;
    if (tid == getpid() || syscall(SYS_get_robust_list, tid, &top, &unused) != 0 || !top)
        return false;
    for (size_t depth = PAGE_BYTES; depth <= SMALL_BELOW_BYTES; depth += PAGE_BYTES) {
        if (!is_readable(top - depth))
            return true;
    }
    return false;
}

bool thread_stack_is_small(pid_t tid)
{
    if (tid == this_thread_id() && this_thread.stack_plan != STACK_UNKNOWN)
        return this_thread.stack_plan == STACK_TOO_SMALL;
    pthread_mutex_lock(&lock);
    bool is_marked = jfr_idmap_get(&marked_small, (uint64_t)tid) != JFR_ABSENT;
    pthread_mutex_unlock(&lock);
    return is_marked || has_guard_page_near_top(tid);
}

void thread_stacks_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    marked_small = (jfr_idmap){0};
}
