#include "agent/session/engines.h"

#include "agent/engine/gate.h"
#include "agent/os/tasks.h"
#include "base/macros.h"

#include <unistd.h>

static const agent_engine *const engines[] = {
    &agent_walker_engine, &agent_cpu_engine,       &agent_wall_engine,
    &agent_lock_engine,   &agent_nativemem_engine, &agent_stack_key_engine,
    &agent_heap_engine,   &agent_java_engine,      &agent_ceiling_engine,
};

/* Changed only while the gate is closed. */
static const agent_engine *started[JFR_COUNT_OF(engines)];
static size_t started_count;

/* The recording thread never returns to Java, so nothing else would free its local references. */
static JNIEnv *push_frame(agent_recording *recording)
{
    JNIEnv *jni = agent_recording_jni(recording);
    return jni && (*jni)->PushLocalFrame(jni, 64) == JNI_OK ? jni : NULL;
}

static void pop_frame(JNIEnv *jni)
{
    if (jni)
        (*jni)->PopLocalFrame(jni, NULL);
}

static void call(void (*hook)(agent_recording *), agent_recording *recording)
{
    if (!hook)
        return;
    JNIEnv *frame = push_frame(recording);
    hook(recording);
    pop_frame(frame);
}

static jfr_status try(jfr_status (*hook)(agent_recording *, jfr_error *),
                      agent_recording *recording, jfr_error *err)
{
    JNIEnv *frame = push_frame(recording);
    jfr_status status = hook ? hook(recording, err) : JFR_OK;
    pop_frame(frame);
    return status;
}

static const char *missing_event(const agent_options *options)
{
    if (options->cpu != AGENT_CPU_OFF && !&agent_cpu_engine)
        return "event=cpu";
    if (options->wall_ns != AGENT_OFF && !&agent_wall_engine)
        return "wall";
    if (options->lock_ns != AGENT_OFF && !&agent_lock_engine)
        return "lock";
    if (options->nativemem_bytes != AGENT_OFF && !&agent_nativemem_engine)
        return "nativemem";
    return NULL;
}

void agent_engines_reset(void)
{
    started_count = 0;
}

jfr_status agent_engines_start(agent_recording *recording, jfr_error *err)
{
    const agent_options *options = agent_recording_options(recording);
    const char *missing = missing_event(options);
    if (missing)
        return jfr_fail(err, JFR_UNSUPPORTED,
                        "%s needs an x86-64 or aarch64 processor; alloc and live do not", missing);
    for (size_t at = 0; at < JFR_COUNT_OF(engines); at++) {
        if (!engines[at] || !engines[at]->wanted(options))
            continue;
        JFR_TRY(try(engines[at]->start, recording, err));
        started[started_count++] = engines[at];
    }
    return JFR_OK;
}

static void listen_to_threads(agent_recording *recording, bool on)
{
    const agent_jvm *jvm = agent_jvm_get();
    if (!jvm || !agent_recording_jni(recording) ||
        !agent_options_walk_natively(agent_recording_options(recording)))
        return;
    jvmtiEnv *jvmti = jvm->jvmti;
    jvmtiEventMode mode = on ? JVMTI_ENABLE : JVMTI_DISABLE;
    (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_THREAD_START, NULL);
    (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_THREAD_END, NULL);
}

void agent_engines_open(agent_recording *recording)
{
    agent_gate_open(recording);
    listen_to_threads(recording, true);
    for (size_t at = 0; at < started_count; at++)
        call(started[at]->opened, recording);
}

void agent_engines_jvm_arrived(agent_recording *recording)
{
    for (size_t at = 0; at < started_count; at++) {
        jfr_error err = {0};
        if (try(started[at]->jvm_arrived, recording, &err) != JFR_OK)
            agent_log("%s", err.message);
    }
    agent_engines_open(recording);
}

bool agent_engines_run_without_polling(void)
{
    for (size_t at = 0; at < started_count; at++) {
        const agent_engine *engine = started[at];
        if (!engine->runs_without_polling || (engine->polls_for_now && engine->polls_for_now()))
            return false;
    }
    return true;
}

void agent_engines_drain(agent_recording *recording)
{
    for (size_t at = 0; at < started_count; at++)
        call(started[at]->drain, recording);
}

void agent_engines_end_chunk(agent_recording *recording, agent_chunk_end why)
{
    for (size_t at = 0; at < started_count; at++) {
        JNIEnv *frame = push_frame(recording);
        if (started[at]->end_chunk)
            started[at]->end_chunk(recording, why);
        pop_frame(frame);
    }
}

void agent_engines_stop(agent_recording *recording)
{
    listen_to_threads(recording, false);
    for (size_t at = started_count; at-- > 0;)
        call(started[at]->stop, recording);
}

void agent_engines_release(agent_recording *recording)
{
    for (size_t at = started_count; at-- > 0;)
        call(started[at]->release, recording);
}

void agent_engines_forked(void)
{
    for (size_t at = 0; at < JFR_COUNT_OF(engines); at++) {
        if (engines[at] && engines[at]->forked)
            engines[at]->forked();
    }
}

static void announce_thread(JNIEnv *jni, jthread thread, bool starts)
{
    agent_recording *recording = agent_enter();
    if (!recording)
        return;
    agent_note_java_thread(recording, jni, thread, task_self());
    for (size_t at = 0; at < started_count; at++) {
        void (*hook)(JNIEnv *, jthread) =
            starts ? started[at]->thread_started : started[at]->thread_ended;
        if (hook)
            hook(jni, thread);
    }
    agent_leave();
}

void JNICALL agent_on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    announce_thread(jni, thread, true);
}

void JNICALL agent_on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    announce_thread(jni, thread, false);
}
