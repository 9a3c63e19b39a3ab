/* Which objects have been through a collection.
 *
 * JVMTI counts pauses, and a concurrent collector makes several without judging anything that is
 * new. So after each pause the agent allocates one object that is garbage at once, a canary. When
 * that has been cleared, all that was allocated before the following pause has been judged too. */
#ifndef JFRKIT_AGENT_HEAP_COLLECTIONS_H
#define JFRKIT_AGENT_HEAP_COLLECTIONS_H

#include "agent/hotspot/jvm.h"
#include "agent/recording/queue.h"

#include <stdatomic.h>

enum {
    HEAP_MAX_CANARIES = 64
};

typedef struct {
    jweak object;
    uint64_t pauses;
} heap_canary;

typedef struct {
    jclass object_class;
    jlong (*total_bytes)(void), (*free_bytes)(void);
    int64_t max_heap_bytes;      /* 0 if unknown. */
    atomic_uint_fast64_t latest; /* One more than the pauses before the newest canary. */
    _Atomic int64_t used_after_pause;
    agent_queue hatched;

    /* For the recording thread. */
    heap_canary canaries[HEAP_MAX_CANARIES];
    size_t canary_count;
    uint64_t judged; /* Objects allocated after fewer pauses than this have been judged. */
} heap_collections;

jfr_status heap_collections_init(heap_collections *collections, const agent_jvm *jvm, JNIEnv *jni,
                                 jfr_error *err);
void heap_collections_free(heap_collections *collections, JNIEnv *jni);

/* From inside the pause. */
void heap_count_pause(void);
uint64_t heap_pauses(void);

/* From a thread that has been sampled: makes the canary, if none has been since the last pause. */
void heap_collections_mark(heap_collections *collections, JNIEnv *jni);

/* Whether a collection has judged more since the last call. */
bool heap_collections_poll(heap_collections *collections, JNIEnv *jni);

/* Garbage included; 0 if unknown. */
int64_t heap_used_bytes(const heap_collections *collections);

#endif
