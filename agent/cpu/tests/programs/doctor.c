/* A JVMTI agent that spoils one row of the JVM's VMStructs. Its options are "hide,FIELD", which
 * renames the field, or "shift,FIELD", which adds 2 to its offset. */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdint.h>
#include <string.h>

static uintptr_t exported(const char *name)
{
    return *(uintptr_t *)dlsym(RTLD_DEFAULT, name);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)vm, (void)reserved;
    uintptr_t stride = exported("gHotSpotVMStructEntryArrayStride");
    for (uintptr_t row = exported("gHotSpotVMStructs");; row += stride) {
        const char **name = (void *)(row + exported("gHotSpotVMStructEntryFieldNameOffset"));
        if (!*name)
            return JNI_OK;
        if (strcmp(*name, strchr(options, ',') + 1) != 0)
            continue;
        if (options[0] == 'h')
            *name = "_renamed";
        else
            *(uint64_t *)(row + exported("gHotSpotVMStructEntryOffsetOffset")) += 2;
    }
}
