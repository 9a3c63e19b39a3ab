/* The kernel looks at a POSIX timer only at a tick, so a thread's time after its last tick would be
 * missed: most of it, in a thread that lives for a millisecond. So a new thread's timer expires at
 * its first tick, and that sample stands for a whole tick, which makes up for the end on average.
 * A perf event is exact, and needs only a first period that is spread over the interval. */
#include "agent/cpu/periods.h"

#include "agent/cpu/timers.h"
#include "agent/engine/ceiling.h"
#include "agent/os/clock.h"
#include "agent/os/guard.h"
#include "base/macros.h"

#include <stdatomic.h>

enum {
    /* A thread that blocks the signal keeps its perf event's first period, so that has a floor. */
    SHORTEST_PERIOD_DIVISOR = 50,
    /* A thread that was never signalled must not flood the file as it ends. */
    MAX_LEFT_INTERVALS = 1000,
};

static agent_cpu_source source;
static int64_t interval_ns, tick_ns;
static uint32_t run; /* Numbers the recordings. */

static _Atomic uint64_t phase;
static _Atomic int64_t first_ticks_ns;
/* What the threads that have ended used, less what their samples stand for. */
static _Atomic int64_t unsampled_ns;

typedef struct {
    uint32_t run;
    uint32_t factor; /* Of the timer's period. */
    bool was_seen_to_start, awaits_first_signal;
    int64_t intervals;     /* That its samples stand for. */
    int64_t sampled_until; /* On its CPU clock, while it has backed off. */
} thread_periods;

static SIGNAL_SAFE_LOCAL thread_periods own;

void cpu_periods_reset(agent_cpu_source new_source, int64_t new_interval_ns)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    tick_ns = tick.tv_nsec;
    source = new_source;
    interval_ns = new_interval_ns;
    first_ticks_ns = interval_ns / 2;
    unsampled_ns = 0;
    phase = (uint64_t)agent_now() << 40;
    run++;
}

/* Steps of the golden ratio cover the interval more evenly than random numbers do. */
static int64_t next_phase_ns(void)
{
    uint64_t fraction = atomic_fetch_add(&phase, 0x9e3779b97f4a7c15u);
    return 1 + (int64_t)((double)(fraction >> 11) * 0x1p-53 * (double)interval_ns);
}

int64_t cpu_periods_first_expiry(void)
{
    return source == AGENT_CPU_PERF ? interval_ns : next_phase_ns();
}

int64_t cpu_periods_thread_started(void)
{
    own = (thread_periods){
        .run = run, .factor = 1, .was_seen_to_start = true, .awaits_first_signal = true};
    if (source != AGENT_CPU_PERF)
        return 1;
    int64_t first_ns = next_phase_ns();
    return JFR_MAX(first_ns, interval_ns / SHORTEST_PERIOD_DIVISOR);
}

uint32_t cpu_periods_thread_ended(void)
{
    if (own.run != run || !own.was_seen_to_start)
        return 0;
    own.was_seen_to_start = false;
    int64_t left_ns = agent_read_clock(CLOCK_THREAD_CPUTIME_ID) - own.intervals * interval_ns;
    left_ns = JFR_MIN(left_ns, MAX_LEFT_INTERVALS * interval_ns);
    int64_t before = unsampled_ns, intervals;
    do
        intervals = JFR_MAX(before + left_ns, 0) / interval_ns;
    while (!atomic_compare_exchange_weak(&unsampled_ns, &before,
                                         before + left_ns - intervals * interval_ns));
    return (uint32_t)intervals;
}

static int64_t intervals_of_first_signal(const siginfo_t *info, uint32_t expiries)
{
    own.awaits_first_signal = false;
    if (source == AGENT_CPU_PERF) {
        cpu_timer_restart(info, interval_ns, interval_ns);
        return expiries;
    }
    cpu_timer_restart(info, next_phase_ns(), interval_ns);
    /* On a crowded processor it may have missed some ticks. */
    int64_t used_ns = JFR_MAX(tick_ns, (expiries - 1) * interval_ns);
    int64_t before = atomic_fetch_add(&first_ticks_ns, used_ns);
    return (before + used_ns) / interval_ns - before / interval_ns;
}

uint32_t cpu_periods_of_signal(const siginfo_t *info)
{
    uint32_t expiries = cpu_timer_periods(info);
    if (!expiries)
        return 0;
    if (own.run != run)
        own = (thread_periods){.run = run, .factor = 1};
    int64_t intervals = expiries;
    if (own.awaits_first_signal) {
        intervals = intervals_of_first_signal(info, expiries);
    } else if (own.factor > 1) {
        intervals = (agent_read_clock(CLOCK_THREAD_CPUTIME_ID) - own.sampled_until) / interval_ns;
        intervals = JFR_MIN(intervals, (int64_t)CPU_TIMER_MAX_PERIODS * own.factor);
        own.sampled_until += intervals * interval_ns;
    }
    own.intervals += intervals;
    return (uint32_t)intervals;
}

void cpu_periods_follow_ceiling(const siginfo_t *info)
{
    uint32_t factor = ceiling_factor(CEILING_CPU);
    if (factor == own.factor)
        return;
    if (own.factor == 1)
        own.sampled_until = agent_read_clock(CLOCK_THREAD_CPUTIME_ID);
    own.factor = factor;
    cpu_timer_restart(info, factor * interval_ns, factor * interval_ns);
}
