/* The threads of this process, as the kernel knows them. Ids are those of gettid, whichever pid
 * namespace /proc belongs to. */
#ifndef JFRKIT_AGENT_OS_TASKS_H
#define JFRKIT_AGENT_OS_TASKS_H

#include "base/vec.h"

#include <sys/syscall.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

typedef JFR_VEC(pid_t) task_ids;

/* As gettid, which glibc 2.28 lacks. */
static inline pid_t task_self(void)
{
    return (pid_t)syscall(SYS_gettid);
}

/* Replaces the list's contents. False if they cannot all be listed. */
bool tasks_list(task_ids *tids);

/* Far cheaper than the list. 0 if unknown. */
size_t tasks_count(void);

enum {
    TASK_NAME_BYTES = 32
};

/* False if there is no such thread. */
bool task_read_name(pid_t tid, char name[static TASK_NAME_BYTES]);

/* The start of a file in the thread's folder of /proc, as a string. False if there is none. */
bool task_read_file(pid_t tid, const char *name, char *text, size_t capacity);

/* A field of /proc/self/status, such as "SigQ". */
bool process_read_status(const char *field, char *value, size_t capacity);

static inline clockid_t task_cpu_clock(pid_t tid)
{
    return (clockid_t)(~(unsigned)tid << 3 | 6);
}

static inline bool task_exists(pid_t tid)
{
    struct timespec unused;
    return clock_getres(task_cpu_clock(tid), &unused) == 0;
}

#endif
