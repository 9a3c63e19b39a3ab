/* What the kernel tells about another thread of this process, without disturbing it. */
#ifndef JFRKIT_AGENT_OS_THREAD_STATUS_H
#define JFRKIT_AGENT_OS_THREAD_STATUS_H

#include "agent/arch/arch.h"

#include <sys/types.h>

/* -1 if it has ended. */
int64_t thread_cpu_time(pid_t tid);

/* True, with its pc and sp, if it is known to sleep in a system call. */
bool thread_is_asleep(pid_t tid, frame_registers *at);

#endif
