/* The JVM in this process, if there is one. */
#ifndef JFRKIT_AGENT_HOTSPOT_JVM_H
#define JFRKIT_AGENT_HOTSPOT_JVM_H

#include "base/error.h"

#include <jvmti.h>

typedef struct {
    JavaVM *vm;
    jvmtiEnv *jvmti; /* Shared: can get line numbers. Its callbacks belong to the session. */
    void *library;   /* libjvm.so, for dlsym; NULL if it cannot be found. */
    int release;     /* 8, 11, 17, ... */
    char name[96];   /* java.vm.name */
    char version[96];
    jfieldID thread_id;   /* java.lang.Thread.tid */
    jfieldID loader_name; /* java.lang.ClassLoader.name; NULL in JDK 8. */
} agent_jvm;

/* NULL before the JVM has finished starting and after its death. What it points to never changes
 * or goes away. Signal-safe. */
const agent_jvm *agent_jvm_get(void);

/* For the session. Forgetting is for good: a process gets no second JVM. */
void agent_jvm_publish(const agent_jvm *jvm);
void agent_jvm_forget(void);

/* The process is in exit(), and the JVM has not announced its death. */
void agent_jvm_note_abrupt_exit(void);
bool agent_jvm_exits_abruptly(void);

bool agent_jvm_is_virtual(const agent_jvm *jvm, JNIEnv *jni, jthread thread);

/* NULL, and no exception, if there is none. */
jclass agent_find_class(JNIEnv *jni, const char *name);
jfieldID agent_find_field(JNIEnv *jni, const char *class_name, const char *name, const char *type);

/* NULL, and no exception, when memory runs out. */
jweak agent_weak_reference(JNIEnv *jni, jobject object);
/* Accepts NULL. Does nothing on a thread that is not attached, or after the JVM's death. */
void agent_delete_weak_reference(jweak reference);

/* JFR_UNSUPPORTED, saying that `what` failed with this JVMTI error; JFR_OK if there is none. */
jfr_status agent_jvmti_check(jvmtiError code, const char *what, jfr_error *err);

/* Gives back what a JVMTI function allocated. Accepts NULL. */
void agent_jvmti_free(jvmtiEnv *jvmti, void *memory);

#endif
