/* Times the waits of java.util.concurrent's locks. */
#ifndef JFRKIT_AGENT_LOCKS_PARK_H
#define JFRKIT_AGENT_LOCKS_PARK_H

#include "agent/engine/engine.h"

/* Wraps Unsafe.park, for good. For the recording thread. */
jfr_status park_hook_install(const agent_jvm *jvm, JNIEnv *jni, jfr_error *err);

/* Records a loss if, during this chunk, Unsafe.park was bound to a function that has no hook. */
void park_hook_end_chunk(agent_recording *recording, agent_chunk_end why);

#endif
