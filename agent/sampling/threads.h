/* Notices threads as they start and end, by a hook on pthread_create. */
#ifndef JFRKIT_AGENT_SAMPLING_THREADS_H
#define JFRKIT_AGENT_SAMPLING_THREADS_H

#include "agent/recording/recording.h"

#include <stdbool.h>
#include <sys/types.h>

/* Called inside the gate on a thread made by pthread_create, as it starts and as it ends. Threads
 * made otherwise, or before the first recording, are not reported. */
typedef void (*thread_listener)(pid_t tid, bool has_started);
void threads_set_listener(thread_listener listener);

/* Begins to watch pthread_create, for good. */
void threads_watch(void);

/* New threads get this signal unblocked, and room for it on a small stack. 0 ends that. */
void threads_unblock_in_new(int signal_number);

/* Whether the program meant the calling thread to have the signal blocked. Signal-safe. */
bool threads_has_unblocked_here(int signal_number);

/* Reads the names of threads that will end unreported, perhaps before a sample is written. */
void threads_name_existing(agent_recording *recording);

void threads_after_fork(void);

#endif
