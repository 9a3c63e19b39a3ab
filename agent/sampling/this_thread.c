#include "agent/sampling/this_thread.h"

#include "agent/os/tasks.h"

#include <sys/syscall.h>
#include <unistd.h>

SIGNAL_SAFE_LOCAL thread_state this_thread;

pid_t this_thread_id(void)
{
    if (!this_thread.tid)
        this_thread.tid = task_self();
    return this_thread.tid;
}
