/* The engine for alloc and live: one sampler in the JVM feeds both. */
#include "agent/engine/ceiling.h"
#include "agent/engine/engine.h"
#include "agent/heap/evidence.h"
#include "agent/heap/snapshot.h"
#include "agent/heap/weights.h"
#include "agent/hotspot/heap_flags.h"
#include "agent/os/guard.h"

#define JVM_DEFAULT_INTERVAL (512 * 1024)
/* At this interval the JVM's calls cost little, and each thread can thin them out for itself. */
#define MAX_RAISED_INTERVAL (64 * 1024)

static const jvmtiCapabilities sampling = {.can_generate_sampled_object_alloc_events = 1};
static const jvmtiCapabilities watching = {
    .can_generate_garbage_collection_events = 1,
    .can_generate_resource_exhaustion_heap_events = 1,
};

/* Never disposed of, since a callback may still be on its way after the last recording. */
static jvmtiEnv *jvmti;

/* Set before the events are enabled, and cleared after the gate has emptied. */
static _Atomic(heap_live *) the_live;

/* The JVM's interval, and the longest that a thread has wanted since the last drain. */
static _Atomic int64_t interval_in_force, interval_wanted;

static struct {
    bool sampling;
    bool just_taken; /* A snapshot, in this round of the recording thread. */
    int64_t next_snapshot_at, interval_needed_at;
} engine;

static int64_t jvm_interval(const agent_options *options)
{
    if (options->alloc_bytes == AGENT_OFF || options->live_bytes == AGENT_OFF)
        return JFR_MAX(options->alloc_bytes, options->live_bytes);
    return JFR_MIN(options->alloc_bytes, options->live_bytes);
}

/* The JVM drew the distance to this sample when it took the thread's last one. */
static int64_t interval_of_this_sample(const agent_recording *recording)
{
    static SIGNAL_SAFE_LOCAL struct {
        uint64_t seed; /* Tells the recordings apart. */
        int64_t interval;
    } last;
    int64_t next = interval_in_force, drawn = last.seed == recording->seed ? last.interval : next;
    last.seed = recording->seed;
    last.interval = next;
    return drawn;
}

static double weigh(int64_t size, int64_t drawn_interval, int64_t option_bytes, uint64_t *random)
{
    int64_t interval = ceiling_scale_bytes(CEILING_ALLOC, option_bytes);
    return heap_sample_weight(size, drawn_interval, JFR_MAX(interval, drawn_interval),
                              agent_random(random));
}

static void take_sample(agent_recording *recording, JNIEnv *jni, jthread thread, jobject object,
                        jclass type, int64_t size)
{
    const agent_options *options = &recording->options;
    heap_live *live = the_live;
    int64_t now = agent_now(), interval = interval_of_this_sample(recording);
    int64_t wanted = ceiling_scale_bytes(CEILING_ALLOC, jvm_interval(options));
    if (wanted > interval_wanted) {
        interval_wanted = wanted;
        if (JFR_MIN(wanted, MAX_RAISED_INTERVAL) > interval_in_force)
            agent_wake();
    }
    uint64_t random = recording->seed ^ (uint64_t)now ^ (uintptr_t)jni << 24;
    double allocated = 0, kept = 0;
    if (options->alloc_bytes != AGENT_OFF)
        allocated = weigh(size, interval, options->alloc_bytes, &random);
    if (live) {
        heap_collections_mark(&live->collections, jni);
        heap_evidence_note_allocation(live, JFR_MAX(size, interval));
        kept = weigh(size, interval, options->live_bytes, &random);
        kept = heap_live_admit(live, kept, agent_random(&random));
    }
    if (allocated == 0 && kept == 0)
        return;
    ceiling_timing timing = ceiling_begin(now);
    agent_capture capture;
    agent_capture_begin(&capture, recording, jni, thread, type);
    if (allocated > 0)
        agent_post_captured(recording, jni, &capture,
                            &(agent_java_event){.kind = AGENT_POST_ALLOCATION,
                                                .time = now,
                                                .amount = llround(allocated)});
    if (kept > 0)
        heap_live_add(live, recording, jni, &capture, object, size, kept);
    agent_capture_end(&capture);
    ceiling_end(CEILING_ALLOC, timing);
}

