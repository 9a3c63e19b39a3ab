/* java.util.concurrent has no JVMTI event, so the native method under all its waits is wrapped.
 *
 * Other agents wrap it too. Whatever function is bound to it, now or later, gets a hook of its own,
 * which is bound in its place and calls it. A hook never changes its target, so an agent that has
 * saved one can call it or bind it again, and gets what it would have got without us. */
#include "agent/locks/park.h"
#include "agent/hotspot/native_method.h"
#include "agent/hotspot/probe_class.h"
#include "agent/locks/waits.h"
#include "base/macros.h"

#include <stdatomic.h>

#define PARK_NAME "park"
#define PARK_DESCRIPTOR "(ZJ)V"

typedef void(JNICALL *park_function)(JNIEnv *, jobject, jboolean, jlong);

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
static jmethodID park_method;
static park_function jvm_park;
static bool is_installed;
static atomic_bool is_displaced, displaced_in_chunk;

#define FOR_EACH_HOOK(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)
enum {
    HOOK_COUNT = 12
};

static _Atomic park_function targets[HOOK_COUNT];
static _Thread_local unsigned entered_hooks; /* A bit for each. */

static bool is_lock(JNIEnv *jni, jobject blocker)
{
    for (size_t at = 0; at < JFR_COUNT_OF(lock_classes); at++) {
        if (lock_classes[at] && (*jni)->IsInstanceOf(jni, blocker, lock_classes[at]))
            return true;
    }
    return false;
}

/* Local references go when the native method returns. */
static void timed_park(park_function park, JNIEnv *jni, jobject unsafe, jboolean is_absolute,
                       jlong time)
{
    jthread thread = NULL;
    jobject blocker = NULL;
    if (locks_are_watched() &&
        (*shared_jvmti)->GetCurrentThread(shared_jvmti, &thread) == JVMTI_ERROR_NONE && thread)
        blocker = (*jni)->GetObjectField(jni, thread, blocker_field);
    if (!blocker || !is_lock(jni, blocker)) {
        park(jni, unsafe, is_absolute, time);
        return;
    }
    agent_java_event wait = {.kind = AGENT_POST_PARK,
                             .time = agent_now(),
                             .timeout_ns = !is_absolute && time ? time : INT64_MIN,
                             .until_epoch_ms = is_absolute ? time : INT64_MIN};
    park(jni, unsafe, is_absolute, time);
    if (!(*jni)->ExceptionCheck(jni))
        locks_report(jni, thread, blocker, &wait);
}

static void run_hook(unsigned hook, JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time)
{
    unsigned outer = entered_hooks, bit = 1u << hook;
    entered_hooks = outer | bit;
    /* A target that takes its own hook for the original would call in a circle. */
    park_function park = outer & bit ? jvm_park : targets[hook];
    if (outer)
        park(jni, unsafe, is_absolute, time);
    else
        timed_park(park, jni, unsafe, is_absolute, time);
    entered_hooks = outer;
}

#define DEFINE_HOOK(n)                                                                             \
    static void JNICALL park_hook_##n(JNIEnv *jni, jobject unsafe, jboolean is_absolute,           \
                                      jlong time)                                                  \
    {                                                                                              \
        run_hook(n, jni, unsafe, is_absolute, time);                                               \
    }
#define LIST_HOOK(n) park_hook_##n,

FOR_EACH_HOOK(DEFINE_HOOK)
static const park_function hooks[HOOK_COUNT] = {FOR_EACH_HOOK(LIST_HOOK)};

/* What to bind in place of this function. NULL if every hook has another target. */
static park_function hook_for(park_function function)
{
    for (size_t at = 0; at < HOOK_COUNT; at++) {
        park_function target = NULL;
        if (function == hooks[at] ||
            atomic_compare_exchange_strong(&targets[at], &target, function) || target == function)
            return hooks[at];
    }
    return NULL;
}

