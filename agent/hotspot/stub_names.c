#include "agent/hotspot/stub_names.h"

#include "agent/hotspot/code_cache.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define SHARED_BLOB_PREFIX "StubRoutines"

enum {
    MAX_ROUTINES = 1024
};

typedef struct {
    uint32_t begin;
    _Atomic uint32_t size; /* Set last. */
    char name[56];
} routine;

static routine routines[MAX_ROUTINES];
static _Atomic size_t routine_count;
static const hotspot *described_vm;

static void JNICALL on_code_generated(jvmtiEnv *jvmti, const char *name, const void *address,
                                      jint size)
{
    (void)jvmti;
    /* The code is alive during the event, so this needs no guard. */
    uintptr_t blob = blob_at(described_vm, (uintptr_t)address);
    if (!blob || !peek_starts_with(blob_name(described_vm, blob), SHARED_BLOB_PREFIX) ||
        strncmp(name, SHARED_BLOB_PREFIX, strlen(SHARED_BLOB_PREFIX)) == 0)
        return;
    size_t index = routine_count++;
    if (index >= MAX_ROUTINES)
        return;
    routines[index].begin = (uint32_t)((uintptr_t)address - described_vm->code.begin);
    snprintf(routines[index].name, sizeof routines[index].name, "%s", name);
    routines[index].size = (uint32_t)size;
}

void stub_names_collect(const hotspot *vm, const agent_jvm *jvm)
{
    jvmtiEnv *jvmti;
    if ((*jvm->vm)->GetEnv(jvm->vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK)
        return;
    described_vm = vm;
    jvmtiEventCallbacks callbacks = {.DynamicCodeGenerated = on_code_generated};
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    /* It stays on, since newer JVMs make some routines only when their compilers start. */
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
                                       NULL);
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
}

const char *stub_name_at(uint32_t pc, const char *blob_name)
{
    for (size_t at = 0, count = routine_count; at < count && at < MAX_ROUTINES; at++) {
        uint32_t size = routines[at].size;
        if (size && pc - routines[at].begin < size)
            return routines[at].name;
    }
    return blob_name;
}
