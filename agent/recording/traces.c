#include "agent/recording/traces.h"

#include "agent/recording/state.h"
#include "agent/session/jvm.h"

static void release_methods(agent_entry *entry)
{
    agent_trace *trace = (agent_trace *)entry;
    for (uint32_t at = 0; at < trace->count; at++)
        agent_entry_release(trace->frames[at].method);
}

bool agent_repository_init(agent_table *repository, size_t most_bytes)
{
    return agent_table_init(repository, most_bytes, release_methods);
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
    /* A thread that is attaching or has left its last frame does not count as alive. */
    return code == JVMTI_ERROR_NONE ? count : code == JVMTI_ERROR_THREAD_NOT_ALIVE ? 0 : -1;
}

void agent_capture_begin(agent_capture *capture, agent_recording *recording, JNIEnv *jni,
                         jthread thread, jclass type)
{
    int depth = (int)recording->options.stack_depth;
    *capture = (agent_capture){
        .thread = agent_current_thread(recording, jni, thread),
        .type = type ? agent_class_of(recording, type) : NULL,
    };
    if (!capture->thread || (type && !capture->type))
        return;
    /* Not on the stack, which may be nearly full. One frame more shows that there are more. */
    jvmtiFrameInfo *frames = malloc((size_t)(depth + 1) * sizeof *frames);
    int count = frames ? walk(recording, jni, capture->thread->tid == 0, frames, depth + 1) : -1;
    if (count < 0) {
        free(frames);
        return;
    }
    capture->frames = frames;
    capture->truncated = count > depth;
    capture->count = (uint32_t)JFR_MIN(count, depth);
    capture->hash = jfr_hash_bytes(frames, capture->count * sizeof *frames,
                                   recording->seed + capture->truncated);
}

void agent_capture_end(agent_capture *capture)
{
    agent_entry_release(capture->thread);
    agent_entry_release(capture->type);
    free(capture->frames);
}

/* The methods are on this thread's stack, so none can unload while its name is copied. */
static agent_trace *new_trace(const agent_capture *capture, agent_recording *recording, JNIEnv *jni)
{
    agent_trace *trace =
        agent_entry_new(capture->hash, sizeof *trace + capture->count * sizeof *trace->frames);
    if (!trace)
        return NULL;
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
            release_methods(&trace->entry);
            free(trace);
            return NULL;
        }
    }
    return trace;
}

bool agent_capture_keep(const agent_capture *capture, agent_recording *recording, JNIEnv *jni,
                        agent_table *repository, agent_site *site)
{
    if (!capture->frames)
        return false;
    agent_trace *trace = agent_table_find(repository, capture->hash);
    if (!trace)
        trace = agent_table_put(repository, new_trace(capture, recording, jni));
    if (!trace)
        return false;
    agent_entry_retain(&capture->thread->entry);
    if (capture->type)
        agent_entry_retain(&capture->type->entry);
    *site = (agent_site){capture->thread, trace, capture->type};
    return true;
}

void agent_site_release(agent_site *site)
{
    agent_entry_release(site->thread);
    agent_entry_release(site->trace);
    agent_entry_release(site->type);
}
