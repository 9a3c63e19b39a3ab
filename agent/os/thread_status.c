#include "agent/os/thread_status.h"

#include "agent/os/clock.h"
#include "agent/os/tasks.h"

#include <string.h>

int64_t thread_cpu_time(pid_t tid)
{
    return agent_read_clock(task_cpu_clock(tid));
}

/* Cuts the last number off the line. */
static uintptr_t take_last_number(char *line)
{
    char *space = strrchr(line, ' ');
    if (!space)
        return 0;
    *space = '\0';
    return strtoull(space + 1, NULL, 16);
}

bool thread_is_asleep(pid_t tid, frame_registers *at)
{
    char text[256];
    /* "running", or the call's number (-1 in a page fault), its arguments, sp and pc. */
    if (!task_read_file(tid, "syscall", text, sizeof text) || text[0] < '0' || text[0] > '9')
        return false;
    at->pc = take_last_number(text);
    at->sp = take_last_number(text);
    at->fp = 0;
    return at->pc && at->sp;
}
