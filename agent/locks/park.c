/* java.util.concurrent has no JVMTI event, so the native method under all its waits is wrapped. */
#include "agent/locks/locks.h"
#include "agent/walker/probe_class.h"
#include "base/macros.h"

#include <stdatomic.h>
#include <string.h>

typedef void(JNICALL *park_function)(JNIEnv *, jobject, jboolean, jlong);
typedef jint(JNICALL *register_function)(JNIEnv *, jclass, const JNINativeMethod *, jint);

/* A thread parked on anything else, such as a condition or a future, is idle and not contending. */
static const char *const lock_class_names[] = {
    "java/util/concurrent/locks/ReentrantLock$Sync",
    "java/util/concurrent/locks/ReentrantReadWriteLock$Sync",
    "java/util/concurrent/locks/StampedLock",
    "java/util/concurrent/Semaphore$Sync",
};

static jclass lock_classes[JFR_COUNT_OF(lock_class_names)];
static jfieldID blocker_field;
static jvmtiEnv *shared_jvmti;
static _Atomic park_function real_park;

static register_function real_register;
static JNIEnv *_Atomic listening_thread;

static bool is_lock(JNIEnv *jni, jobject blocker)
{
    for (size_t at = 0; at < JFR_COUNT_OF(lock_classes); at++) {
        if (lock_classes[at] && (*jni)->IsInstanceOf(jni, blocker, lock_classes[at]))
            return true;
    }
    return false;
}

/* Local references go when the native method returns. */
static void JNICALL park_hook(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time)
{
    jthread thread = NULL;
    jobject blocker = NULL;
    if (locks_are_watched() &&
        (*shared_jvmti)->GetCurrentThread(shared_jvmti, &thread) == JVMTI_ERROR_NONE && thread)
        blocker = (*jni)->GetObjectField(jni, thread, blocker_field);
    if (!blocker || !is_lock(jni, blocker)) {
        real_park(jni, unsafe, is_absolute, time);
        return;
    }
    agent_java_event wait = {.kind = AGENT_POST_PARK,
                             .time = agent_now(),
                             .timeout_ns = !is_absolute && time ? time : INT64_MIN,
                             .until_epoch_ms = is_absolute ? time : INT64_MIN};
    real_park(jni, unsafe, is_absolute, time);
    if (!(*jni)->ExceptionCheck(jni))
        locks_report(jni, thread, blocker, &wait);
}

static jint JNICALL listen_to_register(JNIEnv *jni, jclass type, const JNINativeMethod *methods,
                                       jint count)
{
    if (jni != listening_thread)
        return real_register(jni, type, methods, count);
    for (jint at = 0; at < count; at++) {
        if (strcmp(methods[at].name, "park") == 0 && strcmp(methods[at].signature, "(ZJ)V") == 0)
            real_park = (park_function)methods[at].fnPtr;
    }
    return JNI_OK;
}

/* The JVM does not export the function, but names it when Unsafe registers its methods. */
static void find_real_park(JNIEnv *jni, jclass unsafe)
{
    jvmtiEnv *jvmti = shared_jvmti;
    jniNativeInterface *table = NULL;
    jmethodID register_natives = (*jni)->GetStaticMethodID(jni, unsafe, "registerNatives", "()V");
    if (!register_natives || (*jvmti)->GetJNIFunctionTable(jvmti, &table) != JVMTI_ERROR_NONE)
        return;
    real_register = table->RegisterNatives;
    table->RegisterNatives = listen_to_register;
    listening_thread = jni;
    if ((*jvmti)->SetJNIFunctionTable(jvmti, table) == JVMTI_ERROR_NONE) {
        (*jni)->CallStaticVoidMethod(jni, unsafe, register_natives);
        table->RegisterNatives = real_register;
        (*jvmti)->SetJNIFunctionTable(jvmti, table);
    }
    listening_thread = NULL;
    agent_jvmti_free(jvmti, table);
}

static void find_classes(JNIEnv *jni)
{
    for (size_t at = 0; at < JFR_COUNT_OF(lock_classes); at++) {
        jclass type = lock_classes[at] ? NULL : agent_find_class(jni, lock_class_names[at]);
        if (type)
            lock_classes[at] = (*jni)->NewGlobalRef(jni, type);
    }
    blocker_field = agent_find_field(jni, "java/lang/Thread", "parkBlocker", "Ljava/lang/Object;");
}

/* Called from a class of the boot loader, or else the JVM prints a warning (JDK-8238460). */
static void rebind_park(JNIEnv *jni, void *is_bound)
{
    jclass unsafe = agent_find_class(jni, "jdk/internal/misc/Unsafe");
    if (!unsafe)
        unsafe = agent_find_class(jni, "sun/misc/Unsafe");
    if (unsafe && !real_park)
        find_real_park(jni, unsafe);
    JNINativeMethod method = {"park", "(ZJ)V", (void *)park_hook};
    *(bool *)is_bound = real_park && !(*jni)->ExceptionCheck(jni) &&
                        (*jni)->RegisterNatives(jni, unsafe, &method, 1) == JNI_OK;
}

jfr_status park_hook_install(const agent_jvm *jvm, JNIEnv *jni, jfr_error *err)
{
    if (!blocker_field) {
        shared_jvmti = jvm->jvmti;
        find_classes(jni);
    }
    bool is_bound = false;
    if (blocker_field)
        JFR_TRY(probe_class_call(jni, rebind_park, &is_bound, err));
    if (!is_bound)
        return jfr_fail(err, JFR_UNSUPPORTED, "lock: cannot wrap Unsafe.park in %s", jvm->name);
    return JFR_OK;
}
