#include "agent/recording/threads.h"

#include "agent/hotspot/jvm.h"
#include "agent/os/tasks.h"
#include "agent/recording/state.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Nothing announces a new name, so the names of sampled threads are read again this often. */
#define JAVA_NAME_LIFETIME_NS (40 * AGENT_MILLISECOND)
#define NAME_LIFETIME_NS AGENT_SECOND /* Those from /proc cost more. */
/* After one rename, more are expected for so long. */
#define RENAMING_NS (60 * AGENT_SECOND)

enum {
    LONGEST_NAME = 1024,
    FIRST_SPARE_ID = 1 << 22, /* Linux's thread ids stay below it. */
};

/* Several times cheaper than agent_now, and every sample asks. */
static int64_t coarse_now(void)
{
    return agent_read_clock(CLOCK_MONOTONIC_COARSE);
}

static agent_thread *new_thread(uint64_t key, pid_t tid, int64_t java_id, const char *name,
                                int64_t stale_at)
{
    size_t whole = strlen(name), size = JFR_MIN(whole, LONGEST_NAME);
    agent_thread *thread = agent_entry_new(key, sizeof *thread + size + 1);
    if (!thread)
        return NULL;
    thread->stale_at = stale_at;
    thread->object = NULL;
    thread->java_id = java_id;
    thread->tid = tid;
    memcpy(thread->name, name, size);
    thread->name[size] = '\0';
    return thread;
}

static agent_thread *new_java_thread(const agent_jvm *jvm, JNIEnv *jni, jthread thread,
                                     uint64_t key, pid_t tid, int64_t stale_at)
{
    jvmtiThreadInfo info = {0};
    if ((*jvm->jvmti)->GetThreadInfo(jvm->jvmti, thread, &info) != JVMTI_ERROR_NONE)
        info = (jvmtiThreadInfo){0};
    agent_thread *copy = new_thread(key, tid, (*jni)->GetLongField(jni, thread, jvm->thread_id),
                                    info.name ? info.name : "", stale_at);
    agent_jvmti_free(jvm->jvmti, info.name);
    (*jni)->DeleteLocalRef(jni, info.thread_group);
    (*jni)->DeleteLocalRef(jni, info.context_class_loader);
    return copy;
}

static void release_object(agent_entry *entry)
{
    agent_delete_weak_reference(((agent_thread *)entry)->object);
}

bool agent_threads_init(agent_table *threads, size_t max_bytes)
{
    return agent_table_init(threads, max_bytes, release_object);
}

/* Takes both, either of which may be NULL, and gives the one that is current. */
static agent_thread *update(agent_recording *recording, agent_table *table, agent_thread *known,
                            agent_thread *fresh, JNIEnv *jni, jthread to_watch)
{
    bool is_same = known && fresh && known->java_id == fresh->java_id && known->tid == fresh->tid;
    if (is_same && strcmp(known->name, fresh->name) == 0) {
        known->stale_at = fresh->stale_at;
        free(fresh);
        return known;
    }
    if (is_same && to_watch)
        recording->expects_renames_until = coarse_now() + RENAMING_NS;
    if (fresh && to_watch)
        fresh->object = agent_weak_reference(jni, to_watch);
    agent_entry_release(known);
    return agent_table_put(table, fresh);
}

bool agent_threads_are_being_renamed(const agent_recording *recording)
{
    return coarse_now() < recording->expects_renames_until;
}

static agent_thread *os_thread(agent_recording *recording, pid_t tid)
{
    agent_thread *known = agent_table_find(&recording->os_threads, (uint64_t)tid);
    if (known && (known->java_id || known->stale_at > coarse_now()))
        return known;
    char name[TASK_NAME_BYTES];
    if (!task_read_name(tid, name))
        snprintf(name, sizeof name, "%s", known ? known->name : "[ended]");
    agent_entry_release(known);
    return agent_table_put(&recording->os_threads, new_thread((uint64_t)tid, tid, 0, name,
                                                              coarse_now() + NAME_LIFETIME_NS));
}

static agent_thread *java_thread(agent_recording *recording, const agent_jvm *jvm, JNIEnv *jni,
                                 jthread thread)
{
    /* A thread that is attaching allocates before its Thread object is complete. */
    uint64_t id = thread ? (uint64_t)(*jni)->GetLongField(jni, thread, jvm->thread_id) : 0;
    if (id == 0)
        return os_thread(recording, task_self());
    agent_thread *known = agent_table_find(&recording->java_threads, id);
    int64_t now = coarse_now();
    if (known && known->stale_at > now)
        return known;
    pid_t tid = agent_jvm_is_virtual(jvm, jni, thread) ? 0 : task_self();
    return update(recording, &recording->java_threads, known,
                  new_java_thread(jvm, jni, thread, id, tid, now + JAVA_NAME_LIFETIME_NS), jni,
                  NULL);
}

