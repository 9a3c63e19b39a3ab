/* The native methods of jfrkit/Agent.java, which describes them. */
#include "agent/java/link.h"
#include "agent/labels/blocks.h"
#include "agent/recording/lost.h"
#include "base/macros.h"

#include <jfrkit/agent.h>

#include <stdlib.h>
#include <string.h>

JNIEXPORT jint JNICALL Java_jfrkit_Agent_version(JNIEnv *jni, jclass type);
JNIEXPORT jbyteArray JNICALL Java_jfrkit_Agent_execute(JNIEnv *jni, jclass type, jbyteArray text);
JNIEXPORT jobject JNICALL Java_jfrkit_Agent_blocks(JNIEnv *jni, jclass type);
JNIEXPORT jint JNICALL Java_jfrkit_Agent_takeBlock(JNIEnv *jni, jclass type, jlong id,
                                                   jboolean is_virtual);
JNIEXPORT void JNICALL Java_jfrkit_Agent_releaseBlock(JNIEnv *jni, jclass type, jlong id);

jint Java_jfrkit_Agent_version(JNIEnv *jni, jclass type)
{
    (void)jni, (void)type;
    return LABELS_VERSION;
}

jbyteArray Java_jfrkit_Agent_execute(JNIEnv *jni, jclass type, jbyteArray text)
{
    (void)type;
    jsize size = (*jni)->GetArrayLength(jni, text);
    char *command = calloc((size_t)size + 1, 1);
    jfr_error err = {0};
    if (command)
        (*jni)->GetByteArrayRegion(jni, text, 0, size, (jbyte *)command);
    jfr_status status = command ? jfr_agent_execute(command, NULL, &err) : JFR_NOMEM;
    free(command);
    if (status == JFR_OK)
        return NULL;
    const char *message = *err.message ? err.message : "out of memory";
    jbyteArray bytes = (*jni)->NewByteArray(jni, (jsize)strlen(message));
    if (bytes)
        (*jni)->SetByteArrayRegion(jni, bytes, 0, (jsize)strlen(message), (const jbyte *)message);
    return bytes;
}

jobject Java_jfrkit_Agent_blocks(JNIEnv *jni, jclass type)
{
    (void)type;
    label_block *blocks = label_blocks();
    if (!blocks)
        agent_count_lost("label", "memory limit", 1);
    return blocks ? (*jni)->NewDirectByteBuffer(jni, blocks, LABEL_BLOCK_COUNT * sizeof *blocks)
                  : NULL;
}

jint Java_jfrkit_Agent_takeBlock(JNIEnv *jni, jclass type, jlong id, jboolean is_virtual)
{
    (void)jni, (void)type;
    int number =
        is_virtual ? label_block_of_virtual_thread(id) : label_block_of_platform_thread(id);
    if (number < 0)
        agent_count_lost("label", "too many threads have labels", 1);
    return number;
}

void Java_jfrkit_Agent_releaseBlock(JNIEnv *jni, jclass type, jlong id)
{
    (void)jni, (void)type;
    label_block_release_virtual(id);
}

/* Handed over, since the session that these call is also what starts link.c. */
__attribute__((constructor)) static void offer_natives(void)
{
    static const JNINativeMethod methods[] = {
        {"version", "()I", (void *)Java_jfrkit_Agent_version},
        {"execute", "([B)[B", (void *)Java_jfrkit_Agent_execute},
        {"blocks", "()Ljava/nio/ByteBuffer;", (void *)Java_jfrkit_Agent_blocks},
        {"takeBlock", "(JZ)I", (void *)Java_jfrkit_Agent_takeBlock},
        {"releaseBlock", "(J)V", (void *)Java_jfrkit_Agent_releaseBlock},
    };
    java_link_set_natives(methods, JFR_COUNT_OF(methods));
}
