#include "agent/session/jvm_discovery.h"

#include "agent/os/clock.h"
#include "agent/os/tasks.h"
#include "base/thread_name.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static agent_jvm the_jvm;
static atomic_bool connected, adopted;
static jvmtiEventCallbacks callbacks;

jvmtiEventCallbacks *agent_jvm_callbacks(void)
{
    return &callbacks;
}

/* The child has the JVM's memory but none of its threads. */
void agent_jvm_forked(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (connected)
        agent_jvm_forget();
}

static int copy_if_libjvm(struct dl_phdr_info *library, size_t size, void *path)
{
    (void)size;
    if (!jfr_string_ends_with(jfr_string_of(library->dlpi_name), "/libjvm.so"))
        return 0;
    snprintf(path, PATH_MAX, "%s", library->dlpi_name);
    return 1;
}

/* The handle is never closed, and so a JVM's library cannot go away under us. */
static void *find_libjvm(void)
{
    static _Atomic(void *) handle;
    char path[PATH_MAX];
    if (!handle && dl_iterate_phdr(copy_if_libjvm, path))
        handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    return handle;
}

static jfr_status connect_locked(JavaVM *vm, jfr_error *err)
{
    jvmtiEnv *jvmti;
    if (connected)
        return JFR_OK;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return jfr_fail(err, JFR_UNSUPPORTED, "this JVM has no JVMTI");
    /* Without it, frames have no lines. */
    (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_get_line_numbers = 1});
    JFR_TRY(agent_jvmti_check((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks),
                              "SetEventCallbacks", err));
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
    the_jvm.vm = vm;
    the_jvm.jvmti = jvmti;
    connected = true;
    return JFR_OK;
}

jfr_status agent_jvm_connect(JavaVM *vm, jfr_error *err)
{
    pthread_mutex_lock(&lock);
    jfr_status status = connect_locked(vm, err);
    pthread_mutex_unlock(&lock);
    return status;
}

static void read_property(const char *name, char *value, size_t size)
{
    char *text = NULL;
    (*the_jvm.jvmti)->GetSystemProperty(the_jvm.jvmti, name, &text);
    snprintf(value, size, "%s", text ? text : "");
    agent_jvmti_free(the_jvm.jvmti, text);
}

static jfr_status adopt_locked(JavaVM *vm, jfr_error *err)
{
    JNIEnv *jni;
    if (adopted)
        return JFR_OK;
    JFR_TRY(connect_locked(vm, err));
    if ((*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_6) != JNI_OK)
        return jfr_fail(err, JFR_INVALID, "this thread is not attached to the JVM");
    the_jvm.thread_id = agent_find_field(jni, "java/lang/Thread", "tid", "J");
    if (!the_jvm.thread_id)
        return jfr_fail(err, JFR_UNSUPPORTED, "this JVM has no field java.lang.Thread.tid");
    the_jvm.loader_name =
        agent_find_field(jni, "java/lang/ClassLoader", "name", "Ljava/lang/String;");
    char specification[16];
    read_property("java.vm.specification.version", specification, sizeof specification);
    read_property("java.vm.name", the_jvm.name, sizeof the_jvm.name);
    read_property("java.vm.version", the_jvm.version, sizeof the_jvm.version);
    const char *dot = strchr(specification, '.');
    the_jvm.release = (int)strtol(dot ? dot + 1 : specification, NULL, 10);
    the_jvm.library = find_libjvm();
    agent_jvm_publish(&the_jvm);
    adopted = true;
    return JFR_OK;
}

/* Between Agent_OnLoad and the live phase, HotSpot gives out no JVMTI environment. */
static bool is_starting(JavaVM *vm)
{
    if (connected) {
        jvmtiPhase phase = JVMTI_PHASE_LIVE;
        (*the_jvm.jvmti)->GetPhase(the_jvm.jvmti, &phase);
        return phase != JVMTI_PHASE_LIVE && phase != JVMTI_PHASE_DEAD;
    }
    jvmtiEnv *trial;
    jint result = (*vm)->GetEnv(vm, (void **)&trial, JVMTI_VERSION_1_2);
    if (result == JNI_OK)
        (*trial)->DisposeEnvironment(trial);
    return result == JNI_EDETACHED;
}

/* A JVM can be attached to while it starts. Only its attach listener waits here. */
static jfr_status await_live_phase(JavaVM *vm, jfr_error *err)
{
    void *jni;
    int64_t began = agent_now();
    while (!adopted && (*vm)->GetEnv(vm, &jni, JNI_VERSION_1_6) == JNI_OK && is_starting(vm)) {
        if (agent_now() - began > 30 * AGENT_SECOND)
            return jfr_fail(err, JFR_UNSUPPORTED, "this JVM is still starting, or is ending");
        nanosleep(&(struct timespec){.tv_nsec = AGENT_SECOND / 100}, NULL);
    }
    return JFR_OK;
}

jfr_status agent_jvm_adopt(JavaVM *vm, jfr_error *err)
{
    JFR_TRY(await_live_phase(vm, err));
    pthread_mutex_lock(&lock);
    jfr_status status = adopt_locked(vm, err);
    pthread_mutex_unlock(&lock);
    return status;
}

static bool has_thread_named(const char *wanted)
{
    task_ids tids = {0};
    bool found = false;
    tasks_list(&tids);
    JFR_VEC_FOR_EACH (tid, &tids) {
        char name[TASK_NAME_BYTES];
        found = found ||
                (task_read_name(*tid, name) && jfr_is_kernel_name_of(jfr_string_of(name), wanted));
    }
    jfr_vec_free(&tids);
    return found;
}

/* Before 21, JNI_GetCreatedJavaVMs also gives a JVM that is still starting (JDK-8308341). The
 * thread for periodic tasks is its last step. Where threads have no names, only time can tell. */
static bool has_started(JavaVM *vm)
{
    static _Atomic int64_t first_seen;
    void *jni;
    if ((*vm)->GetEnv(vm, &jni, JNI_VERSION_1_6) == JNI_OK ||
        has_thread_named(HOTSPOT_PERIODIC_THREAD))
        return true;
    if (!first_seen)
        first_seen = agent_now();
    return agent_now() - first_seen > 5 * AGENT_SECOND;
}

JavaVM *agent_jvm_discover(void)
{
    void *library = connected ? NULL : find_libjvm();
    jint (*list)(JavaVM **, jsize, jsize *) =
        library ? (jint(*)(JavaVM **, jsize, jsize *))dlsym(library, "JNI_GetCreatedJavaVMs")
                : NULL;
    JavaVM *vm = NULL;
    jsize count = 0;
    return list && list(&vm, 1, &count) == JNI_OK && count > 0 && has_started(vm) ? vm : NULL;
}
