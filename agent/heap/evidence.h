/* Snapshots before the JVM's end. The thread that sees the end coming waits until the snapshot is
 * in the file, and so does each that is sampled meanwhile. Its state is static, so that they can
 * wait outside the gate.
 *
 * With ExitOnOutOfMemoryError or CrashOnOutOfMemoryError, HotSpot ends before it tells an agent, as
 * does the kernel at a container's limit. Hence the snapshots when memory is nearly full. */
#ifndef JFRKIT_AGENT_HEAP_EVIDENCE_H
#define JFRKIT_AGENT_HEAP_EVIDENCE_H

#include "agent/heap/live.h"

/* For the recording thread. The second lets all waiting threads go. */
void heap_evidence_begin(const heap_live *live, const agent_options *options);
void heap_evidence_end(void);

/* From a sampled thread, inside the gate, with the bytes that its sample stands for. */
void heap_evidence_note_allocation(const heap_live *live, int64_t bytes);
/* From that thread, outside the gate. */
void heap_evidence_await(void);

/* JVMTI's callbacks. */
void JNICALL heap_on_exhaustion(jvmtiEnv *jvmti, JNIEnv *jni, jint flags, const void *reserved,
                                const char *description);
void JNICALL heap_on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);

/* In each round of the recording thread. True if it has taken a snapshot. */
bool heap_evidence_tend(heap_live *live, agent_recording *recording);

/* Whether shutdown hooks may have let go of what the latest search found. */
bool heap_evidence_follows_signal(void);

#endif
