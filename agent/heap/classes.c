#include "agent/heap/classes.h"

#include "agent/heap/fields.h"
#include "base/macros.h"

#include <stdlib.h>
#include <string.h>

enum {
    REFERENCE,
    PHANTOM_REFERENCE,
    FINAL_REFERENCE,
    BUILT_IN_LOADER,
    DIRECT_BUFFER,
    THREAD_LOCAL,
    THREAD_LOCAL_ENTRY,
    KNOWN_COUNT,
};

static const char *const known_signatures[KNOWN_COUNT] = {
    [REFERENCE] = "Ljava/lang/ref/Reference;",
    [PHANTOM_REFERENCE] = "Ljava/lang/ref/PhantomReference;",
    [FINAL_REFERENCE] = "Ljava/lang/ref/FinalReference;",
    [BUILT_IN_LOADER] = "Ljdk/internal/loader/BuiltinClassLoader;",
    [DIRECT_BUFFER] = "Ljava/nio/DirectByteBuffer;",
    [THREAD_LOCAL] = "Ljava/lang/ThreadLocal;",
    [THREAD_LOCAL_ENTRY] = "Ljava/lang/ThreadLocal$ThreadLocalMap$Entry;",
};

static bool is_leaf(const char *signature)
{
    static const char *const boxes[] = {"Ljava/lang/Integer;", "Ljava/lang/Long;",
                                        "Ljava/lang/Double;", "Ljava/lang/Float;"};
    for (size_t at = 0; at < JFR_COUNT_OF(boxes); at++) {
        if (strcmp(signature, boxes[at]) == 0)
            return true;
    }
    return signature[0] == '[' && strlen(signature) == 2;
}

static bool is_initialised(jvmtiEnv *jvmti, jclass type)
{
    jint status = 0;
    (*jvmti)->GetClassStatus(jvmti, type, &status);
    return status & JVMTI_CLASS_STATUS_INITIALIZED;
}

static bool is_permanent(jvmtiEnv *jvmti, JNIEnv *jni, jclass type, jclass built_in_loader)
{
    jobject loader = NULL;
    if ((*jvmti)->GetClassLoader(jvmti, type, &loader) != JVMTI_ERROR_NONE)
        return false;
    bool permanent =
        !loader || (built_in_loader && (*jni)->IsInstanceOf(jni, loader, built_in_loader));
    (*jni)->DeleteLocalRef(jni, loader);
    return permanent;
}

static bool extends(JNIEnv *jni, jclass type, jclass ancestor)
{
    return ancestor && (*jni)->IsAssignableFrom(jni, type, ancestor);
}

static void read_signatures(heap_classes *classes, jvmtiEnv *jvmti, jclass known[KNOWN_COUNT])
{
    for (jint at = 0; at < classes->count; at++) {
        char *signature = NULL;
        (*jvmti)->GetClassSignature(jvmti, classes->items[at], &signature, NULL);
        classes->facts[at].is_leaf = signature && is_leaf(signature);
        for (size_t which = 0; signature && which < KNOWN_COUNT; which++) {
            if (strcmp(signature, known_signatures[which]) == 0)
                known[which] = classes->items[at];
        }
        agent_jvmti_free(jvmti, signature);
    }
}

/* Only for -Xcheck:jni: the references are there already. */
static void declare_local_references(JNIEnv *jni, jint count)
{
    (*jni)->EnsureLocalCapacity(jni, count + 64);
    (*jni)->ExceptionClear(jni);
}

bool heap_classes_list(heap_classes *classes, jvmtiEnv *jvmti, JNIEnv *jni)
{
    *classes = (heap_classes){0};
    if ((*jvmti)->GetLoadedClasses(jvmti, &classes->count, &classes->items) != JVMTI_ERROR_NONE)
        return false;
    declare_local_references(jni, classes->count);
    classes->facts = calloc((size_t)classes->count, sizeof *classes->facts);
    if (!classes->facts)
        return false;
    jclass known[KNOWN_COUNT] = {0};
    read_signatures(classes, jvmti, known);
    if (!known[REFERENCE])
        return false;
    if (known[DIRECT_BUFFER] && is_initialised(jvmti, known[DIRECT_BUFFER]))
        classes->direct_buffer = known[DIRECT_BUFFER];
    int32_t referent = heap_field_position(jvmti, known[REFERENCE], "referent");
    int32_t discovered = heap_field_position(jvmti, known[REFERENCE], "discovered");
    for (jint at = 0; at < classes->count; at++) {
        jclass type = classes->items[at];
        heap_class_facts *facts = &classes->facts[at];
        facts->is_permanent = is_permanent(jvmti, jni, type, known[BUILT_IN_LOADER]);
        facts->is_direct_buffer = type == classes->direct_buffer;
        facts->is_thread_local = extends(jni, type, known[THREAD_LOCAL]);
        facts->is_thread_local_entry = type == known[THREAD_LOCAL_ENTRY];
        facts->referent = facts->discovered = -1;
        if (!extends(jni, type, known[REFERENCE]))
            continue;
        int32_t first = heap_first_field_number(jvmti, jni, type);
        facts->is_opaque = first < 0;
        facts->referent = first + referent;
        facts->discovered = first + discovered;
        facts->is_cleanup = extends(jni, type, known[PHANTOM_REFERENCE]) ||
                            extends(jni, type, known[FINAL_REFERENCE]);
    }
    return referent >= 0 && discovered >= 0;
}

void heap_classes_free(heap_classes *classes, jvmtiEnv *jvmti)
{
    agent_jvmti_free(jvmti, classes->items);
    free(classes->facts);
}

jclass heap_find_initialised_class(jvmtiEnv *jvmti, JNIEnv *jni, const char *wanted)
{
    jint count = 0;
    jclass *types = NULL, found = NULL;
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return NULL;
    if ((*jvmti)->GetClassLoaderClasses(jvmti, NULL, &count, &types) != JVMTI_ERROR_NONE)
        count = 0;
    declare_local_references(jni, count);
    for (jint at = 0; !found && at < count; at++) {
        char *signature = NULL;
        (*jvmti)->GetClassSignature(jvmti, types[at], &signature, NULL);
        if (signature && strcmp(signature, wanted) == 0 && is_initialised(jvmti, types[at]))
            found = types[at];
        agent_jvmti_free(jvmti, signature);
    }
    agent_jvmti_free(jvmti, types);
    return (*jni)->PopLocalFrame(jni, found);
}
