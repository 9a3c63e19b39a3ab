/* The agent's share of two limits that the program needs too. It takes at most half of what the
 * program, and the user's other processes, have left. */
#ifndef JFRKIT_AGENT_OS_QUOTAS_H
#define JFRKIT_AGENT_OS_QUOTAS_H

#include <stdbool.h>
#include <stddef.h>

/* RLIMIT_SIGPENDING, where each POSIX timer counts as a signal. Timers get three quarters of the
 * share. One caller at a time. */
bool quota_allows_timer(size_t timers_held);

/* The last quarter: how many wall-clock signals may be on their way at once. */
size_t quota_of_sent_signals(void);

/* RLIMIT_NOFILE, for a perf event that has just been opened as `fd`. */
bool quota_allows_descriptor(int fd, size_t descriptors_held);

#endif
