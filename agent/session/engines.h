/* The engines of the current recording, as one. For the recording thread, unless said otherwise. */
#ifndef JFRKIT_AGENT_SESSION_ENGINES_H
#define JFRKIT_AGENT_SESSION_ENGINES_H

#include "agent/engine/engine.h"

/* Forgets those of the recording before. */
void agent_engines_reset(void);
/* Those that have started stay so after a failure, to be stopped and released. */
jfr_status agent_engines_start(agent_recording *recording, jfr_error *err);
void agent_engines_open(agent_recording *recording);
void agent_engines_jvm_arrived(agent_recording *recording);
bool agent_engines_run_without_polling(void);
void agent_engines_drain(agent_recording *recording);
void agent_engines_end_chunk(agent_recording *recording, agent_chunk_end why);
void agent_engines_stop(agent_recording *recording);
void agent_engines_release(agent_recording *recording);

/* From the thread concerned. */
void agent_engines_forked(void);
void JNICALL agent_on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);
void JNICALL agent_on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);

#endif
