#include "agent/sampling/java_threads.h"

#include "agent/sampling/sampler.h"
#include "base/idmap.h"

/* From a tid to the two halves of an address, since the map's values have 32 bits. */
static jfr_idmap java_threads;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void set_java_thread(pid_t tid, uintptr_t thread)
{
    uint64_t key = (uint64_t)tid * 2;
    pthread_mutex_lock(&lock);
    if (!thread || !jfr_idmap_put(&java_threads, key + 1, (uint32_t)(thread >> 32)) ||
        !jfr_idmap_put(&java_threads, key, (uint32_t)thread)) {
        jfr_idmap_remove(&java_threads, key);
        jfr_idmap_remove(&java_threads, key + 1);
    }
    pthread_mutex_unlock(&lock);
}

uintptr_t java_thread_with_id(pid_t tid)
{
    pthread_mutex_lock(&lock);
    uint32_t low = jfr_idmap_get(&java_threads, (uint64_t)tid * 2);
    uint64_t high = jfr_idmap_get(&java_threads, (uint64_t)tid * 2 + 1);
    pthread_mutex_unlock(&lock);
    return low == JFR_ABSENT ? 0 : high << 32 | low;
}

void java_threads_add_current(JNIEnv *jni, jthread thread)
{
    (void)thread;
    const hotspot *vm = sampler_vm();
    if (vm)
        set_java_thread(this_thread_id(), (uintptr_t)jni - vm->thread.jni);
}

void java_threads_remove_current(JNIEnv *jni, jthread thread)
{
    (void)jni;
    (void)thread;
    this_thread.was_java_thread = true;
    set_java_thread(this_thread_id(), 0);
}

typedef struct {
    uintptr_t thread;
    pid_t tid;
} id_search;

static void read_tid(void *context)
{
    id_search *search = context;
    const hotspot *vm = sampler_vm();
    search->tid = (pid_t)vm_unsigned(peek(search->thread + vm->thread.os_thread), vm->thread.os_id);
}

static void add_existing(agent_recording *recording, JNIEnv *jni, jthread thread, jfieldID address)
{
    id_search search = {.thread = (uintptr_t)(*jni)->GetLongField(jni, thread, address)};
    /* The field is cleared before the structure is freed. */
    if (search.thread && guard_run(read_tid, &search) &&
        (uintptr_t)(*jni)->GetLongField(jni, thread, address) == search.thread) {
        set_java_thread(search.tid, search.thread);
        agent_note_java_thread(recording, jni, thread, search.tid);
    }
}

void java_threads_add_existing(agent_recording *recording)
{
    const agent_jvm *jvm = agent_jvm_get();
    JNIEnv *jni = agent_recording_jni(recording);
    if (!jvm || !jni || !sampler_vm())
        return;
    jfieldID address = agent_find_field(jni, "java/lang/Thread", "eetop", "J");
    jint count = 0;
    jthread *threads = NULL;
    if (!address || (*jvm->jvmti)->GetAllThreads(jvm->jvmti, &count, &threads) != JVMTI_ERROR_NONE)
        return;
    (*jni)->EnsureLocalCapacity(jni, count + 16);
    (*jni)->ExceptionClear(jni);
    for (jint at = 0; at < count; at++) {
        add_existing(recording, jni, threads[at], address);
        (*jni)->DeleteLocalRef(jni, threads[at]);
    }
    agent_jvmti_free(jvm->jvmti, threads);
}

void java_threads_forget(void)
{
    jfr_idmap_free(&java_threads);
}

void java_threads_after_fork(void)
{
    java_threads = (jfr_idmap){0};
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
