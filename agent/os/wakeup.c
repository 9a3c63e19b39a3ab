#include "agent/os/wakeup.h"

#include "agent/os/clock.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int woken;

void agent_wake(void)
{
    int saved = errno;
    if (atomic_exchange(&woken, 1) == 0)
        syscall(SYS_futex, &woken, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    errno = saved;
}

void agent_sleep(int64_t duration_ns)
{
    struct timespec duration = agent_timespec(duration_ns);
    if (duration_ns > 0)
        syscall(SYS_futex, &woken, FUTEX_WAIT_PRIVATE, 0, &duration, NULL, 0);
    woken = 0;
}
