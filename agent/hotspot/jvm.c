#include "agent/hotspot/jvm.h"

#include "base/text.h"

#include <stdatomic.h>

static const agent_jvm *_Atomic published;
static atomic_bool gone, exits_abruptly;

const agent_jvm *agent_jvm_get(void)
{
    return gone ? NULL : published;
}

void agent_jvm_publish(const agent_jvm *jvm)
{
    published = jvm;
}

void agent_jvm_note_abrupt_exit(void)
{
    exits_abruptly = true;
}

bool agent_jvm_exits_abruptly(void)
{
    return exits_abruptly;
}

void agent_jvm_forget(void)
{
    gone = true;
}

void agent_delete_weak_reference(jweak reference)
{
    const agent_jvm *jvm = agent_jvm_get();
    JNIEnv *jni;
    if (reference && jvm && (*jvm->vm)->GetEnv(jvm->vm, (void **)&jni, JNI_VERSION_1_6) == JNI_OK)
        (*jni)->DeleteWeakGlobalRef(jni, reference);
}

jfr_status agent_jvmti_check(jvmtiError code, const char *what, jfr_error *err)
{
    if (code == JVMTI_ERROR_NONE)
        return JFR_OK;
    return jfr_fail(err, JFR_UNSUPPORTED, "%s failed with JVMTI error %d", what, (int)code);
}

void agent_jvmti_free(jvmtiEnv *jvmti, void *memory)
{
    if (memory)
        (*jvmti)->Deallocate(jvmti, memory);
}

jweak agent_weak_reference(JNIEnv *jni, jobject object)
{
    jweak weak = (*jni)->NewWeakGlobalRef(jni, object);
    if (!weak)
        (*jni)->ExceptionClear(jni);
    return weak;
}

/* By name, since FindClass would initialise the class, and that starts threads. */
bool agent_jvm_is_virtual(const agent_jvm *jvm, JNIEnv *jni, jthread thread)
{
    if (jvm->release < 19)
        return false;
    jclass type = (*jni)->GetObjectClass(jni, thread);
    char *signature = NULL;
    (*jvm->jvmti)->GetClassSignature(jvm->jvmti, type, &signature, NULL);
    bool is_virtual = jfr_string_is(jfr_string_of(signature), "Ljava/lang/VirtualThread;");
    agent_jvmti_free(jvm->jvmti, signature);
    (*jni)->DeleteLocalRef(jni, type);
    return is_virtual;
}

jclass agent_find_class(JNIEnv *jni, const char *name)
{
    jclass type = (*jni)->FindClass(jni, name);
    (*jni)->ExceptionClear(jni);
    return type;
}

jfieldID agent_find_field(JNIEnv *jni, const char *class_name, const char *name, const char *type)
{
    jclass holder = agent_find_class(jni, class_name);
    jfieldID field = holder ? (*jni)->GetFieldID(jni, holder, name, type) : NULL;
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, holder);
    return field;
}
