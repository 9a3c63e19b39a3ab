#include "agent/walker/threads.h"

#include "agent/native/imports.h"
#include "agent/session/engine.h"
#include "agent/walker/sampler.h"
#include "base/idmap.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct {
    void *(*routine)(void *);
    void *argument;
} thread_start;

typedef int (*create_function)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

static _Atomic thread_listener listener;
static _Atomic int signal_to_unblock;
static pthread_key_t exit_key;
static SIGNAL_SAFE_LOCAL bool has_java_name;

/* From a tid to the two halves of an address, since the map's values have 32 bits. */
static jfr_idmap java_threads;
static pthread_mutex_t java_threads_lock = PTHREAD_MUTEX_INITIALIZER;

/* Not with opendir, whose malloc would show in the profile. */
bool threads_list(thread_ids *tids)
{
    tids->count = 0;
    int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    _Alignas(struct dirent64) char entries[8192];
    bool is_whole = true;
    for (ssize_t size; is_whole && (size = getdents64(folder, entries, sizeof entries));) {
        is_whole = size > 0;
        for (ssize_t at = 0; is_whole && at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
            is_whole = tid <= 0 || jfr_vec_push(tids, tid);
            at += entry->d_reclen;
        }
    }
    close(folder);
    return is_whole;
}

void threads_set_listener(thread_listener new_listener)
{
    listener = new_listener;
}

void threads_unblock_in_new(int signal_number)
{
    signal_to_unblock = signal_number;
}

static void announce(bool has_started)
{
    agent_recording *recording = agent_enter();
    if (!recording)
        return;
    char name[16] = "";
    if (!has_started && !has_java_name && prctl(PR_GET_NAME, name) == 0)
        agent_note_os_thread(recording, sampler_thread_id(), name);
    sigset_t sampling;
    sigemptyset(&sampling);
    if (has_started && signal_to_unblock && sigaddset(&sampling, signal_to_unblock) == 0)
        pthread_sigmask(SIG_UNBLOCK, &sampling, NULL);
    thread_listener current = listener;
    if (current)
        current(sampler_thread_id(), has_started);
    agent_leave();
}

static void on_exit_of_thread(void *unused)
{
    (void)unused;
    announce(false);
}

static __attribute__((noinline)) thread_start begin_thread(void *context)
{
    thread_start start = *(thread_start *)context;
    free(context);
    pthread_setspecific(exit_key, &exit_key);
    announce(true);
    return start;
}

/* Ends in a tail call, so that it leaves no frame in the thread's stacks. */
static void *run_thread(void *context)
{
    thread_start start = begin_thread(context);
    return start.routine(start.argument);
}

static int create_hook(pthread_t *thread, const pthread_attr_t *attributes,
                       void *(*routine)(void *), void *argument);

static native_import create_import = {"pthread_create", (native_function)create_hook, NULL};

static int create_hook(pthread_t *thread, const pthread_attr_t *attributes,
                       void *(*routine)(void *), void *argument)
{
    create_function create = (create_function)create_import.real;
    thread_start *start = malloc(sizeof *start);
    if (!start)
        return create(thread, attributes, routine, argument);
    *start = (thread_start){routine, argument};
    int result = create(thread, attributes, run_thread, start);
    if (result != 0)
        free(start);
    return result;
}

void threads_watch(void)
{
    if (create_import.real || pthread_key_create(&exit_key, on_exit_of_thread) == 0)
        native_imports_hook(&create_import, 1);
}

static void set_java_thread(pid_t tid, uintptr_t thread)
{
    uint64_t key = (uint64_t)tid * 2;
    pthread_mutex_lock(&java_threads_lock);
    if (!thread || !jfr_idmap_put(&java_threads, key + 1, (uint32_t)(thread >> 32)) ||
        !jfr_idmap_put(&java_threads, key, (uint32_t)thread)) {
        jfr_idmap_remove(&java_threads, key);
        jfr_idmap_remove(&java_threads, key + 1);
    }
    pthread_mutex_unlock(&java_threads_lock);
}

uintptr_t java_thread_with_id(pid_t tid)
{
    pthread_mutex_lock(&java_threads_lock);
    uint32_t low = jfr_idmap_get(&java_threads, (uint64_t)tid * 2);
    uint64_t high = jfr_idmap_get(&java_threads, (uint64_t)tid * 2 + 1);
    pthread_mutex_unlock(&java_threads_lock);
    return low == JFR_ABSENT ? 0 : high << 32 | low;
}

void java_threads_add_current(JNIEnv *jni, jthread thread)
{
    (void)thread;
    const hotspot *vm = sampler_vm();
    if (vm)
        set_java_thread(sampler_thread_id(), (uintptr_t)jni - vm->thread.jni);
}

void java_threads_remove_current(JNIEnv *jni, jthread thread)
{
    (void)jni;
    (void)thread;
    has_java_name = true;
    set_java_thread(sampler_thread_id(), 0);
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
    jclass type = (*jni)->FindClass(jni, "java/lang/Thread");
    jfieldID address = type ? (*jni)->GetFieldID(jni, type, "eetop", "J") : NULL;
    (*jni)->ExceptionClear(jni);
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

void threads_after_fork(void)
{
    listener = NULL;
    java_threads = (jfr_idmap){0};
    java_threads_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
