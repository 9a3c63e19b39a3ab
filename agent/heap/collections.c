#include "agent/heap/collections.h"

#include <dlfcn.h>

/* The agent must not be the one to use the heap up. */
#define MIN_ROOM_BYTES (INT64_C(2) << 20)

static atomic_uint_fast64_t pauses;

void heap_count_pause(void)
{
    pauses++;
}

uint64_t heap_pauses(void)
{
    return pauses;
}

/* What java.lang.Runtime's native methods call. Going through Java could overflow the stack. */
static jlong (*find_gauge(const agent_jvm *jvm, const char *name))(void)
{
    return jvm->library ? (jlong(*)(void))dlsym(jvm->library, name) : NULL;
}

jfr_status heap_collections_init(heap_collections *collections, const agent_jvm *jvm, JNIEnv *jni,
                                 jfr_error *err)
{
    jclass object_class = agent_find_class(jni, "java/lang/Object");
    jlong (*max_bytes)(void) = find_gauge(jvm, "JVM_MaxMemory");
    *collections = (heap_collections){
        .object_class = object_class ? (*jni)->NewGlobalRef(jni, object_class) : NULL,
        .total_bytes = find_gauge(jvm, "JVM_TotalMemory"),
        .free_bytes = find_gauge(jvm, "JVM_FreeMemory"),
        .max_heap_bytes = max_bytes ? max_bytes() : 0,
    };
    agent_queue_init(&collections->hatched, 64 << 10);
    return collections->object_class ? JFR_OK : jfr_fail_nomem(err);
}

int64_t heap_used_bytes(const heap_collections *collections)
{
    if (!collections->total_bytes || !collections->free_bytes)
        return 0;
    int64_t used = collections->total_bytes() - collections->free_bytes();
    return JFR_MAX(used, 0);
}

static jweak new_garbage(jclass object_class, JNIEnv *jni)
{
    if ((*jni)->ExceptionCheck(jni))
        return NULL;
    jobject object = (*jni)->AllocObject(jni, object_class);
    jweak weak = object ? (*jni)->NewWeakGlobalRef(jni, object) : NULL;
    if (!weak)
        (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, object);
    return weak;
}

void heap_collections_mark(heap_collections *collections, JNIEnv *jni)
{
    uint64_t before = pauses, latest = collections->latest;
    if (latest > before ||
        !atomic_compare_exchange_strong(&collections->latest, &latest, before + 1))
        return;
    int64_t used = heap_used_bytes(collections);
    collections->used_after_pause = used;
    if (collections->max_heap_bytes && collections->max_heap_bytes - used < MIN_ROOM_BYTES)
        return;
    heap_canary canary = {new_garbage(collections->object_class, jni), before};
    /* After another pause it may be old already, and the next sample makes a new one. */
    if (canary.object &&
        (pauses != before || !agent_queue_push(&collections->hatched, &canary, sizeof canary)))
        (*jni)->DeleteWeakGlobalRef(jni, canary.object);
}

/* The oldest will be cleared first and the newest will prove most, so it is the middle that goes.
 */
static void watch(heap_collections *collections, JNIEnv *jni, heap_canary canary)
{
    heap_canary *middle = &collections->canaries[HEAP_MAX_CANARIES / 2];
    if (collections->canary_count == HEAP_MAX_CANARIES) {
        (*jni)->DeleteWeakGlobalRef(jni, middle->object);
        memmove(middle, middle + 1, (HEAP_MAX_CANARIES / 2 - 1) * sizeof *middle);
        collections->canary_count--;
    }
    collections->canaries[collections->canary_count++] = canary;
}

static void watch_hatched(heap_collections *collections, JNIEnv *jni)
{
    size_t count;
    heap_canary *hatched = agent_queue_take(&collections->hatched, sizeof *hatched, &count);
    for (size_t at = 0; at < count; at++)
        watch(collections, jni, hatched[at]);
}

bool heap_collections_poll(heap_collections *collections, JNIEnv *jni)
{
    watch_hatched(collections, jni);
    uint64_t before = collections->judged;
    size_t kept = 0;
    for (size_t at = 0; at < collections->canary_count; at++) {
        heap_canary canary = collections->canaries[at];
        if (canary.pauses >= collections->judged && (*jni)->IsSameObject(jni, canary.object, NULL))
            collections->judged = canary.pauses + 1;
        if (canary.pauses < collections->judged)
            (*jni)->DeleteWeakGlobalRef(jni, canary.object);
        else
            collections->canaries[kept++] = canary;
    }
    collections->canary_count = kept;
    return collections->judged > before;
}

void heap_collections_free(heap_collections *collections, JNIEnv *jni)
{
    watch_hatched(collections, jni);
    for (size_t at = 0; at < collections->canary_count; at++)
        (*jni)->DeleteWeakGlobalRef(jni, collections->canaries[at].object);
    if (collections->object_class)
        (*jni)->DeleteGlobalRef(jni, collections->object_class);
    agent_queue_free(&collections->hatched);
}
