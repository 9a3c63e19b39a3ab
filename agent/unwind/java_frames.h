/* The walker as a stand-in for GetStackTrace, and the check that it agrees with it. */
#ifndef JFRKIT_AGENT_UNWIND_JAVA_FRAMES_H
#define JFRKIT_AGENT_UNWIND_JAVA_FRAMES_H

#include "agent/hotspot/hotspot.h"

/* The frames of the calling platform thread, from a JVMTI callback or a native method, or -1 if it
 * cannot give just what GetStackTrace would. */
int java_frames_get(const hotspot *vm, jvmtiFrameInfo *frames, int capacity);

/* Walks frames of our own, interpreted and then compiled, and compares. On the way it settles what
 * the JVM's tables leave unsaid. Needs the guard. */
jfr_status java_frames_check(hotspot *vm, const agent_jvm *jvm, JNIEnv *jni, jfr_error *err);

#endif
