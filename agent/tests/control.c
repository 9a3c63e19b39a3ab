/* The native method of programs/Agent.java. */
#include <jfrkit/agent.h>

#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>

JNIEXPORT jstring JNICALL Java_Agent_call(JNIEnv *jni, jclass type, jstring library,
                                          jstring command);

JNIEXPORT jstring JNICALL Java_Agent_call(JNIEnv *jni, jclass type, jstring library,
                                          jstring command)
{
    (void)type;
    const char *path = (*jni)->GetStringUTFChars(jni, library, NULL);
    const char *text = (*jni)->GetStringUTFChars(jni, command, NULL);
    void *agent = dlopen(path, RTLD_NOW);
    __typeof__(jfr_agent_execute) *execute = agent ? dlsym(agent, "jfr_agent_execute") : NULL;
    jfr_agent_reply reply;
    char answer[sizeof reply.text + 8];
    if (execute)
        snprintf(answer, sizeof answer, "%s: %s", execute(text, &reply, NULL) ? "error" : "ok",
                 reply.text);
    else
        snprintf(answer, sizeof answer, "error: %s", dlerror());
    if (agent)
        dlclose(agent); /* It has to outlast this by its own means. */
    (*jni)->ReleaseStringUTFChars(jni, library, path);
    (*jni)->ReleaseStringUTFChars(jni, command, text);
    return (*jni)->NewStringUTF(jni, answer);
}
