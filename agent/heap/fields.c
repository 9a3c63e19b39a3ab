#include "agent/heap/fields.h"

#include "base/vec.h"

#include <string.h>

typedef JFR_VEC(jclass) class_list;

static jint count_fields(jvmtiEnv *jvmti, jclass type)
{
    jint count = 0;
    jfieldID *fields = NULL;
    jvmtiError code = (*jvmti)->GetClassFields(jvmti, type, &count, &fields);
    agent_jvmti_free(jvmti, fields);
    return code == JVMTI_ERROR_NONE ? count : -1;
}

/* -Xcheck:jni complains of more local references than were asked for. */
static bool add_class(JNIEnv *jni, class_list *list, jclass type)
{
    (*jni)->EnsureLocalCapacity(jni, 16);
    return jfr_vec_push(list, type);
}

/* From the class itself up to Object. */
static bool list_ancestry(JNIEnv *jni, jclass type, class_list *list)
{
    for (; type; type = (*jni)->GetSuperclass(jni, type)) {
        if (!add_class(jni, list, type))
            return false;
    }
    return true;
}

static bool add_interfaces(jvmtiEnv *jvmti, JNIEnv *jni, jclass type, class_list *list)
{
    jint count = 0;
    jclass *interfaces = NULL;
    bool ok =
        (*jvmti)->GetImplementedInterfaces(jvmti, type, &count, &interfaces) == JVMTI_ERROR_NONE;
    if (ok)
        (*jni)->EnsureLocalCapacity(jni, count + 16);
    for (jint at = 0; ok && at < count; at++) {
        bool known = false;
        JFR_VEC_FOR_EACH (other, list)
            known = known || (*jni)->IsSameObject(jni, *other, interfaces[at]);
        ok = known || add_class(jni, list, interfaces[at]);
    }
    agent_jvmti_free(jvmti, interfaces);
    return ok;
}

int32_t heap_first_field_number(jvmtiEnv *jvmti, JNIEnv *jni, jclass type)
{
    class_list list = {0};
    if ((*jni)->PushLocalFrame(jni, 64) != JNI_OK)
        return -1;
    int32_t number = list_ancestry(jni, type, &list) ? 0 : -1;
    size_t first_interface = list.count;
    for (size_t at = 0; number >= 0 && at < list.count; at++) {
        jint count = at < first_interface ? 0 : count_fields(jvmti, list.items[at]);
        number =
            count >= 0 && add_interfaces(jvmti, jni, list.items[at], &list) ? number + count : -1;
    }
    jfr_vec_free(&list);
    (*jni)->PopLocalFrame(jni, NULL);
    return number;
}

static char *name_at(jvmtiEnv *jvmti, jclass type, jint position, jint *modifiers)
{
    jint count = 0;
    jfieldID *fields = NULL;
    char *name = NULL;
    if ((*jvmti)->GetClassFields(jvmti, type, &count, &fields) == JVMTI_ERROR_NONE &&
        position < count) {
        (*jvmti)->GetFieldName(jvmti, type, fields[position], &name, NULL, NULL);
        (*jvmti)->GetFieldModifiers(jvmti, type, fields[position], modifiers);
    }
    agent_jvmti_free(jvmti, fields);
    return name;
}

char *heap_field_name(jvmtiEnv *jvmti, JNIEnv *jni, jclass type, int32_t number, jint *modifiers)
{
    int32_t first = heap_first_field_number(jvmti, jni, type), position = number - first;
    if (first < 0 || position < 0 || (*jni)->PushLocalFrame(jni, 64) != JNI_OK)
        return NULL;
    class_list ancestry = {0};
    char *name = NULL;
    for (size_t at = list_ancestry(jni, type, &ancestry) ? ancestry.count : 0; at-- > 0;) {
        jint count = count_fields(jvmti, ancestry.items[at]);
        if (position < count)
            name = name_at(jvmti, ancestry.items[at], position, modifiers);
        if (position < count || count < 0)
            break;
        position -= count;
    }
    jfr_vec_free(&ancestry);
    (*jni)->PopLocalFrame(jni, NULL);
    return name;
}

int32_t heap_field_position(jvmtiEnv *jvmti, jclass type, const char *wanted)
{
    for (jint at = 0, count = count_fields(jvmti, type), modifiers; at < count; at++) {
        char *name = name_at(jvmti, type, at, &modifiers);
        bool found = name && strcmp(name, wanted) == 0;
        agent_jvmti_free(jvmti, name);
        if (found)
            return at;
    }
    return -1;
}
