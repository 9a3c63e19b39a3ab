/* Copies of who threads are, which outlast them. */
#ifndef JFRKIT_AGENT_RECORDING_THREADS_H
#define JFRKIT_AGENT_RECORDING_THREADS_H

#include "agent/recording/recording.h"
#include "agent/recording/table.h"

typedef struct {
    agent_entry entry;
    int64_t stale_at; /* When to look for a new name. */
    int64_t java_id;  /* 0 unless it is a Java thread. */
    pid_t tid;        /* 0 for a virtual thread. */
    char name[];
} agent_thread;

/* The calling Java thread, with a reference; NULL when there is no memory. `thread` may be NULL. */
agent_thread *agent_current_thread(agent_recording *recording, JNIEnv *jni, jthread thread);

/* For the recording thread. */
agent_id agent_thread_id(agent_recording *recording, agent_thread *thread);
void agent_sweep_os_threads(agent_recording *recording);

#endif
