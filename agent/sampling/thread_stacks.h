/* Room for a signal on a thread's stack. The kernel's frame and the walk go below whatever the
 * thread is using, and if they do not fit the process dies without a word. */
#ifndef JFRKIT_AGENT_SAMPLING_THREAD_STACKS_H
#define JFRKIT_AGENT_SAMPLING_THREAD_STACKS_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

typedef enum {
    STACK_UNKNOWN,
    STACK_LARGE_ENOUGH,
    STACK_ENLARGED,  /* Create the thread with `enlarged`, which is not to be destroyed. */
    STACK_TOO_SMALL, /* And it is the program's own memory. */
} stack_plan;

/* For a thread that is about to be created. `given` may be NULL. */
stack_plan thread_stack_plan(const pthread_attr_t *given, pthread_attr_t *enlarged);

/* On a thread that was created by a plan, as it starts and as it ends. */
void thread_stack_begin(stack_plan plan);
void thread_stack_end(void);

/* Whether the thread must not be signalled. It takes some system calls, so keep the answer. */
bool thread_stack_is_small(pid_t tid);

void thread_stacks_after_fork(void);

#endif
