/* Which waits for a lock become events. */
#ifndef JFRKIT_AGENT_LOCKS_WAITS_H
#define JFRKIT_AGENT_LOCKS_WAITS_H

#include "agent/engine/engine.h"

/* Shorter waits are left out; with AGENT_OFF, all are. */
void locks_set_threshold(int64_t ns);

/* Whether waits are being timed. From any thread. */
bool locks_are_watched(void);

/* Records a wait that has just ended, whose time and kind are filled in, if it was long enough.
 * thread is NULL for the current one. */
void locks_report(JNIEnv *jni, jthread thread, jobject lock, agent_java_event *wait);

#endif
