/* A JVMTI agent whose callback for allocation samples does nothing: what is left is the JVM's own
 * cost. It takes "start,alloc=BYTES" and "stop". */
#include <jvmti.h>
#include <stdlib.h>
#include <string.h>

static void JNICALL on_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                              jclass type, jlong size)
{
    (void)jvmti, (void)jni, (void)thread, (void)object, (void)type, (void)size;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    static const jvmtiCapabilities sampling = {.can_generate_sampled_object_alloc_events = 1};
    static const jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_sample};
    static jvmtiEnv *jvmti;
    const jvmtiEvent event = JVMTI_EVENT_SAMPLED_OBJECT_ALLOC;
    if (!jvmti && (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;
    const char *interval = strchr(options, '=');
    if (!interval)
        return (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, event, NULL) ||
               (*jvmti)->RelinquishCapabilities(jvmti, &sampling);
    return (*jvmti)->AddCapabilities(jvmti, &sampling) ||
           (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)strtol(interval + 1, NULL, 10)) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL);
}
