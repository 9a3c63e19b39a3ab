/* What the JVM calls. Whatever is wrong, the JVM starts and runs on. */
#include "agent/os/log.h"
#include "agent/session/commands.h"
#include "agent/session/jvm_discovery.h"
#include "agent/session/session.h"
#include "base/vec.h"

#include <string.h>

/* From -agentpath. They wait until the JVM has started, when it is known what it can do. */
static JFR_VEC(char *) launch_commands;

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)thread;
    JavaVM *vm;
    jfr_error err;
    (*jni)->GetJavaVM(jni, &vm);
    if (agent_jvm_adopt(vm, &err) != JFR_OK) {
        agent_log("%s", err.message);
        return;
    }
    agent_session_on_vm_init();
    JFR_VEC_FOR_EACH (command, &launch_commands) {
        agent_run_command(*command);
        free(*command);
    }
    jfr_vec_free(&launch_commands);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *command, void *reserved)
{
    (void)reserved;
    jfr_error err;
    agent_session_init_once();
    agent_jvm_callbacks()->VMInit = on_vm_init;
    if (agent_jvm_connect(vm, &err) != JFR_OK) {
        agent_log("%s", err.message);
        return JNI_OK;
    }
    char *copy = strdup(command ? command : "");
    if (!copy || !jfr_vec_push(&launch_commands, copy)) {
        agent_log("out of memory");
        free(copy);
    }
    return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *command, void *reserved)
{
    (void)reserved;
    jfr_error err;
    agent_session_init_once();
    if (agent_jvm_adopt(vm, &err) != JFR_OK) {
        agent_log("%s", err.message);
        return (jint)err.status;
    }
    return (jint)agent_run_command(command);
}
