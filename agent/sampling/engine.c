/* What the CPU, wall-clock and native-memory engines share: it starts before them and ends after.
 */
#include "agent/engine/engine.h"
#include "agent/hotspot/stub_names.h"
#include "agent/hotspot/virtual_threads.h"
#include "agent/native/imports.h"
#include "agent/sampling/java_threads.h"
#include "agent/sampling/loader_watch.h"
#include "agent/sampling/location_store.h"
#include "agent/sampling/sample_writer.h"
#include "agent/sampling/sampler.h"
#include "agent/sampling/threads.h"
#include "agent/unwind/java_frames.h"

/* Nothing tells us when a Java thread is renamed. */
#define NAMES_LAST_NS (10 * AGENT_SECOND)
#define GUARD_LOST "the handler of SIGSEGV or SIGBUS has been replaced too often"

static int64_t names_expire_at;
static bool is_unreleased, has_reported_guard;

static bool uses_signals(const agent_options *options)
{
    return options->cpu != AGENT_CPU_OFF || options->wall_ns != AGENT_OFF;
}

static int get_java_frames(JNIEnv *jni, jvmtiFrameInfo *frames, int capacity)
{
    (void)jni;
    return java_frames_get(sampler_vm(), frames, capacity);
}

static jfr_status learn_jvm(const agent_jvm *jvm, JNIEnv *jni, jfr_error *err)
{
    static hotspot vm;
    vm = (hotspot){0};
    JFR_TRY(hotspot_read(&vm, jvm, jni, err));
    JFR_TRY(java_frames_check(&vm, jvm, jni, err));
    virtual_threads_read(&vm, jvm, jni);
    hotspot_enable_precise_debug_info(jvm);
    stub_names_collect(&vm, jvm);
    sampler_set_vm(&vm);
    return JFR_OK;
}

static jfr_status take_on_jvm(agent_recording *recording, jfr_error *err)
{
    const agent_jvm *jvm = agent_jvm_get();
    JNIEnv *jni = agent_recording_jni(recording);
    if (!guard_install())
        return jfr_fail(err, JFR_UNSUPPORTED, "cannot walk stacks: " GUARD_LOST);
    has_reported_guard = false;
    native_imports_refresh();
    if (!jvm || !jni)
        return JFR_OK;
    jfr_status status = sampler_vm() ? JFR_OK : learn_jvm(jvm, jni, err);
    if (status != JFR_OK) {
        jfr_error_prefix(err, "cannot walk the stacks of %s %s for cpu, wall or nativemem",
                         jvm->name, jvm->version);
        return status;
    }
    if (uses_signals(agent_recording_options(recording)) && sampler_vm()->has_usable_method_ids)
        agent_set_java_walker(recording, get_java_frames);
    return JFR_OK;
}

static jfr_status start(agent_recording *recording, jfr_error *err)
{
    if (is_unreleased)
        sample_writer_abandon();
    JFR_TRY(sampler_open(agent_recording_options(recording), err));
    jfr_status status = take_on_jvm(recording, err);
    if (status != JFR_OK) {
        sampler_close();
        return status;
    }
    is_unreleased = true;
    threads_watch();
    loader_watch_start();
    return JFR_OK;
}

static void list_java_threads(agent_recording *recording)
{
    java_threads_add_existing(recording);
    names_expire_at = agent_now() + NAMES_LAST_NS;
}

static void opened(agent_recording *recording)
{
    list_java_threads(recording);
    threads_name_existing(recording);
}

static void drain(agent_recording *recording)
{
    if (!guard_install() && !has_reported_guard) {
        agent_log("stacks are incomplete from now on: " GUARD_LOST);
        has_reported_guard = true;
    }
    native_imports_refresh();
    sampler_drain(recording);
    if (agent_now() >= names_expire_at)
        list_java_threads(recording);
}

static void end_chunk(agent_recording *recording, agent_chunk_end why)
{
    (void)why;
    sample_writer_end_chunk(recording);
    location_store_trim();
}

static void stop(agent_recording *recording)
{
    agent_set_java_walker(recording, NULL);
}

static void release(agent_recording *recording)
{
    (void)recording;
    java_threads_forget();
    sample_writer_free();
    is_unreleased = false;
    sampler_close();
}

static void forked(void)
{
    this_thread.tid = 0;
    threads_after_fork();
    java_threads_after_fork();
}

const agent_engine agent_walker_engine = {
    .wanted = agent_options_walk_natively,
    .runs_without_polling = true,
    .start = start,
    .jvm_arrived = take_on_jvm,
    .drain = drain,
    .end_chunk = end_chunk,
    .stop = stop,
    .release = release,
    .thread_started = java_threads_add_current,
    .thread_ended = java_threads_remove_current,
    .opened = opened,
    .forked = forked,
};
