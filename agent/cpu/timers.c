#include "agent/cpu/timers.h"

#include "agent/cpu/signals.h"
#include "agent/os/clock.h"
#include "agent/os/descriptors.h"
#include "agent/os/quotas.h"
#include "agent/os/tasks.h"
#include "agent/os/thread_status.h"
#include "agent/recording/lost.h"
#include "agent/sampling/thread_stacks.h"
#include "base/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define IDLE_AFTER_NS (50 * AGENT_MILLISECOND)

enum {
    MAX_THREADS = 1 << 17,
    /* Bound the work in a thread's start, and in a drain. */
    MAX_LOOKS_FOR_IDLE = 64,
    PERF_EVENTS_CHECKED = 16,
};

typedef enum {
    TIMER_UNUSED,
    TIMER_POSIX,
    TIMER_PERF,
    TIMER_WAITING,
    TIMER_NEVER, /* The thread's stack is too small. */
    TIMER_STATES,
} timer_state;

typedef struct {
    timer_state state;
    pid_t tid;
    int id;           /* Of the timer, or an agent_descriptor, or the next unused entry. */
    int64_t cpu_time; /* The thread's, when it was last seen to change. */
    int64_t seen_at;
} thread_timer;

/* All under the sampling signal's lock, since the program may take that signal at any time. */
static thread_timer timers[MAX_THREADS];
static int used_entries, first_unused = -1;
static size_t counts[TIMER_STATES]; /* That of TIMER_UNUSED means nothing. */
static agent_cpu_source wanted_source;
static int64_t wanted_interval_ns;

static void set_state(thread_timer *timer, timer_state state)
{
    counts[timer->state]--;
    counts[state]++;
    timer->state = state;
}

static bool start_posix_timer(thread_timer *timer, int64_t first_ns)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = sampling_signal(),
                             .sigev_value = sampling_signal_value(0)};
    event._sigev_un._tid = timer->tid;
    if (syscall(SYS_timer_create, task_cpu_clock(timer->tid), &event, &timer->id) != 0)
        return false;
    struct itimerspec times = {agent_timespec(wanted_interval_ns), agent_timespec(first_ns)};
    if (syscall(SYS_timer_settime, timer->id, 0, &times, NULL) == 0) {
        set_state(timer, TIMER_POSIX);
        return true;
    }
    int cause = errno;
    syscall(SYS_timer_delete, timer->id);
    errno = cause;
    return false;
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
static bool start_perf_event(thread_timer *timer, int64_t period_ns)
{
    int fd = open_perf_event(timer->tid, period_ns, false);
    if (fd < 0 && errno == EACCES)
        fd = open_perf_event(timer->tid, period_ns, true);
    if (fd >= 0 && !quota_allows_descriptor(fd, counts[TIMER_PERF])) {
        close(fd);
        errno = EMFILE;
        return false;
    }
    timer->id = agent_descriptor_adopt_perf_event(fd);
    if (timer->id < 0)
        return false;
    fd = agent_descriptor_fd(timer->id);
    struct f_owner_ex owner = {F_OWNER_TID, timer->tid};
    if (fcntl(fd, F_SETSIG, sampling_signal()) == 0 && fcntl(fd, F_SETOWN_EX, &owner) == 0 &&
        fcntl(fd, F_SETFL, O_ASYNC) == 0 && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) == 0) {
        set_state(timer, TIMER_PERF);
        return true;
    }
    agent_descriptor_close(timer->id);
    return false;
}

static bool is_armed(const thread_timer *timer)
{
    return timer->state == TIMER_POSIX || timer->state == TIMER_PERF;
}

static void disarm(thread_timer *timer)
{
    if (timer->state == TIMER_POSIX) {
        syscall(SYS_timer_delete, timer->id);
        return;
    }
    /* A child that was made without fork's handlers may keep it open. */
    ioctl(agent_descriptor_fd(timer->id), PERF_EVENT_IOC_DISABLE, 0);
    agent_descriptor_close(timer->id);
}

static void make_wait(thread_timer *timer)
{
    disarm(timer);
    set_state(timer, TIMER_WAITING);
    timer->cpu_time = thread_cpu_time(timer->tid);
}

static void disarm_all(void)
{
    for (int at = 0; at < used_entries; at++) {
        if (is_armed(&timers[at]))
            make_wait(&timers[at]);
    }
}

static bool is_idle(thread_timer *timer, int64_t now)
{
    int64_t cpu_time = thread_cpu_time(timer->tid);
    if (cpu_time != timer->cpu_time) {
        timer->cpu_time = cpu_time;
        timer->seen_at = now;
    }
    return now - timer->seen_at >= IDLE_AFTER_NS;
}

static bool free_timer_of_idle_thread(void)
{
    static int next;
    int64_t now = agent_now();
    for (int passed = 0, looks = 0; passed < used_entries && looks < MAX_LOOKS_FOR_IDLE; passed++) {
        next = (next + 1) % used_entries;
        if (timers[next].state != TIMER_POSIX)
            continue;
        looks++;
        if (is_idle(&timers[next], now)) {
            make_wait(&timers[next]);
            return true;
        }
    }
    return false;
}

