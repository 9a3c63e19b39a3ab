/* Gives alloc and live the keys of unwind/stack_key.h, where the JVM allows. They work without. */
#include "agent/engine/engine.h"
#include "agent/sampling/sampler.h"
#include "agent/unwind/java_frames.h"
#include "agent/unwind/stack_key.h"

static const hotspot *_Atomic usable_vm;

static uint64_t key_of_stack(JNIEnv *jni, int max_frames)
{
    return stack_key(usable_vm, jni, max_frames);
}

/* Under -Xcheck:jni, the JVM prints a warning if it sees the guard's handler. */
static bool watches_its_handlers(const agent_jvm *jvm)
{
    vm_structs tables;
    return vm_structs_open(&tables, jvm->library, NULL) != JFR_OK ||
           vm_flag_is_on(&tables, "CheckJNICalls");
}

/* The guard is needed only for these few milliseconds. */
static const hotspot *describe_jvm(const agent_jvm *jvm, JNIEnv *jni)
{
    static hotspot vm;
    bool had_guard = guard_is_installed();
    if (watches_its_handlers(jvm))
        return NULL;
    bool is_checked = guard_install() && hotspot_read(&vm, jvm, jni, NULL) == JFR_OK &&
                      java_frames_check(&vm, jvm, jni, NULL) == JFR_OK;
    if (!had_guard)
        guard_remove();
    return is_checked ? &vm : NULL;
}

static jfr_status start(agent_recording *recording, jfr_error *err)
{
    (void)err;
    static bool has_looked;
    const agent_jvm *jvm = agent_jvm_get();
    JNIEnv *jni = agent_recording_jni(recording);
    if (jvm && jni && !has_looked) {
        const hotspot *vm = sampler_vm() ? sampler_vm() : describe_jvm(jvm, jni);
        usable_vm = vm && stack_key_is_usable(vm) ? vm : NULL;
        has_looked = true;
    }
    if (usable_vm)
        agent_set_stack_keys(recording, key_of_stack);
    return JFR_OK;
}

static bool wanted(const agent_options *options)
{
    return options->alloc_bytes != AGENT_OFF || options->live_bytes != AGENT_OFF;
}

const agent_engine agent_stack_key_engine = {
    .wanted = wanted,
    .runs_without_polling = true,
    .start = start,
    .jvm_arrived = start,
};
