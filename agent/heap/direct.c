#include "agent/heap/direct.h"

#include "agent/heap/classes.h"
#include "agent/os/clock.h"

#include <string.h>

#define LOOK_SPACING_NS (2 * AGENT_SECOND)

/* A failed look-up would allocate an error, so JVMTI lists the fields. NULL if there is none. */
static jfieldID field_of(JNIEnv *jni, jclass type, const char *wanted)
{
    jvmtiEnv *jvmti = agent_jvm_get()->jvmti;
    jfieldID found = NULL;
    for (; type && !found; type = (*jni)->GetSuperclass(jni, type)) {
        jint count = 0;
        jfieldID *fields = NULL;
        if ((*jvmti)->GetClassFields(jvmti, type, &count, &fields) != JVMTI_ERROR_NONE)
            return NULL;
        for (jint at = 0; at < count && !found; at++) {
            char *name = NULL;
            (*jvmti)->GetFieldName(jvmti, type, fields[at], &name, NULL, NULL);
            found = name && strcmp(name, wanted) == 0 ? fields[at] : NULL;
            agent_jvmti_free(jvmti, name);
        }
        agent_jvmti_free(jvmti, fields);
    }
    return found;
}

static void find_counter(heap_direct_memory *memory, JNIEnv *jni)
{
    jclass bits = heap_find_initialised_class(agent_jvm_get()->jvmti, jni, "Ljava/nio/Bits;");
    jfieldID capacity = field_of(jni, bits, "TOTAL_CAPACITY");
    jfieldID max = field_of(jni, bits, "MAX_MEMORY");
    jobject counter = capacity && max ? (*jni)->GetStaticObjectField(jni, bits, capacity) : NULL;
    memory->value = counter ? field_of(jni, (*jni)->GetObjectClass(jni, counter), "value") : NULL;
    if (memory->value) {
        memory->max_bytes = (*jni)->GetStaticLongField(jni, bits, max);
        memory->capacity = (*jni)->NewGlobalRef(jni, counter);
    }
}

int64_t heap_direct_used(heap_direct_memory *memory, JNIEnv *jni, bool at_once)
{
    int64_t now = agent_now();
    if (!memory->capacity && (at_once || now - memory->looked_at >= LOOK_SPACING_NS) &&
        agent_jvm_get() && (*jni)->PushLocalFrame(jni, 32) == JNI_OK) {
        memory->looked_at = now;
        find_counter(memory, jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    return memory->capacity ? (*jni)->GetLongField(jni, memory->capacity, memory->value) : 0;
}

void heap_direct_free(heap_direct_memory *memory, JNIEnv *jni)
{
    if (memory->capacity)
        (*jni)->DeleteGlobalRef(jni, memory->capacity);
}

static bool is_set(JNIEnv *jni, jobject object, jfieldID field)
{
    jobject value = (*jni)->GetObjectField(jni, object, field);
    (*jni)->DeleteLocalRef(jni, value);
    return value != NULL;
}

void heap_weigh_direct_buffers(heap_candidates *buffers, JNIEnv *jni, jclass type)
{
    jfieldID capacity = field_of(jni, type, "capacity"), cleaner = field_of(jni, type, "cleaner");
    jfieldID file = field_of(jni, type, "fd");
    size_t kept = 0;
    JFR_VEC_FOR_EACH (sample, buffers) {
        jobject buffer = (*jni)->NewLocalRef(jni, sample->object);
        bool owns = buffer && capacity && cleaner && file && is_set(jni, buffer, cleaner) &&
                    !is_set(jni, buffer, file);
        sample->size = owns ? (*jni)->GetIntField(jni, buffer, capacity) : 0;
        sample->weight *= (double)sample->size;
        (*jni)->DeleteLocalRef(jni, buffer);
        if (sample->size > 0)
            buffers->items[kept++] = *sample;
        else
            heap_release_candidates(sample, 1, jni);
    }
    buffers->count = kept;
}
