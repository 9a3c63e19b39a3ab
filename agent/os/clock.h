/* Time, in nanoseconds. All of it is signal-safe. */
#ifndef JFRKIT_AGENT_OS_CLOCK_H
#define JFRKIT_AGENT_OS_CLOCK_H

#include <stdint.h>
#include <time.h>

#define AGENT_SECOND INT64_C(1000000000)
#define AGENT_MILLISECOND INT64_C(1000000)
#define AGENT_NEVER INT64_MAX

/* The clock of all events. */
int64_t agent_now(void);

/* -1 if there is no such clock. */
static inline int64_t agent_read_clock(clockid_t clock)
{
    struct timespec now;
    return clock_gettime(clock, &now) == 0 ? now.tv_sec * AGENT_SECOND + now.tv_nsec : -1;
}

static inline struct timespec agent_timespec(int64_t ns)
{
    return (struct timespec){ns / AGENT_SECOND, ns % AGENT_SECOND};
}

#endif
