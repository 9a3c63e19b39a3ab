#include "agent/recording/traces.h"

#include "agent/hotspot/jvm.h"
#include "agent/recording/state.h"

enum {
    KNOWN_STACKS = 1 << 14,
};

/* The hash of a stack's frames, by its key. `check` is the two combined, so that an entry which two
 * threads have written at once matches no key. */
typedef struct {
    _Atomic uint64_t hash, check;
} known_stack;

static known_stack known_stacks[KNOWN_STACKS];

static void release_names(agent_entry *entry)
{
    agent_trace *trace = (agent_trace *)entry;
    agent_entry_release(trace->usual_type);
    for (uint32_t at = 0; at < trace->count; at++)
        agent_entry_release(trace->frames[at].method);
}

bool agent_repository_init(agent_table *repository, size_t max_bytes)
{
    return agent_table_init(repository, max_bytes, release_names);
}

void agent_set_java_walker(agent_recording *recording, agent_java_walker walker)
{
    recording->walker = walker;
}

/* The number of frames, or -1. */
static int walk(agent_recording *recording, JNIEnv *jni, bool is_virtual, jvmtiFrameInfo *frames,
                int capacity)
{
    agent_java_walker walker = recording->walker;
    jint count = walker && !is_virtual ? walker(jni, frames, capacity) : -1;
    const agent_jvm *jvm = agent_jvm_get();
    if (count >= 0 || !jvm)
        return count;
    jvmtiError code = (*jvm->jvmti)->GetStackTrace(jvm->jvmti, NULL, 0, capacity, frames, &count);
    /* A thread that is attaching or has left its last frame does not count as alive. JDK 21 calls
     * it invalid while it allocates its own Thread object, as the launcher's does at every exit. */
    if (code == JVMTI_ERROR_THREAD_NOT_ALIVE || code == JVMTI_ERROR_INVALID_THREAD)
        return 0;
    return code == JVMTI_ERROR_NONE ? count : -1;
}

/* Into the capture's own room, until the first stack that does not fit there. */
static int walk_into(agent_capture *capture, agent_recording *recording, JNIEnv *jni, int capacity)
{
    bool is_virtual = capture->thread->tid == 0;
    if (!atomic_load_explicit(&recording->has_deep_stacks, memory_order_relaxed)) {
        int room = JFR_MIN(capacity, (int)JFR_COUNT_OF(capture->few));
        int count = walk(recording, jni, is_virtual, capture->few, room);
        if (count < room || room == capacity) {
            capture->frames = capture->few;
            return count;
        }
        recording->has_deep_stacks = true;
    }
    capture->frames = malloc((size_t)capacity * sizeof *capture->frames);
    return capture->frames ? walk(recording, jni, is_virtual, capture->frames, capacity) : -1;
}

void agent_count_loss(const char *kind, agent_loss loss)
{
    static const char *const reasons[] = {
        [AGENT_LOSS_QUEUE_FULL] = "queue full",
        [AGENT_LOSS_MEMORY] = "memory limit",
        [AGENT_LOSS_NO_STACK] = "the JVM gave no stack",
    };
    agent_count_lost(kind, reasons[loss], 1);
}

/* Names that JVMTI withholds get stand-ins, so while there is a JVM only memory can be wanting. */
static agent_loss cause_of_missing_copy(void)
{
    return agent_jvm_get() ? AGENT_LOSS_MEMORY : AGENT_LOSS_NO_STACK;
}

static void take_frames(agent_capture *capture, agent_recording *recording, JNIEnv *jni)
{
    int depth = (int)recording->options.stack_depth;
    /* One frame more shows that there are more. */
    int count = capture->thread ? walk_into(capture, recording, jni, depth + 1) : -1;
    if (count < 0) {
        capture->loss = capture->frames ? AGENT_LOSS_NO_STACK : cause_of_missing_copy();
        return;
    }
    capture->truncated = count > depth;
    capture->count = (uint32_t)JFR_MIN(count, depth);
    /* A seed would cost time, and these are addresses, which no input chooses. */
    capture->hash = jfr_hash_bytes(capture->frames, capture->count * sizeof *capture->frames, 0) +
                    capture->truncated;
}

void agent_set_stack_keys(agent_recording *recording, agent_stack_key key_of_stack)
{
    recording->key_of_stack = key_of_stack;
}