static void JNICALL on_allocation(jvmtiEnv *unused, JNIEnv *jni, jthread thread, jobject object,
                                  jclass type, jlong size)
{
    (void)unused;
    agent_recording *recording = agent_is_recording_thread() ? NULL : agent_enter();
    if (!recording)
        return;
    if (jvm_interval(&recording->options) != AGENT_OFF)
        take_sample(recording, jni, thread, object, type, size);
    agent_leave();
    heap_evidence_await();
}

static void JNICALL on_pause_end(jvmtiEnv *unused)
{
    (void)unused;
    heap_count_pause();
}

static jfr_status connect_to(const agent_jvm *jvm, jfr_error *err)
{
    static const jvmtiEventCallbacks callbacks = {
        .SampledObjectAlloc = on_allocation,
        .GarbageCollectionFinish = on_pause_end,
        .ResourceExhausted = heap_on_exhaustion,
        .ThreadStart = heap_on_thread_start,
    };
    if (jvm->release < 11)
        return jfr_fail(err, JFR_UNSUPPORTED,
                        "alloc and live need JDK 11 or later: JDK %d has no heap sampler",
                        jvm->release);
    if (!jvmti && (*jvm->vm)->GetEnv(jvm->vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return jfr_fail(err, JFR_UNSUPPORTED, "this JVM gives no further JVMTI environment");
    return agent_jvmti_check((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks),
                             "SetEventCallbacks", err);
}

static jvmtiError listen_for(jvmtiEvent event, bool on)
{
    return (*jvmti)->SetEventNotificationMode(jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE, event,
                                              NULL);
}

static jfr_status begin_live(agent_recording *recording, jfr_error *err)
{
    heap_live *live;
    JFR_TRY(agent_jvmti_check((*jvmti)->AddCapabilities(jvmti, &watching),
                              "asking for garbage collection events", err));
    JFR_TRY(heap_live_new(&live, recording, err));
    heap_evidence_begin(live, &recording->options);
    the_live = live;
    listen_for(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, true);
    listen_for(JVMTI_EVENT_RESOURCE_EXHAUSTED, recording->options.evidence & AGENT_EVIDENCE_OOM);
    listen_for(JVMTI_EVENT_THREAD_START, recording->options.evidence & AGENT_EVIDENCE_SIGNAL);
    return JFR_OK;
}

/* Relinquishing alone would not stop the events. */
static void stop(agent_recording *recording)
{
    (void)recording;
    if (!engine.sampling)
        return;
    engine.sampling = false;
    listen_for(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, false);
    listen_for(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, false);
    listen_for(JVMTI_EVENT_RESOURCE_EXHAUSTED, false);
    listen_for(JVMTI_EVENT_THREAD_START, false);
    heap_evidence_end();
    (*jvmti)->SetHeapSamplingInterval(jvmti, JVM_DEFAULT_INTERVAL);
    (*jvmti)->RelinquishCapabilities(jvmti, &sampling);
    (*jvmti)->RelinquishCapabilities(jvmti, &watching);
}

static jfr_status begin_sampling(agent_recording *recording, jfr_error *err)
{
    const agent_options *options = &recording->options;
    interval_in_force = interval_wanted = jvm_interval(options);
    JFR_TRY(agent_jvmti_check((*jvmti)->SetHeapSamplingInterval(jvmti, (jint)jvm_interval(options)),
                              "SetHeapSamplingInterval", err));
    JFR_TRY(agent_jvmti_check(listen_for(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, true),
                              "enabling the heap sampler", err));
    return options->live_bytes == AGENT_OFF ? JFR_OK : begin_live(recording, err);
}

static jfr_status on_jvm(agent_recording *recording, jfr_error *err)
{
    JFR_TRY(connect_to(agent_jvm_get(), err));
    jvmtiError code = (*jvmti)->AddCapabilities(jvmti, &sampling);
    if (code == JVMTI_ERROR_NOT_AVAILABLE)
        return jfr_fail(err, JFR_UNSUPPORTED,
                        "alloc and live need the JVM's heap sampler, which another agent is using");
    JFR_TRY(agent_jvmti_check(code, "asking for the heap sampler", err));
    engine.sampling = true;
    engine.next_snapshot_at = agent_now() + recording->options.snapshot_ns;
    jfr_status status = begin_sampling(recording, err);
    if (status != JFR_OK)
        stop(recording);
    return status;
}

static jfr_status start(agent_recording *recording, jfr_error *err)
{
    the_live = NULL; /* Left behind if the gate did not empty, or by a fork. */
    engine.sampling = false;
    return recording->jni ? on_jvm(recording, err) : JFR_OK;
}

static void note_snapshot(const agent_recording *recording)
{
    engine.just_taken = true;
    engine.next_snapshot_at = agent_now() + recording->options.snapshot_ns;
}

static void take_snapshot(agent_recording *recording, const char *reason, heap_search_scope scope)
{
    heap_write_snapshot(the_live, recording, reason, scope);
    note_snapshot(recording);
}

/* A thread that backs off would still pay for the JVM's call at each sample that it passes over. So
 * the JVM's interval, which all threads share, follows; it falls again after a second's calm. */
static void follow_ceiling(const agent_options *options)
{
    int64_t asked = jvm_interval(options), now = agent_now();
    int64_t wanted = atomic_exchange(&interval_wanted, asked);
    wanted = JFR_MAX(asked, JFR_MIN(wanted, MAX_RAISED_INTERVAL));
    if (wanted < interval_in_force && now - engine.interval_needed_at < AGENT_SECOND)
        return;
    engine.interval_needed_at = now;
    if (atomic_exchange(&interval_in_force, wanted) != wanted)
        (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)wanted);
}

static void drain(agent_recording *recording)
{
    if (engine.sampling)
        follow_ceiling(&recording->options);
    heap_live *live = the_live;
    engine.just_taken = false;
    if (!live)
        return;
    if (recording->options.existing && !live->searched_at)
        take_snapshot(recording, "existing", HEAP_SEARCH_EXISTING);
    else if (heap_evidence_tend(live, recording))
        note_snapshot(recording);
    else if (engine.sampling && recording->options.snapshot_ns &&
             agent_now() >= engine.next_snapshot_at)
        take_snapshot(recording, "periodic", HEAP_NO_SEARCH);
    else
        heap_live_update(live, recording, false);
}

static heap_search_scope scope_at(const agent_options *options, agent_chunk_end why)
{
    if (!options->roots || why == AGENT_CHUNK_ROTATED ||
        (why == AGENT_CHUNK_STOPPED && heap_evidence_follows_signal()))
        return HEAP_NO_SEARCH;
    return options->existing ? HEAP_SEARCH_YOUNG_TOO : HEAP_SEARCH_SURVIVORS;
}

/* Older JVMs exit on OutOfMemoryError from a thread that a safepoint would wait for in vain. */
static bool can_reach_safepoint(void)
{
    return !agent_jvm_exits_abruptly() ||
           strcmp(hotspot_read_heap_flags(agent_jvm_get()).on_out_of_memory, "exit") != 0;
}

static void end_chunk(agent_recording *recording, agent_chunk_end why)
{
    static const char *const reasons[] = {
        [AGENT_CHUNK_ROTATED] = "rotation",
        [AGENT_CHUNK_DUMPED] = "dump",
        [AGENT_CHUNK_STOPPED] = "stop",
    };
    if (!the_live || (why == AGENT_CHUNK_ROTATED && engine.just_taken))
        return;
    if (can_reach_safepoint())
        take_snapshot(recording, reasons[why], scope_at(&recording->options, why));
    else if (!the_live->searched_at) /* Otherwise the snapshot with paths stays the latest. */
        take_snapshot(recording, reasons[why], HEAP_NO_SEARCH);
}

static void release(agent_recording *recording)
{
    heap_live *live = atomic_exchange(&the_live, NULL);
    if (live)
        heap_live_free(live, recording->jni);
}

static bool wanted(const agent_options *options)
{
    return jvm_interval(options) != AGENT_OFF;
}

static bool watches_live_objects(void)
{
    return the_live != NULL;
}

const agent_engine agent_heap_engine = {
    .wanted = wanted,
    .runs_without_polling = true,
    .polls_for_now = watches_live_objects,
    .start = start,
    .jvm_arrived = on_jvm,
    .drain = drain,
    .end_chunk = end_chunk,
    .stop = stop,
    .release = release,
};