/* False, with errno, for a failure other than a quota. The timer may still be waiting otherwise. */
static bool arm(thread_timer *timer, int64_t first_ns, bool is_busy)
{
    if (!sampling_signal())
        return true;
    if (wanted_source == AGENT_CPU_PERF) {
        if (start_perf_event(timer, first_ns))
            return true;
        if (errno != EMFILE && errno != ENFILE)
            return false;
        agent_count_lost("cpu-clock", "perf events given up to spare file descriptors", 1);
    }
    if (!quota_allows_timer(counts[TIMER_POSIX]) && !(is_busy && free_timer_of_idle_thread()))
        return true;
    return start_posix_timer(timer, first_ns) || errno == EAGAIN;
}

static thread_timer *new_entry(void)
{
    if (first_unused < 0) {
        errno = ENOMEM;
        return used_entries < MAX_THREADS ? &timers[used_entries++] : NULL;
    }
    thread_timer *timer = &timers[first_unused];
    first_unused = timer->id;
    return timer;
}

static void free_entry(thread_timer *timer)
{
    set_state(timer, TIMER_UNUSED);
    timer->id = first_unused;
    first_unused = (int)(timer - timers);
}

static int add_timer(pid_t tid, int64_t first_ns, bool has_small_stack)
{
    thread_timer *timer = new_entry();
    if (!timer)
        return -1;
    *timer = (thread_timer){.tid = tid, .seen_at = agent_now()};
    set_state(timer, has_small_stack ? TIMER_NEVER : TIMER_WAITING);
    if (!has_small_stack && !arm(timer, first_ns, tid == task_self())) {
        free_entry(timer);
        return -1;
    }
    if (!is_armed(timer))
        timer->cpu_time = thread_cpu_time(tid);
    return (int)(timer - timers);
}

int cpu_timer_start(agent_cpu_source source, pid_t tid, int64_t first_ns, int64_t interval_ns)
{
    bool has_small_stack = thread_stack_is_small(tid);
    sigset_t saved_mask;
    sampling_signal_lock(&saved_mask);
    sampling_signal_on_loss(disarm_all);
    wanted_source = source;
    wanted_interval_ns = interval_ns;
    int handle = add_timer(tid, first_ns, has_small_stack);
    sampling_signal_unlock(&saved_mask);
    return handle;
}

/* For a thread without a timer. True if it has missed any since the last call. */
static bool count_missed_samples(thread_timer *timer)
{
    int64_t missed = (thread_cpu_time(timer->tid) - timer->cpu_time) / wanted_interval_ns;
    if (missed <= 0)
        return false;
    timer->cpu_time += missed * wanted_interval_ns;
    const char *reason = timer->state == TIMER_NEVER ? "thread's stack is too small for a signal"
                         : sampling_signal() ? "thread got no timer, to spare queued signals"
                                             : "the program has taken the sampling signal";
    agent_count_lost("cpu", reason, (uint64_t)missed);
    return true;
}

void cpu_timer_stop(int handle)
{
    sigset_t saved_mask;
    sampling_signal_lock(&saved_mask);
    thread_timer *timer = &timers[handle];
    if (is_armed(timer))
        disarm(timer);
    else
        count_missed_samples(timer);
    free_entry(timer);
    sampling_signal_unlock(&saved_mask);
}

/* A program that closes every descriptor ends our perf events, so a few tell for all. */
static bool has_lost_perf_events(void)
{
    static int next;
    for (int passed = 0, looks = 0; passed < used_entries && looks < PERF_EVENTS_CHECKED;
         passed++) {
        next = (next + 1) % used_entries;
        if (timers[next].state != TIMER_PERF)
            continue;
        looks++;
        if (agent_descriptor_fd(timers[next].id) < 0)
            return true;
    }
    return false;
}

static void reopen_perf_events(void)
{
    for (thread_timer *timer = timers; timer < timers + used_entries; timer++) {
        if (timer->state == TIMER_PERF && agent_descriptor_fd(timer->id) < 0) {
            agent_count_lost("cpu-clock", "perf events that the program closed", 1);
            make_wait(timer);
            arm(timer, wanted_interval_ns, false);
        }
    }
}

void cpu_timers_rebalance(void)
{
    sigset_t saved_mask;
    sampling_signal_lock(&saved_mask);
    if (counts[TIMER_PERF] && has_lost_perf_events())
        reopen_perf_events();
    for (int at = 0; (counts[TIMER_WAITING] || counts[TIMER_NEVER]) && at < used_entries; at++) {
        thread_timer *timer = &timers[at];
        if (timer->state == TIMER_NEVER)
            count_missed_samples(timer);
        else if (timer->state == TIMER_WAITING && count_missed_samples(timer))
            arm(timer, wanted_interval_ns, true);
    }
    sampling_signal_unlock(&saved_mask);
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
    if (info->si_code == SI_TIMER && sampling_signal_is_ours(info))
        return 1 + (uint32_t)JFR_MIN(info->si_overrun, CPU_TIMER_MAX_PERIODS - 1);
    return info->si_code == POLL_IN;
}

void cpu_timers_after_fork(void)
{
    used_entries = 0;
    first_unused = -1;
    for (size_t state = 0; state < TIMER_STATES; state++)
        counts[state] = 0;
}
