#include "agent/java/link.h"

#include "agent/engine/engine.h"
#include "agent/labels/blocks.h"

#include <string.h>

static const JNINativeMethod *natives;
static jint native_count;
static jvmtiEnv *own_jvmti; /* Kept for good, since a callback may still be running. */

void java_link_set_natives(const JNINativeMethod *methods, jint count)
{
    natives = methods;
    native_count = count;
}

static bool is_agent_class(jvmtiEnv *jvmti, jclass type)
{
    char *signature = NULL;
    (*jvmti)->GetClassSignature(jvmti, type, &signature, NULL);
    bool is_it = signature && strcmp(signature, "Ljfrkit/Agent;") == 0;
    agent_jvmti_free(jvmti, signature);
    return is_it;
}

/* A class of the boot loader is left to find them by name: the JVM would print a warning. */
static bool bind_natives(jvmtiEnv *jvmti, JNIEnv *jni, jclass type)
{
    jobject loader = NULL;
    (*jvmti)->GetClassLoader(jvmti, type, &loader);
    bool is_bound = loader && (*jni)->RegisterNatives(jni, type, natives, native_count) == JNI_OK;
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, loader);
    return is_bound;
}

static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass type)
{
    (void)thread;
    if (is_agent_class(jvmti, type))
        bind_natives(jvmti, jni, type);
}

/* A class that has found an agent keeps it, since it may have labels open there. */
static void link_loaded_class(jvmtiEnv *jvmti, JNIEnv *jni, jclass type)
{
    jint status = 0;
    (*jvmti)->GetClassStatus(jvmti, type, &status);
    if (!(status & JVMTI_CLASS_STATUS_PREPARED))
        return;
    jfieldID version = (*jni)->GetStaticFieldID(jni, type, "version", "I");
    (*jni)->ExceptionClear(jni);
    if (version && !(*jni)->GetStaticIntField(jni, type, version) && bind_natives(jvmti, jni, type))
        (*jni)->SetStaticIntField(jni, type, version, LABELS_VERSION);
}

static void link_loaded_classes(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count = 0;
    jclass *classes = NULL;
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes) != JVMTI_ERROR_NONE)
        return;
    (*jni)->EnsureLocalCapacity(jni, count + 16);
    (*jni)->ExceptionClear(jni);
    for (jint at = 0; at < count; at++) {
        if (is_agent_class(jvmti, classes[at]))
            link_loaded_class(jvmti, jni, classes[at]);
    }
    agent_jvmti_free(jvmti, classes);
}

static void watch_classes(jvmtiEventMode mode)
{
    (*own_jvmti)->SetEventNotificationMode(own_jvmti, mode, JVMTI_EVENT_CLASS_PREPARE, NULL);
}

static jfr_status start(agent_recording *recording, jfr_error *err)
{
    static const jvmtiEventCallbacks callbacks = {.ClassPrepare = on_class_prepare};
    const agent_jvm *jvm = agent_jvm_get();
    JNIEnv *jni = agent_recording_jni(recording);
    if (!jvm || !jni)
        return JFR_OK;
    if (!own_jvmti && (*jvm->vm)->GetEnv(jvm->vm, (void **)&own_jvmti, JVMTI_VERSION_1_0) != JNI_OK)
        return jfr_fail(err, JFR_UNSUPPORTED, "this JVM gives no further JVMTI environment");
    (*own_jvmti)->SetEventCallbacks(own_jvmti, &callbacks, sizeof callbacks);
    watch_classes(JVMTI_ENABLE);
    link_loaded_classes(own_jvmti, jni);
    return JFR_OK;
}

static void stop(agent_recording *recording)
{
    if (own_jvmti && agent_recording_jni(recording))
        watch_classes(JVMTI_DISABLE);
}

static bool wanted(const agent_options *options)
{
    (void)options;
    return true;
}

const agent_engine agent_java_engine = {
    .wanted = wanted,
    .runs_without_polling = true,
    .start = start,
    .jvm_arrived = start,
    .stop = stop,
    .forked = label_blocks_after_fork,
};