static uint64_t key_for(const agent_capture *capture, agent_recording *recording, JNIEnv *jni)
{
    agent_stack_key key_of_stack = recording->key_of_stack;
    if (!key_of_stack || !capture->thread || !capture->thread->tid)
        return 0;
    uint64_t key = key_of_stack(jni, (int)recording->options.stack_depth);
    return key ? key ^ recording->seed : 0;
}

void agent_capture_begin(agent_capture *capture, agent_recording *recording, JNIEnv *jni,
                         jthread thread, jclass type)
{
    capture->thread = agent_current_thread(recording, jni, thread);
    capture->type = type;
    capture->frames = NULL;
    capture->loss = AGENT_LOSS_NONE;
    uint64_t key = key_for(capture, recording, jni);
    known_stack *known = &known_stacks[key % KNOWN_STACKS];
    if (key) {
        capture->hash = atomic_load_explicit(&known->hash, memory_order_relaxed);
        if (atomic_load_explicit(&known->check, memory_order_relaxed) == (key ^ capture->hash))
            return;
    }
    take_frames(capture, recording, jni);
    if (key && !capture->loss) {
        atomic_store_explicit(&known->hash, capture->hash, memory_order_relaxed);
        atomic_store_explicit(&known->check, key ^ capture->hash, memory_order_relaxed);
    }
}

void agent_capture_end(agent_capture *capture)
{
    agent_entry_release(capture->thread);
    if (capture->frames != capture->few)
        free(capture->frames);
}

/* The methods are on this thread's stack, so none can unload while its name is copied. */
static agent_trace *new_trace(const agent_capture *capture, agent_recording *recording, JNIEnv *jni)
{
    agent_trace *trace =
        agent_entry_new(capture->hash, sizeof *trace + capture->count * sizeof *trace->frames);
    if (!trace)
        return NULL;
    trace->usual_type = capture->type ? agent_class_of(recording, jni, capture->type) : NULL;
    trace->count = capture->count;
    trace->truncated = capture->truncated;
    pthread_mutex_lock(&recording->methods.lock);
    for (uint32_t at = 0; at < trace->count; at++)
        trace->frames[at] = (agent_trace_frame){
            agent_table_find_locked(&recording->methods, (uintptr_t)capture->frames[at].method),
            (int32_t)capture->frames[at].location};
    pthread_mutex_unlock(&recording->methods.lock);
    for (uint32_t at = 0; at < trace->count; at++) {
        if (!trace->frames[at].method)
            trace->frames[at].method = agent_method_of(recording, jni, capture->frames[at].method);
        if (!trace->frames[at].method) {
            release_names(&trace->entry);
            free(trace);
            return NULL;
        }
    }
    return trace;
}

/* The stack was known by its key, but this repository has not got it, or no longer. */
static __attribute__((noinline)) agent_trace *walk_again(const agent_capture *known,
                                                         agent_recording *recording, JNIEnv *jni)
{
    agent_capture capture = {.thread = known->thread, .type = known->type};
    take_frames(&capture, recording, jni);
    agent_trace *trace = capture.loss ? NULL : new_trace(&capture, recording, jni);
    if (capture.frames != capture.few)
        free(capture.frames);
    return trace;
}

static agent_class *class_at(const agent_trace *trace, agent_recording *recording, JNIEnv *jni,
                             jclass type)
{
    agent_class *usual = trace->usual_type;
    if (!usual || !(*jni)->IsSameObject(jni, usual->first, type))
        return agent_class_of(recording, jni, type);
    agent_entry_retain(&usual->entry);
    return usual;
}

agent_loss agent_capture_keep(const agent_capture *capture, agent_recording *recording, JNIEnv *jni,
                              agent_table *repository, agent_site *site)
{
    if (capture->loss)
        return capture->loss;
    agent_trace *trace = agent_table_find(repository, capture->hash);
    if (!trace)
        trace = agent_table_put(repository, capture->frames ? new_trace(capture, recording, jni)
                                                            : walk_again(capture, recording, jni));
    agent_class *type =
        trace && capture->type ? class_at(trace, recording, jni, capture->type) : NULL;
    if (!trace || (capture->type && !type)) {
        agent_entry_release(trace);
        return cause_of_missing_copy();
    }
    agent_entry_retain(&capture->thread->entry);
    pid_t tid = capture->thread->tid;
    *site = (agent_site){capture->thread, trace, type,
                         labels_duplicate(tid ? 0 : capture->thread->java_id, tid)};
    return AGENT_LOSS_NONE;
}

void agent_site_release(agent_site *site)
{
    agent_entry_release(site->thread);
    agent_entry_release(site->trace);
    agent_entry_release(site->type);
    free(site->labels);
}
