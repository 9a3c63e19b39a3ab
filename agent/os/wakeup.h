/* The recording thread's sleep. */
#ifndef JFRKIT_AGENT_OS_WAKEUP_H
#define JFRKIT_AGENT_OS_WAKEUP_H

#include <stdint.h>

/* Until agent_wake, at most for so long. */
void agent_sleep(int64_t duration_ns);

/* Asks for a drain now. Signal-safe. */
void agent_wake(void);

#endif
