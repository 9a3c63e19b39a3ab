/* Which virtual thread a carrier is running, and where that keeps its frozen frames. */
#ifndef JFRKIT_AGENT_HOTSPOT_VIRTUAL_THREADS_H
#define JFRKIT_AGENT_HOTSPOT_VIRTUAL_THREADS_H

#include "agent/hotspot/hotspot.h"

/* Fills in vm->virtual_threads. In a JVM that has none, or not as expected, it stays unknown: then
 * samples are the carrier's, and end where frames are frozen. Needs the guard. */
void virtual_threads_read(hotspot *vm, const agent_jvm *jvm, JNIEnv *jni);

/* The rest is guarded work. `carrier` is a JavaThread. */

typedef struct {
    int64_t id;     /* 0 if none is mounted. */
    bool is_nested; /* It is running a Continuation of the program's own. */
} virtual_thread;

/* A quick test that does not look into the heap. The others need it to have said yes. */
bool virtual_thread_may_be_on(const hotspot *vm, uintptr_t carrier);

virtual_thread virtual_thread_on(const hotspot *vm, uintptr_t carrier);

/* Copies its name in UTF-16, and gives the length: 0 if it has none, or it is being moved. */
size_t virtual_thread_name(const hotspot *vm, uintptr_t carrier, uint16_t *name, size_t capacity);

/* The StackChunk with the youngest frozen frames, or 0. */
uintptr_t stack_chunk_first(const hotspot *vm, object_reader *reader, uintptr_t carrier);

/* The frames of a StackChunk lie from sp up to end. */
typedef struct {
    uintptr_t sp, end;
    uintptr_t parent; /* The chunk of older frames, or 0. */
} stack_chunk;

stack_chunk stack_chunk_read(const hotspot *vm, object_reader *reader, uintptr_t chunk);

/* The fp of the frame of Continuation.enterSpecial, or 0. `stubs` is the blob of the stubs that
 * thaw frames. */
uintptr_t continuation_entry_fp(const hotspot *vm, uintptr_t carrier, uintptr_t stubs);

#endif
