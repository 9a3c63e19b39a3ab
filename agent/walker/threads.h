/* The threads of this process, Java's and others. */
#ifndef JFRKIT_AGENT_WALKER_THREADS_H
#define JFRKIT_AGENT_WALKER_THREADS_H

#include "agent/recording/recording.h"
#include "base/vec.h"

#include <time.h>

typedef JFR_VEC(pid_t) thread_ids;

/* Replaces the list's contents. False if they cannot all be listed. */
bool threads_list(thread_ids *tids);

static inline clockid_t thread_cpu_clock(pid_t tid)
{
    return (clockid_t)(~(unsigned)tid << 3 | 6);
}

/* Called inside the gate on a thread made by pthread_create, as it starts and as it ends. Threads
 * made otherwise, or before the first recording, are not reported. */
typedef void (*thread_listener)(pid_t tid, bool has_started);
void threads_set_listener(thread_listener listener);

/* Begins to watch pthread_create, for good. New threads get `signal_number` unblocked. */
void threads_watch(void);
void threads_unblock_in_new(int signal_number);

/* HotSpot's structure for a thread, or 0. It may be gone, so it is only for guarded work. */
uintptr_t java_thread_with_id(pid_t tid);

void java_threads_add_current(JNIEnv *jni, jthread thread);
void java_threads_remove_current(JNIEnv *jni, jthread thread);

/* For the recording thread. Also tells the recording their names. */
void java_threads_add_existing(agent_recording *recording);
void java_threads_forget(void);

void threads_after_fork(void);

#endif
