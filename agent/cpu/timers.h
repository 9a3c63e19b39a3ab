/* Something that signals a thread each time it has used an interval of CPU time.
 *
 * Timers and perf events use up quotas of the program's. A thread that cannot have a perf event
 * gets a POSIX timer, and one that cannot have that waits for the timer of an idle thread. */
#ifndef JFRKIT_AGENT_CPU_TIMERS_H
#define JFRKIT_AGENT_CPU_TIMERS_H

#include "agent/options.h"

#include <signal.h>

enum {
    /* A signal that was blocked for hours must not flood the file. */
    CPU_TIMER_MAX_PERIODS = 10000,
};

/* A handle, or -1 with errno set. A perf event goes on at first_ns until it is restarted. */
int cpu_timer_start(agent_cpu_source source, pid_t tid, int64_t first_ns, int64_t interval_ns);
void cpu_timer_stop(int handle);

/* For the recording thread, at each drain. Moves timers from idle threads to busy ones that have
 * none, and counts the samples that those have missed. */
void cpu_timers_rebalance(void);

/* In the handler, for the timer that sent this signal. A perf event has no use for first_ns. */
void cpu_timer_restart(const siginfo_t *info, int64_t first_ns, int64_t interval_ns);

/* How many intervals a signal stands for; 0 if it is not from one of these. */
uint32_t cpu_timer_periods(const siginfo_t *info);

/* In the child of a fork, which inherits no timer. */
void cpu_timers_after_fork(void);

#endif
