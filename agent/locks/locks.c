/* lock=: time spent waiting for monitors and for the locks of java.util.concurrent. */
#include "agent/locks/park.h"
#include "agent/locks/waits.h"

static jvmtiEnv *own_jvmti; /* Kept for good, since a callback may still be running. */

/* JVMTI's storage follows a virtual thread, which may get the monitor on another carrier. */
static void JNICALL on_contended(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor)
{
    (void)jni;
    (void)thread;
    (void)monitor;
    (*jvmti)->SetThreadLocalStorage(jvmti, NULL, (void *)(intptr_t)agent_now());
}

static void JNICALL on_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor)
{
    void *began = NULL;
    if ((*jvmti)->GetThreadLocalStorage(jvmti, NULL, &began) != JVMTI_ERROR_NONE || !began)
        return;
    (*jvmti)->SetThreadLocalStorage(jvmti, NULL, NULL);
    locks_report(jni, thread, monitor,
                 &(agent_java_event){.kind = AGENT_POST_MONITOR_ENTER, .time = (intptr_t)began});
}

static jvmtiError set_events(jvmtiEventMode mode)
{
    jvmtiEnv *jvmti = own_jvmti;
    jvmtiError first =
        (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_MONITOR_CONTENDED_ENTER, NULL);
    jvmtiError second = (*jvmti)->SetEventNotificationMode(
        jvmti, mode, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, NULL);
    return first ? first : second;
}

static jfr_status watch_monitors(const agent_jvm *jvm, jfr_error *err)
{
    if (!own_jvmti && (*jvm->vm)->GetEnv(jvm->vm, (void **)&own_jvmti, JVMTI_VERSION_1_0) != JNI_OK)
        return jfr_fail(err, JFR_UNSUPPORTED, "lock: the JVM gives no JVMTI environment");
    jvmtiEnv *jvmti = own_jvmti;
    jvmtiCapabilities needed = {.can_generate_monitor_events = 1};
    jvmtiEventCallbacks callbacks = {.MonitorContendedEnter = on_contended,
                                     .MonitorContendedEntered = on_entered};
    jvmtiError code = (*jvmti)->AddCapabilities(jvmti, &needed);
    if (!code)
        code = (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    return agent_jvmti_check(code ? code : set_events(JVMTI_ENABLE), "watching monitors", err);
}

static bool wanted(const agent_options *options)
{
    return options->lock_ns != AGENT_OFF;
}

/* Without a JVM there is nothing to watch, until one comes. */
static jfr_status start(agent_recording *recording, jfr_error *err)
{
    const agent_jvm *jvm = agent_jvm_get();
    JNIEnv *jni = agent_recording_jni(recording);
    if (!jvm || !jni)
        return JFR_OK;
    JFR_TRY(park_hook_install(jvm, jni, err));
    JFR_TRY(watch_monitors(jvm, err));
    locks_set_threshold(agent_recording_options(recording)->lock_ns);
    return JFR_OK;
}

static void deactivate(void)
{
    locks_set_threshold(AGENT_OFF);
}

static void stop(agent_recording *recording)
{
    if (locks_are_watched() && agent_recording_jni(recording))
        set_events(JVMTI_DISABLE);
    deactivate();
}

const agent_engine agent_lock_engine = {
    .wanted = wanted,
    .start = start,
    .jvm_arrived = start,
    .end_chunk = park_hook_end_chunk,
    .stop = stop,
    .forked = deactivate,
};
