/* Something that signals a thread each time it has used an interval of CPU time. */
#ifndef JFRKIT_AGENT_CPU_TIMERS_H
#define JFRKIT_AGENT_CPU_TIMERS_H

#include "agent/session/options.h"

#include <signal.h>

enum {
    /* A signal that was blocked for hours must not flood the file. */
    CPU_TIMER_MAX_PERIODS = 10000,
};

/* A handle, or -1 with errno set. A perf event goes on at first_ns until it is restarted. */
int cpu_timer_start(agent_cpu_source source, pid_t tid, int64_t first_ns, int64_t interval_ns);
void cpu_timer_stop(agent_cpu_source source, int handle);

/* In the handler, for the timer that sent this signal. A perf event has no use for first_ns. */
void cpu_timer_restart(const siginfo_t *info, int64_t first_ns, int64_t interval_ns);

/* How many intervals a signal stands for; 0 if it is not from one of these. */
uint32_t cpu_timer_periods(const siginfo_t *info);

#endif
