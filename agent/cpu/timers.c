#include "agent/cpu/timers.h"

#include "agent/cpu/signals.h"
#include "agent/process/clock.h"
#include "agent/process/tasks.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    TIMER_MARK = 0x6a6672,
};

static int start_posix_timer(pid_t tid, int64_t first_ns, int64_t interval_ns)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = sampling_signal(),
                             .sigev_value.sival_int = TIMER_MARK};
    event._sigev_un._tid = tid;
    int timer;
    if (syscall(SYS_timer_create, task_cpu_clock(tid), &event, &timer) != 0)
        return -1;
    struct itimerspec times = {agent_timespec(interval_ns), agent_timespec(first_ns)};
    if (syscall(SYS_timer_settime, timer, 0, &times, NULL) == 0)
        return timer;
    int cause = errno;
    syscall(SYS_timer_delete, timer);
    errno = cause;
    return -1;
}

static int open_perf_event(pid_t tid, int64_t interval_ns, bool exclude_kernel)
{
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_CPU_CLOCK,
                                         .sample_period = (uint64_t)interval_ns,
                                         .wakeup_events = 1,
                                         .disabled = true,
                                         .exclude_kernel = exclude_kernel};
    return (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Enabled once and for all: PERF_EVENT_IOC_REFRESH can hang Linux 6.16 and 6.17. */
static int start_perf_event(pid_t tid, int64_t interval_ns)
{
    int fd = open_perf_event(tid, interval_ns, false);
    if (fd < 0 && errno == EACCES)
        fd = open_perf_event(tid, interval_ns, true);
    if (fd < 0)
        return -1;
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    if (fcntl(fd, F_SETSIG, sampling_signal()) == 0 && fcntl(fd, F_SETOWN_EX, &owner) == 0 &&
        fcntl(fd, F_SETFL, O_ASYNC) == 0 && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

int cpu_timer_start(agent_cpu_source source, pid_t tid, int64_t first_ns, int64_t interval_ns)
{
    return source == AGENT_CPU_PERF ? start_perf_event(tid, first_ns)
                                    : start_posix_timer(tid, first_ns, interval_ns);
}

void cpu_timer_stop(agent_cpu_source source, int handle)
{
    if (source == AGENT_CPU_TIMER) {
        syscall(SYS_timer_delete, handle);
        return;
    }
    /* A forked child may keep it open. A failure means that the program has closed it already. */
    if (ioctl(handle, PERF_EVENT_IOC_DISABLE, 0) == 0)
        close(handle);
}

void cpu_timer_restart(const siginfo_t *info, int64_t first_ns, int64_t interval_ns)
{
    struct itimerspec times = {agent_timespec(interval_ns), agent_timespec(first_ns)};
    if (info->si_code == SI_TIMER)
        syscall(SYS_timer_settime, info->si_timerid, 0, &times, NULL);
    else
        ioctl(info->si_fd, PERF_EVENT_IOC_PERIOD, &interval_ns);
}

uint32_t cpu_timer_periods(const siginfo_t *info)
{
    if (info->si_code == SI_TIMER && info->si_int == TIMER_MARK)
        return info->si_overrun < CPU_TIMER_MAX_PERIODS ? 1 + (uint32_t)info->si_overrun
                                                        : CPU_TIMER_MAX_PERIODS;
    return info->si_code == POLL_IN;
}
