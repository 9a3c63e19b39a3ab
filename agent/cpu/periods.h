/* When a thread's timer expires, and how many intervals each of its samples stands for, so that
 * they add up to its CPU time even if it lives for less than an interval, or backs off. */
#ifndef JFRKIT_AGENT_CPU_PERIODS_H
#define JFRKIT_AGENT_CPU_PERIODS_H

#include "agent/options.h"

#include <signal.h>

/* For the recording thread, before the gate opens. */
void cpu_periods_reset(agent_cpu_source source, int64_t interval_ns);

/* The first expiry for the timer of a thread that was found running. */
int64_t cpu_periods_first_expiry(void);

/* The rest are for the thread concerned. This one gives its timer's first expiry. */
int64_t cpu_periods_thread_started(void);

/* The intervals that are left to write without a stack. */
uint32_t cpu_periods_thread_ended(void);

/* In the handler: the intervals that this signal stands for, which may be none. */
uint32_t cpu_periods_of_signal(const siginfo_t *info);

/* In the handler, after the sample: gives the timer the period that the ceiling asks for. */
void cpu_periods_follow_ceiling(const siginfo_t *info);

#endif
