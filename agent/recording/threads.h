/* Copies of who threads are, which outlast them. */
#ifndef JFRKIT_AGENT_RECORDING_THREADS_H
#define JFRKIT_AGENT_RECORDING_THREADS_H

#include "agent/recording/recording.h"
#include "agent/recording/table.h"

typedef struct {
    agent_entry entry;
    _Atomic int64_t stale_at; /* When to look for a new name. */
    jweak object;             /* The Thread, if the recording thread is to ask it for its name. */
    int64_t java_id;          /* 0 unless it is a Java thread. */
    pid_t tid;                /* 0 for a virtual thread. */
    char name[];
} agent_thread;

bool agent_threads_init(agent_table *threads, size_t max_bytes);

/* The calling Java thread, with a reference; NULL when there is no memory. `thread` may be NULL. */
agent_thread *agent_current_thread(agent_recording *recording, JNIEnv *jni, jthread thread);

/* For the recording thread. */
agent_id agent_thread_id(agent_recording *recording, agent_thread *thread);
void agent_sweep_os_threads(agent_recording *recording);

/* Samples from signals get the name that their thread has at the drain, so drains are to be
 * frequent while this holds. */
bool agent_threads_are_being_renamed(const agent_recording *recording);

#endif
