/* The threads of this process, as the kernel knows them. */
#ifndef JFRKIT_AGENT_PROCESS_TASKS_H
#define JFRKIT_AGENT_PROCESS_TASKS_H

#include "base/vec.h"

#include <sys/types.h>

typedef JFR_VEC(pid_t) task_ids;

/* Replaces the list's contents. False if they cannot all be listed. */
bool tasks_list(task_ids *tids);

/* Far cheaper than the list. 0 if unknown. */
size_t tasks_count(void);

enum {
    TASK_NAME_BYTES = 32
};

/* False if there is no such thread. */
bool task_read_name(pid_t tid, char name[static TASK_NAME_BYTES]);

static inline clockid_t task_cpu_clock(pid_t tid)
{
    return (clockid_t)(~(unsigned)tid << 3 | 6);
}

#endif
