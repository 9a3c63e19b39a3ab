/* HotSpot's threads by their tids, for walking a stack from outside. */
#ifndef JFRKIT_AGENT_SAMPLING_JAVA_THREADS_H
#define JFRKIT_AGENT_SAMPLING_JAVA_THREADS_H

#include "agent/recording/recording.h"

/* HotSpot's structure for a thread, or 0. It may be gone, so it is only for guarded work. */
uintptr_t java_thread_with_id(pid_t tid);

void java_threads_add_current(JNIEnv *jni, jthread thread);
void java_threads_remove_current(JNIEnv *jni, jthread thread);

/* For the recording thread. Also tells the recording their names. */
void java_threads_add_existing(agent_recording *recording);
void java_threads_forget(void);

void java_threads_after_fork(void);

#endif