agent_thread *agent_current_thread(agent_recording *recording, JNIEnv *jni, jthread thread)
{
    const agent_jvm *jvm = agent_jvm_get();
    if (!jvm)
        return NULL;
    if (thread || (*jvm->jvmti)->GetCurrentThread(jvm->jvmti, &thread) != JVMTI_ERROR_NONE)
        return java_thread(recording, jvm, jni, thread);
    agent_thread *current = java_thread(recording, jvm, jni, thread);
    (*jni)->DeleteLocalRef(jni, thread);
    return current;
}

static agent_thread *read_java_name(agent_recording *recording, JNIEnv *jni, agent_thread *known,
                                    jthread thread, pid_t tid)
{
    const agent_jvm *jvm = agent_jvm_get();
    if (!jvm || !thread)
        return known;
    agent_thread *fresh =
        new_java_thread(jvm, jni, thread, (uint64_t)tid, tid, coarse_now() + JAVA_NAME_LIFETIME_NS);
    return update(recording, &recording->os_threads, known, fresh, jni, thread);
}

void agent_note_java_thread(agent_recording *recording, JNIEnv *jni, jthread thread, pid_t tid)
{
    agent_thread *known = agent_table_find(&recording->os_threads, (uint64_t)tid);
    agent_entry_release(read_java_name(recording, jni, known, thread, tid));
}

void agent_note_os_thread(agent_recording *recording, pid_t tid, const char *name)
{
    agent_entry_release(agent_table_put(&recording->os_threads,
                                        new_thread((uint64_t)tid, tid, 0, name, AGENT_NEVER)));
}

void agent_learn_os_thread(agent_recording *recording, pid_t tid)
{
    agent_entry_release(os_thread(recording, tid));
}

static bool still_runs(const agent_entry *entry)
{
    return syscall(SYS_tgkill, getpid(), ((const agent_thread *)entry)->tid, 0) == 0;
}

void agent_sweep_os_threads(agent_recording *recording)
{
    agent_table_sweep(&recording->os_threads, AGENT_SWEEP_IDLE, still_runs);
}

/* async-profiler's converter shows the id as the tid, so that is the id unless it is taken: by a
 * thread that has ended, or by this one under another name. */
static agent_id unused_id(agent_recording *recording, pid_t tid)
{
    if (tid > 0 && !jfr_writer_has(recording->writer, JFR_THREAD, (uint64_t)tid))
        return (agent_id)tid;
    return FIRST_SPARE_ID + recording->spare_thread_ids++ % (INT32_MAX - FIRST_SPARE_ID);
}

static void define_thread(agent_recording *recording, const agent_thread *thread, agent_id id)
{
    bool is_virtual = thread->tid == 0;
    jfr_writer_define(
        recording->writer, JFR_THREAD, id,
        JFR_ARGS(jfr_arg_text(is_virtual ? NULL : thread->name), jfr_arg_long(thread->tid),
                 jfr_arg_text(thread->java_id ? thread->name : NULL), jfr_arg_long(thread->java_id),
                 jfr_arg_id(0), jfr_arg_long(is_virtual)));
}

agent_id agent_thread_id(agent_recording *recording, agent_thread *thread)
{
    if (!thread)
        return 0;
    if (thread->entry.chunk == recording->chunk)
        return thread->entry.id;
    uint64_t numbers =
        jfr_hash_u64((uint64_t)thread->java_id << 22 ^ (uint64_t)thread->tid, recording->seed);
    uint64_t identity = jfr_hash_bytes(thread->name, strlen(thread->name), numbers);
    agent_id id = jfr_idmap_get(&recording->thread_ids, identity);
    if (id == JFR_ABSENT) {
        id = jfr_idmap_get(&recording->former_thread_ids, identity);
        if (id == JFR_ABSENT)
            id = unused_id(recording, thread->tid);
        define_thread(recording, thread, id);
        jfr_idmap_put(&recording->thread_ids, identity, id); /* If not, it gets another id. */
    }
    return agent_remember(recording, &thread->entry, id);
}

agent_id agent_os_thread_id(agent_recording *recording, pid_t tid)
{
    agent_thread *thread = os_thread(recording, tid);
    JNIEnv *jni = recording->jni;
    if (thread && thread->object && thread->stale_at <= coarse_now() && jni && agent_jvm_get()) {
        jthread object = (*jni)->NewLocalRef(jni, thread->object);
        thread = read_java_name(recording, jni, thread, object, tid);
        (*jni)->DeleteLocalRef(jni, object);
    }
    agent_id id = agent_thread_id(recording, thread);
    agent_entry_release(thread);
    return id;
}

agent_id agent_virtual_thread_id(agent_recording *recording, int64_t java_id, const char *name)
{
    agent_table *table = &recording->java_threads;
    agent_thread *thread = agent_table_find(table, (uint64_t)java_id);
    if (!thread || *name)
        thread = update(recording, table, thread,
                        new_thread((uint64_t)java_id, 0, java_id, name, 0), NULL, NULL);
    agent_id id = agent_thread_id(recording, thread);
    agent_entry_release(thread);
    return id;
}
