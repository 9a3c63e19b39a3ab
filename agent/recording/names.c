#include "agent/recording/names.h"

#include "agent/hotspot/jvm.h"
#include "agent/recording/state.h"

static jfr_string class_name_in(const char *signature)
{
    size_t size = strlen(signature);
    bool wrapped = size >= 2 && signature[0] == 'L';
    return wrapped ? (jfr_string){signature + 1, size - 2} : (jfr_string){signature, size};
}

/* Returns the end of the copy, after its NUL. */
static char *copy_text(char *to, jfr_string text)
{
    memcpy(to, text.data, text.size);
    to[text.size] = '\0';
    return to + text.size + 1;
}

static void forget_class(agent_entry *entry)
{
    agent_delete_weak_reference(((agent_class *)entry)->first);
}

bool agent_classes_init(agent_table *classes, size_t max_bytes)
{
    return agent_table_init(classes, max_bytes, forget_class);
}

agent_class *agent_class_of(agent_recording *recording, JNIEnv *jni, jclass type)
{
    const agent_jvm *jvm = agent_jvm_get();
    char *signature = NULL;
    if (!jvm)
        return NULL;
    (*jvm->jvmti)->GetClassSignature(jvm->jvmti, type, &signature, NULL);
    /* In brackets, the stand-in would be taken for an array. */
    jfr_string name = class_name_in(signature ? signature : "(unknown)");
    uint64_t key = jfr_hash_bytes(name.data, name.size, recording->seed);
    agent_class *known = agent_table_find(&recording->classes, key);
    if (!known) {
        known = agent_entry_new(key, sizeof *known + name.size + 1);
        if (known) {
            known->first = agent_weak_reference(jni, type);
            copy_text(known->name, name);
        }
        known = agent_table_put(&recording->classes, known);
    }
    agent_jvmti_free(jvm->jvmti, signature);
    return known;
}

enum {
    LONGEST_LOADER_NAME = 80
};

/* The pointers are from JVMTI, and any may be NULL. */
typedef struct {
    char *class_signature, *name, *descriptor, *loader_signature;
    char loader_name[3 * LONGEST_LOADER_NAME + 1];
    jint modifiers, line_count;
    jvmtiLineNumberEntry *lines;
} method_facts;

/* The JDK's tools tell an application's frames from the platform's by their loader. */
static void ask_about_loader(const agent_jvm *jvm, JNIEnv *jni, jclass holder, method_facts *facts)
{
    jobject loader = NULL;
    if ((*jvm->jvmti)->GetClassLoader(jvm->jvmti, holder, &loader) != JVMTI_ERROR_NONE || !loader)
        return;
    jclass type = (*jni)->GetObjectClass(jni, loader);
    (*jvm->jvmti)->GetClassSignature(jvm->jvmti, type, &facts->loader_signature, NULL);
    jstring name = jvm->loader_name ? (*jni)->GetObjectField(jni, loader, jvm->loader_name) : NULL;
    if (name) {
        jsize length = (*jni)->GetStringLength(jni, name);
        (*jni)->GetStringUTFRegion(jni, name, 0, JFR_MIN(length, LONGEST_LOADER_NAME),
                                   facts->loader_name);
    }
    (*jni)->DeleteLocalRef(jni, name);
    (*jni)->DeleteLocalRef(jni, type);
    (*jni)->DeleteLocalRef(jni, loader);
}

static void ask_about_method(const agent_jvm *jvm, JNIEnv *jni, jmethodID id, method_facts *facts)
{
    jvmtiEnv *jvmti = jvm->jvmti;
    jclass holder = NULL;
    if (!id || (*jvmti)->GetMethodDeclaringClass(jvmti, id, &holder) != JVMTI_ERROR_NONE)
        return;
    /* The reference keeps the class from unloading while we ask. */
    (*jvmti)->GetClassSignature(jvmti, holder, &facts->class_signature, NULL);
    (*jvmti)->GetMethodName(jvmti, id, &facts->name, &facts->descriptor, NULL);
    (*jvmti)->GetMethodModifiers(jvmti, id, &facts->modifiers);
    if ((*jvmti)->GetLineNumberTable(jvmti, id, &facts->line_count, &facts->lines))
        facts->line_count = 0;
    ask_about_loader(jvm, jni, holder, facts);
    (*jni)->DeleteLocalRef(jni, holder);
}

static agent_method *copy_method(jmethodID id, const method_facts *facts)
{
    bool named = facts->class_signature && facts->name && facts->descriptor;
    jfr_string class_name = class_name_in(named ? facts->class_signature : "");
    jfr_string name = jfr_string_of(named ? facts->name : "[unknown]");
    jfr_string descriptor = jfr_string_of(named ? facts->descriptor : "()V");
    jfr_string loader_class = class_name_in(facts->loader_signature ? facts->loader_signature : "");
    jfr_string loader_name = jfr_string_of(facts->loader_name);
    size_t text_bytes =
        class_name.size + name.size + descriptor.size + loader_class.size + loader_name.size + 5;
    size_t line_count = (size_t)facts->line_count;
    agent_method *method = agent_entry_new(
        (uintptr_t)id, sizeof *method + line_count * sizeof(agent_line) + text_bytes);
    if (!method)
        return NULL;
    method->modifiers = facts->modifiers;
    method->line_count = (uint32_t)line_count;
    for (size_t at = 0; at < line_count; at++)
        method->lines[at] = (agent_line){(uint16_t)facts->lines[at].start_location,
                                         (uint16_t)facts->lines[at].line_number};
    char *text = (char *)(method->lines + line_count);
    method->class_name = text;
    method->name = text = copy_text(text, class_name);
    method->descriptor = text = copy_text(text, name);
    method->loader_class = text = copy_text(text, descriptor);
    method->loader_name = text = copy_text(text, loader_class);
    copy_text(text, loader_name);
    return method;
}

agent_method *agent_method_of(agent_recording *recording, JNIEnv *jni, jmethodID id)
{
    agent_method *method = agent_table_find(&recording->methods, (uintptr_t)id);
    const agent_jvm *jvm = agent_jvm_get();
    if (method || !jvm || !jni)
        return method;
    method_facts facts = {0};
    ask_about_method(jvm, jni, id, &facts);
    method = copy_method(id, &facts);
    agent_jvmti_free(jvm->jvmti, facts.class_signature);
    agent_jvmti_free(jvm->jvmti, facts.name);
    agent_jvmti_free(jvm->jvmti, facts.descriptor);
    agent_jvmti_free(jvm->jvmti, facts.loader_signature);
    agent_jvmti_free(jvm->jvmti, facts.lines);
    return agent_table_put(&recording->methods, method);
}

/* The table is in no order. Ties go as in the JVM's own stack traces. */
int32_t agent_method_line(const agent_method *method, int32_t bci)
{
    agent_line best = {0};
    for (uint32_t at = 0; at < method->line_count; at++) {
        agent_line entry = method->lines[at];
        if (entry.bci == bci)
            return entry.line;
        if (entry.bci < bci && entry.bci >= best.bci)
            best = entry;
    }
    return best.line;
}