static void JNICALL on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                            void *function, void **replacement)
{
    (void)jvmti;
    (void)jni;
    (void)thread;
    (void)function; /* The replacement starts as this, and has what earlier agents made of it. */
    if (method != park_method)
        return;
    park_function hook = hook_for((park_function)*replacement);
    is_displaced = !hook;
    if (hook)
        *replacement = (void *)hook;
    else
        displaced_in_chunk = true;
}

static jfr_status watch_bindings(const agent_jvm *jvm, jfr_error *err)
{
    static jvmtiEnv *jvmti;
    if (!jvmti && (*jvm->vm)->GetEnv(jvm->vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK)
        return jfr_fail(err, JFR_UNSUPPORTED, "the JVM gives no JVMTI environment");
    jvmtiCapabilities needed = {.can_generate_native_method_bind_events = 1};
    jvmtiEventCallbacks callbacks = {.NativeMethodBind = on_bind};
    jvmtiError code = (*jvmti)->AddCapabilities(jvmti, &needed);
    if (!code)
        code = (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    if (!code)
        code = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                                  JVMTI_EVENT_NATIVE_METHOD_BIND, NULL);
    return agent_jvmti_check(code, "watching native methods", err);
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

typedef struct {
    jclass unsafe;
    void *const volatile *binding;
    bool is_bound;
} first_binding;

/* Called from a class of the boot loader, or else the JVM prints a warning (JDK-8238460). */
static void bind_first_hook(JNIEnv *jni, void *context)
{
    first_binding *first = context;
    JNINativeMethod method = {PARK_NAME, PARK_DESCRIPTOR,
                              (void *)hook_for((park_function)*first->binding)};
    first->is_bound =
        method.fnPtr && (*jni)->RegisterNatives(jni, first->unsafe, &method, 1) == JNI_OK;
}

static jfr_status wrap_park(const agent_jvm *jvm, JNIEnv *jni, jfr_error *err)
{
    const char *name = jvm->release > 8 ? "jdk/internal/misc/Unsafe" : "sun/misc/Unsafe";
    shared_jvmti = jvm->jvmti;
    find_classes(jni);
    jclass unsafe = agent_find_class(jni, name);
    park_method = unsafe ? (*jni)->GetMethodID(jni, unsafe, PARK_NAME, PARK_DESCRIPTOR) : NULL;
    jfieldID field =
        park_method ? (*jni)->GetStaticFieldID(jni, unsafe, "ADDRESS_SIZE", "I") : NULL;
    (*jni)->ExceptionClear(jni);
    if (!field || !blocker_field)
        return jfr_fail(err, JFR_UNSUPPORTED, "its Unsafe or Thread class is not as expected");

    first_binding first = {.unsafe = unsafe};
    JFR_TRY(native_method_binding(jvm, field, park_method, &first.binding, err));
    jvm_park =
        (park_function)native_method_original(jvm, PARK_NAME, PARK_DESCRIPTOR, *first.binding);
    if (!jvm_park)
        return jfr_fail(err, JFR_UNSUPPORTED, "its own function for the method was not found");
    JFR_TRY(watch_bindings(jvm, err));
    JFR_TRY(probe_class_call(jni, bind_first_hook, &first, err));
    return first.is_bound ? JFR_OK : jfr_fail(err, JFR_UNSUPPORTED, "RegisterNatives failed");
}

jfr_status park_hook_install(const agent_jvm *jvm, JNIEnv *jni, jfr_error *err)
{
    jfr_error cause = {0};
    is_installed = is_installed || wrap_park(jvm, jni, &cause) == JFR_OK;
    if (!is_installed)
        return jfr_fail(err, JFR_UNSUPPORTED, "lock: cannot wrap Unsafe.park in %s: %s", jvm->name,
                        cause.message);
    displaced_in_chunk = is_displaced;
    return JFR_OK;
}

void park_hook_end_chunk(agent_recording *recording, agent_chunk_end why)
{
    (void)why;
    bool was_displaced = atomic_exchange(&displaced_in_chunk, is_displaced);
    agent_write_lost(recording, "lock", "another agent took Unsafe.park", was_displaced);
}
