/* Direct buffers, whose bytes lie outside the heap. For the recording thread. */
#ifndef JFRKIT_AGENT_HEAP_DIRECT_H
#define JFRKIT_AGENT_HEAP_DIRECT_H

#include "agent/heap/candidates.h"

/* The JDK's own count, in java.nio.Bits. Zeroed means that the class has not been found yet. */
typedef struct {
    jobject capacity; /* An AtomicLong. */
    jfieldID value;
    int64_t max_bytes, looked_at;
} heap_direct_memory;

/* Dead buffers count until they are collected. 0 before the JVM's first. Unless `at_once`, it looks
 * for the class only every few seconds. */
int64_t heap_direct_used(heap_direct_memory *memory, JNIEnv *jni, bool at_once);
void heap_direct_free(heap_direct_memory *memory, JNIEnv *jni);

/* Turns samples of DirectByteBuffers that are weighted by count into samples of their native
 * bytes. Drops those that own none: slices, mapped files, and views of memory from elsewhere. */
void heap_weigh_direct_buffers(heap_candidates *buffers, JNIEnv *jni, jclass type);

#endif
