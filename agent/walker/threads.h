/* Notices threads as they start and end, by a hook on pthread_create. */
#ifndef JFRKIT_AGENT_WALKER_THREADS_H
#define JFRKIT_AGENT_WALKER_THREADS_H

#include <stdbool.h>
#include <sys/types.h>

/* Called inside the gate on a thread made by pthread_create, as it starts and as it ends. Threads
 * made otherwise, or before the first recording, are not reported. */
typedef void (*thread_listener)(pid_t tid, bool has_started);
void threads_set_listener(thread_listener listener);

/* Begins to watch pthread_create, for good. New threads get `signal_number` unblocked. */
void threads_watch(void);
void threads_unblock_in_new(int signal_number);

void threads_after_fork(void);

#endif
