#include "agent/sampling/loader_watch.h"

#include "agent/arch/arch.h"
#include "agent/engine/engine.h"
#include "agent/native/imports.h"
#include "agent/sampling/this_thread.h"
#include "base/macros.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CREATE_JVM "JNI_CreateJavaVM"

typedef jint (*create_function)(JavaVM **vm, void **jni, void *arguments);

static char own_option[PATH_MAX + 16];
static _Atomic create_function looked_up_create;

static jint create_linked_jvm(JavaVM **vm, void **jni, void *arguments);
native_function before_dlsym(void *library, const char *name);
DEFINE_TRANSPARENT_HOOK(dlsym_hook, before_dlsym);

static native_import imports[] = {
    {.name = "dlsym", .hook = dlsym_hook},
    {.name = CREATE_JVM, .hook = (native_function)create_linked_jvm},
};

static bool is_recording(void)
{
    bool is_open = agent_enter();
    if (is_open)
        agent_leave();
    return is_open;
}

/* Adds this library as an agent with no options, which makes the JVM report its start to us. */
static jint create_with_agent(create_function create, JavaVM **vm, void **jni, void *arguments)
{
    const JavaVMInitArgs *given = arguments;
    if (!*own_option || !given || given->version < JNI_VERSION_1_2 || given->nOptions < 0 ||
        !is_recording())
        return create(vm, jni, arguments);
    JavaVMInitArgs extended = *given;
    extended.options = calloc((size_t)given->nOptions + 1, sizeof *extended.options);
    if (!extended.options)
        return create(vm, jni, arguments);
    for (jint at = 0; at < given->nOptions; at++)
        extended.options[at] = given->options[at];
    extended.options[extended.nOptions++].optionString = own_option;
    jint result = create(vm, jni, &extended);
    free(extended.options);
    return result;
}

static jint create_linked_jvm(JavaVM **vm, void **jni, void *arguments)
{
    return create_with_agent((create_function)imports[1].real, vm, jni, arguments);
}

static jint create_looked_up_jvm(JavaVM **vm, void **jni, void *arguments)
{
    return create_with_agent(looked_up_create, vm, jni, arguments);
}

static void *look_up_create(void *library, const char *name)
{
    void *found = dlsym(library, name);
    create_function unset = NULL;
    bool is_first =
        found && atomic_compare_exchange_strong(&looked_up_create, &unset, (create_function)found);
    return is_first ? (void *)create_looked_up_jvm : found;
}

__attribute__((used)) native_function before_dlsym(void *library, const char *name)
{
    if (this_thread.is_in_dlsym || !is_recording())
        return imports[0].real;
    this_thread.is_in_dlsym = true;
    native_function look_up = native_imports_before_dlsym(library, name);
    this_thread.is_in_dlsym = false;
    if (look_up)
        return look_up;
    bool is_for_jvm =
        library != RTLD_DEFAULT && library != RTLD_NEXT && name && strcmp(name, CREATE_JVM) == 0;
    return is_for_jvm ? (native_function)look_up_create : imports[0].real;
}

void loader_watch_start(void)
{
    Dl_info self;
    char path[PATH_MAX];
    /* A JVM does not start if it cannot load an agent, and takes an equals sign for options. */
    if (!*own_option && dladdr(own_option, &self) && realpath(self.dli_fname, path) &&
        strstr(path, ".so") && !strchr(path, '='))
        snprintf(own_option, sizeof own_option, "-agentpath:%s", path);
    native_imports_hook(imports, JFR_COUNT_OF(imports));
}
