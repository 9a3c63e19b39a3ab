/* A JVMTI agent that alters what the JVM's VMStructs say. Its options are one of:
 *   hide,FIELD   renames the field
 *   shift,FIELD  adds 2 to its offset
 *   release,N    gives N as the JDK's release
 *   heaps,N      lists N code heaps, of which the JVM's first comes last */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int number;

static uintptr_t exported(const char *name)
{
    return *(uintptr_t *)dlsym(RTLD_DEFAULT, name);
}

#define CELL(row, column, type) (*(type *)((row) + exported("gHotSpotVMStructEntry" column)))

/* The next row for this field, of a type whose name holds `type`; or 0. */
static uintptr_t find_row(uintptr_t after, const char *type, const char *field)
{
    uintptr_t stride = exported("gHotSpotVMStructEntryArrayStride");
    uintptr_t row = after ? after + stride : exported("gHotSpotVMStructs");
    for (const char *name; (name = CELL(row, "FieldNameOffset", const char *)); row += stride) {
        if (strcmp(name, field) == 0 && strstr(CELL(row, "TypeNameOffset", const char *), type))
            return row;
    }
    return 0;
}

static void JNICALL list_more_heaps(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)jni, (void)thread;
    static _Alignas(8) char array[64];
    static void *heaps[16], *array_address = array;
    uintptr_t row = find_row(0, "CodeCache", "_heaps");
    uintptr_t length = CELL(find_row(0, "GrowableArray", "_len"), "OffsetOffset", uintptr_t);
    uintptr_t data = CELL(find_row(0, "GrowableArray<int>", "_data"), "OffsetOffset", uintptr_t);
    char *real = *CELL(row, "AddressOffset", char **);
    void **real_heaps = *(void ***)(real + data);
    for (int at = 0; at < number; at++)
        heaps[at] = real_heaps[at == number - 1 ? 0 : 1 + at % 2];
    *(int *)(array + length) = number;
    *(void ***)(array + data) = heaps;
    CELL(row, "AddressOffset", void *) = &array_address;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    const char *argument = strchr(options, ',') + 1;
    number = (int)strtol(argument, NULL, 10);
    if (strstr(options, "release,")) {
        CELL(find_row(0, "VM_Version", "_vm_major_version"), "AddressOffset", int *) = &number;
    } else if (strstr(options, "heaps,")) {
        jvmtiEnv *jvmti;
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0);
        jvmtiEventCallbacks callbacks = {.VMInit = list_more_heaps};
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    }
    for (uintptr_t row = 0; (row = find_row(row, "", argument));) {
        if (strstr(options, "hide,"))
            CELL(row, "FieldNameOffset", const char *) = "_renamed";
        else
            CELL(row, "OffsetOffset", uint64_t) += 2;
    }
    return JNI_OK;
}
