#include "agent/hotspot/probe_class.h"

#include "base/buffer.h"

#include <stdio.h>

/* The constant pool. */
enum {
    CLASS_NAME = 1,
    OBJECT_NAME,
    OUTER_NAME,
    INNER_NAME,
    CALL_NAME,
    DESCRIPTOR,
    CODE_ATTRIBUTE,
    LINES_ATTRIBUTE,
    THIS_CLASS,
    OBJECT_CLASS,
    INNER_TYPE,
    CALL_TYPE,
    INNER_METHOD,
    CALL_METHOD,
    POOL_SIZE,
};

enum {
    TAG_TEXT = 1,
    TAG_CLASS = 7,
    TAG_METHOD = 10,
    TAG_NAME_AND_TYPE = 12,
    ACC_STATIC = 0x8,
    ACC_FINAL = 0x10,
    ACC_NATIVE = 0x100,
    JAVA_5 = 49, /* Needs no stack maps. */
    OP_NOP = 0x00,
    OP_LLOAD_0 = 0x1e,
    OP_RETURN = 0xb1,
    OP_INVOKESTATIC = 0xb8,
};

typedef struct {
    void (*work)(JNIEnv *jni, void *context);
    void *context;
} task;

static jclass probe;
static jmethodID outer;

static void put_shorts(jfr_buffer *out, const uint16_t *values, size_t count)
{
    for (size_t at = 0; at < count; at++)
        jfr_buffer_put_big_endian(out, values[at], 2);
}

#define PUT_SHORTS(out, ...)                                                                       \
    put_shorts(out, (uint16_t[]){__VA_ARGS__}, JFR_COUNT_OF(((uint16_t[]){__VA_ARGS__})))

static void put_pool(jfr_buffer *out, const char *class_name)
{
    const char *texts[] = {class_name, "java/lang/Object", "outer", "inner", "call", "(J)V",
                           "Code",     "LineNumberTable"};
    static const uint16_t links[][3] = {{TAG_CLASS, CLASS_NAME},
                                        {TAG_CLASS, OBJECT_NAME},
                                        {TAG_NAME_AND_TYPE, INNER_NAME, DESCRIPTOR},
                                        {TAG_NAME_AND_TYPE, CALL_NAME, DESCRIPTOR},
                                        {TAG_METHOD, THIS_CLASS, INNER_TYPE},
                                        {TAG_METHOD, THIS_CLASS, CALL_TYPE}};
    PUT_SHORTS(out, POOL_SIZE);
    for (size_t at = 0; at < JFR_COUNT_OF(texts); at++) {
        jfr_buffer_put_u8(out, TAG_TEXT);
        PUT_SHORTS(out, (uint16_t)strlen(texts[at]));
        jfr_buffer_put_text(out, texts[at]);
    }
    for (size_t at = 0; at < JFR_COUNT_OF(links); at++) {
        jfr_buffer_put_u8(out, (uint8_t)links[at][0]);
        put_shorts(out, links[at] + 1, links[at][0] == TAG_CLASS ? 1 : 2);
    }
}

/* A method that does nothing for some bytes, and then passes its argument on. */
static void put_method(jfr_buffer *out, uint16_t name, uint16_t callee, uint16_t nops,
                       uint16_t line)
{
    const uint16_t code_bytes = nops + 5, lines_bytes = 10, stack_words = 2;
    PUT_SHORTS(out, ACC_STATIC, name, DESCRIPTOR, 1);
    PUT_SHORTS(out, CODE_ATTRIBUTE, 0, 18 + code_bytes + lines_bytes);
    PUT_SHORTS(out, stack_words, stack_words, 0, code_bytes);
    for (uint16_t at = 0; at < nops; at++)
        jfr_buffer_put_u8(out, OP_NOP);
    jfr_buffer_put(out, (uint8_t[]){OP_LLOAD_0, OP_INVOKESTATIC, 0, (uint8_t)callee, OP_RETURN}, 5);
    PUT_SHORTS(out, 0, 1); /* No exception handlers, and one attribute. */
    PUT_SHORTS(out, LINES_ATTRIBUTE, 0, lines_bytes, 2, 0, 1, nops, line);
}

static void put_class(jfr_buffer *out, const char *name)
{
    PUT_SHORTS(out, 0xcafe, 0xbabe, 0, JAVA_5);
    put_pool(out, name);
    PUT_SHORTS(out, ACC_FINAL, THIS_CLASS, OBJECT_CLASS, 0, 0, PROBE_FRAMES);
    put_method(out, OUTER_NAME, INNER_METHOD, 300, PROBE_OUTER_LINE);
    put_method(out, INNER_NAME, CALL_METHOD, 3, 2);
    PUT_SHORTS(out, ACC_STATIC | ACC_NATIVE, CALL_NAME, DESCRIPTOR, 0);
    PUT_SHORTS(out, 0);
}

static void JNICALL call(JNIEnv *jni, jclass type, jlong address)
{
    (void)type;
    const task *wanted = (const task *)(intptr_t)address;
    if (wanted->work)
        wanted->work(jni, wanted->context);
}

static void define_class(JNIEnv *jni)
{
    char name[48]; /* Each copy of the library has its own. */
    snprintf(name, sizeof name, "jfrkit/Probe%lx", (unsigned long)(uintptr_t)&probe);
    jfr_buffer bytes = {0};
    put_class(&bytes, name);
    jclass type =
        bytes.failed ? NULL
                     : (*jni)->DefineClass(jni, name, NULL, (jbyte *)bytes.data, (jsize)bytes.size);
    jfr_buffer_free(&bytes);
    JNINativeMethod method = {"call", "(J)V", (void *)call};
    if (type && (*jni)->RegisterNatives(jni, type, &method, 1) == JNI_OK &&
        (outer = (*jni)->GetStaticMethodID(jni, type, "outer", "(J)V")))
        probe = (*jni)->NewGlobalRef(jni, type);
}

jfr_status probe_class_call(JNIEnv *jni, void (*work)(JNIEnv *jni, void *context), void *context,
                            jfr_error *err)
{
    if (!probe)
        define_class(jni);
    if (probe)
        (*jni)->CallStaticVoidMethod(jni, probe, outer, (jlong)(intptr_t) & (task){work, context});
    bool has_thrown = (*jni)->ExceptionCheck(jni);
    (*jni)->ExceptionClear(jni);
    if (!probe || has_thrown)
        return jfr_fail(err, JFR_UNSUPPORTED, "the JVM would not run the agent's probe class");
    return JFR_OK;
}
