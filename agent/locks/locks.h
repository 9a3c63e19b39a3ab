/* lock=: time spent waiting for monitors and for the locks of java.util.concurrent. */
#ifndef JFRKIT_AGENT_LOCKS_LOCKS_H
#define JFRKIT_AGENT_LOCKS_LOCKS_H

#include "agent/engine/engine.h"

/* Whether waits are being timed. From any thread. */
bool locks_are_watched(void);

/* Records a wait that has just ended, whose time and kind are filled in, if it was long enough.
 * thread is NULL for the current one. */
void locks_report(JNIEnv *jni, jthread thread, jobject lock, agent_java_event *wait);

/* Wraps Unsafe.park, for good. For the recording thread. */
jfr_status park_hook_install(const agent_jvm *jvm, JNIEnv *jni, jfr_error *err);

/* Records a loss if, during this chunk, Unsafe.park was bound to a function that has no hook. */
void park_hook_end_chunk(agent_recording *recording, agent_chunk_end why);

#endif
