/* Something that signals a thread each time it has used an interval of CPU time. */
#ifndef JFRKIT_AGENT_CPU_TIMERS_H
#define JFRKIT_AGENT_CPU_TIMERS_H

#include "agent/session/options.h"

#include <signal.h>

/* A handle, or -1 with errno set. */
int cpu_timer_start(agent_cpu_source source, pid_t tid, int64_t interval_ns);
void cpu_timer_stop(agent_cpu_source source, int handle);

/* How many intervals a signal stands for; 0 if it is not from one of these. */
uint32_t cpu_timer_periods(const siginfo_t *info);

#endif
