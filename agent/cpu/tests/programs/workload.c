/* The native methods of Native.java. */
#include "burn.h"

#include <jfrkit/agent.h>

#include <dlfcn.h>
#include <jni.h>
#include <malloc.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"

static void *volatile last_block;

JNIEXPORT void JNICALL Java_Native_spin(JNIEnv *jni, jclass type, jint rounds)
{
    burn(rounds);
}

JNIEXPORT void JNICALL Java_Native_spinFor(JNIEnv *jni, jclass type, jint cpu_ms)
{
    burn_for(cpu_ms);
}

JNIEXPORT jlong JNICALL Java_Native_tickClock(JNIEnv *jni, jclass type)
{
    return tick_clock_ms();
}

OWN_FRAME void forget_to_free(size_t bytes)
{
    last_block = malloc(bytes);
}

JNIEXPORT void JNICALL Java_Native_leak(JNIEnv *jni, jclass type, jlong bytes)
{
    forget_to_free((size_t)bytes);
}

JNIEXPORT void JNICALL Java_Native_churn(JNIEnv *jni, jclass type, jlong bytes)
{
    void *volatile block = malloc((size_t)bytes);
    free(block);
}

JNIEXPORT jlong JNICALL Java_Native_mallocBytesInUse(JNIEnv *jni, jclass type)
{
    struct mallinfo2 info = mallinfo2();
    return (jlong)(info.uordblks + info.hblkhd);
}

JNIEXPORT jlong JNICALL Java_Native_mallocBytesFree(JNIEnv *jni, jclass type)
{
    return (jlong)mallinfo2().fordblks;
}

JNIEXPORT void JNICALL Java_Native_callBack(JNIEnv *jni, jclass type, jobject task)
{
    jclass runnable = (*jni)->FindClass(jni, "java/lang/Runnable");
    (*jni)->CallVoidMethod(jni, task, (*jni)->GetMethodID(jni, runnable, "run", "()V"));
}

JNIEXPORT void JNICALL Java_Native_visitLibrary(JNIEnv *jni, jclass type)
{
    void *library = dlopen(PLUGIN_PATH, RTLD_LAZY);
    if (!library)
        abort();
    ((void (*)(int))dlsym(library, "plugin_work"))(0);
    dlclose(library);
}

JNIEXPORT jstring JNICALL Java_Native_agent(JNIEnv *jni, jclass type, jstring command)
{
    void *agent = dlopen("libjfrkit-agent.so", RTLD_LAZY | RTLD_NOLOAD);
    if (!agent)
        return (*jni)->NewStringUTF(jni, "the agent is not loaded");
    __typeof__(&jfr_agent_execute) execute = dlsym(agent, "jfr_agent_execute");
    const char *text = (*jni)->GetStringUTFChars(jni, command, NULL);
    jfr_error err;
    jfr_status status = execute(text, NULL, &err);
    (*jni)->ReleaseStringUTFChars(jni, command, text);
    return status == JFR_OK ? NULL : (*jni)->NewStringUTF(jni, err.message);
}

JNIEXPORT void JNICALL Java_Native_exit(JNIEnv *jni, jclass type)
{
    exit(0);
}
