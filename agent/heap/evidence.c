#include "agent/heap/evidence.h"

#include "agent/engine/engine.h"
#include "agent/heap/pressure.h"
#include "agent/heap/snapshot.h"
#include "agent/hotspot/heap_flags.h"

#include <time.h>

#define PATIENCE_NS (2 * AGENT_SECOND) /* Beyond the search's pause. */
#define EVENT_SPACING_NS (5 * AGENT_SECOND)
#define EVENT_SEARCH_SPACING_NS (60 * AGENT_SECOND)
#define NATIVE_LEVEL 0.9
#define STALL_LEVEL 0.95

enum {
    LOOKS_PER_HEAP = 128,
    QUIET_PAUSES = 10,       /* After a search, no alarm for so many times its pause. */
    CLEANER_GRACE_POLLS = 2, /* Dead direct buffers are freed a moment after the collection. */
};

/* An event that the JVM tells of. */
typedef struct {
    _Atomic int64_t requested_at;
    int64_t searched_at;
} occasion;

static atomic_uint enabled, requested; /* Sets of agent_evidence. */
static _Atomic int64_t patience_ns, waiting_ends_at, quiet_until, allocated_since_look;
static _Atomic uint64_t pauses_at_look;
static occasion exhaustion, termination;

static struct {
    pthread_mutex_t lock;
    heap_trend trend;
    heap_alarm alarm, stall_alarm;
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* For the recording thread. */
static struct {
    unsigned written;
    heap_alarm container_alarm, direct_alarm;
    uint64_t direct_pauses;
    int64_t direct_low;
    int direct_polls; /* Since that pause; negative before the first. */
} tending;

void heap_evidence_begin(const heap_live *live, const agent_options *options)
{
    hotspot_heap_flags flags = hotspot_read_heap_flags(agent_jvm_get());
    /* ZGC and Shenandoah may run out within a cycle, and stall all threads until they give up. */
    bool dies_stalled = flags.pauses_per_cycle == HEAP_MAX_PAUSES_PER_CYCLE &&
                        strcmp(flags.on_out_of_memory, "throw") != 0;
    pthread_mutex_init(&heap.lock, NULL); /* A fork may have left it locked. */
    heap.trend = (heap_trend){.pauses_per_cycle = flags.pauses_per_cycle};
    heap.alarm = heap_alarm_at((double)options->heap_full_percent / 100);
    heap.stall_alarm = heap_alarm_at(dies_stalled ? STALL_LEVEL : __builtin_inf());
    heap_trend_note(&heap.trend, heap_pauses(), heap_used_bytes(&live->collections));
    tending = (__typeof__(tending)){.container_alarm = heap_alarm_at(NATIVE_LEVEL),
                                    .direct_alarm = heap_alarm_at(NATIVE_LEVEL),
                                    .direct_pauses = heap_pauses(),
                                    .direct_polls = -1};
    exhaustion.requested_at = 0;
    termination.requested_at = 0;
    exhaustion.searched_at = termination.searched_at = 0;
    quiet_until = 0;
    patience_ns = PATIENCE_NS + (options->roots ? options->roots_pause_ns : 0);
    requested = 0;
    enabled = options->evidence;
}

void heap_evidence_end(void)
{
    enabled = 0;
}

static void request(agent_evidence what)
{
    if (!(requested & what))
        waiting_ends_at = agent_now() + patience_ns;
    requested |= what;
    agent_wake();
}

void heap_evidence_await(void)
{
    while ((requested & enabled) && agent_now() < waiting_ends_at)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void look_at_heap(const heap_live *live)
{
    uint64_t pauses = heap_pauses();
    pauses_at_look = pauses;
    int64_t used = heap_used_bytes(&live->collections), now = agent_now();
    double max = (double)live->collections.max_heap_bytes;
    if (max <= 0 || pauses != heap_pauses())
        return;
    pthread_mutex_lock(&heap.lock);
    heap_trend_note(&heap.trend, pauses, used);
    int64_t expected = JFR_MIN(used, heap_trend_after_next_collection(&heap.trend));
    bool fires = (enabled & AGENT_EVIDENCE_HEAP) && !requested && now >= quiet_until &&
                 (heap_alarm_fires(&heap.alarm, (double)expected / max, now) ||
                  heap_alarm_fires(&heap.stall_alarm, (double)used / max, now));
    pthread_mutex_unlock(&heap.lock);
    if (fires)
        request(AGENT_EVIDENCE_HEAP);
}

void heap_evidence_note_allocation(const heap_live *live, int64_t bytes)
{
    int64_t allocated = atomic_fetch_add(&allocated_since_look, bytes) + bytes;
    if (allocated < live->collections.max_heap_bytes / LOOKS_PER_HEAP &&
        pauses_at_look == heap_pauses())
        return;
    allocated_since_look = 0;
    look_at_heap(live);
}

static void request_and_wait(occasion *event, agent_evidence what)
{
    int64_t now = agent_now(), last = event->requested_at;
    if ((last == 0 || now - last >= EVENT_SPACING_NS) &&
        atomic_compare_exchange_strong(&event->requested_at, &last, now))
        request(what);
    heap_evidence_await();
}

/* The thread waits, because unwinding its stack may free what filled the heap. */
void JNICALL heap_on_exhaustion(jvmtiEnv *jvmti, JNIEnv *jni, jint flags, const void *reserved,
                                const char *description)
{
    (void)jvmti, (void)jni, (void)reserved, (void)description;
    if ((flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP) && !agent_is_recording_thread())
        request_and_wait(&exhaustion, AGENT_EVIDENCE_OOM);
}

/* The JDK runs a signal's Java handler, and so the shutdown, in a new thread that it names after
 * the signal. Holding that thread up leaves the process's signal handlers alone. */
void JNICALL heap_on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jni;
    jvmtiThreadInfo info;
    if ((*jvmti)->GetThreadInfo(jvmti, thread, &info) != JVMTI_ERROR_NONE)
        return;
    jfr_string name = jfr_string_of(info.name);
    bool ends = jfr_string_is(name, "SIGTERM handler") || jfr_string_is(name, "SIGINT handler");
    agent_jvmti_free(jvmti, info.name);
    if (ends)
        request_and_wait(&termination, AGENT_EVIDENCE_SIGNAL);
}

/* A healthy program's dead buffers reach the limit too, so only what outlasts a pause counts. */
static bool direct_memory_is_nearly_full(heap_live *live, JNIEnv *jni, int64_t now)
{
    int64_t used = heap_direct_used(&live->direct, jni, false);
    if (live->direct.max_bytes <= 0)
        return false;
    if (tending.direct_pauses != heap_pauses() &&
        (tending.direct_polls < 0 || tending.direct_polls >= CLEANER_GRACE_POLLS)) {
        tending.direct_pauses = heap_pauses();
        tending.direct_polls = 0;
        tending.direct_low = INT64_MAX;
        return false;
    }
    tending.direct_low = JFR_MIN(tending.direct_low, used);
    tending.direct_polls += tending.direct_polls >= 0 && tending.direct_polls < CLEANER_GRACE_POLLS;
    return tending.direct_polls == CLEANER_GRACE_POLLS &&
           heap_alarm_fires(&tending.direct_alarm,
                            (double)tending.direct_low / (double)live->direct.max_bytes, now);
}

static bool container_is_nearly_full(const heap_live *live, int64_t now)
{
    container_memory memory = container_memory_now(&live->container);
    return memory.limit > 0 && heap_alarm_fires(&tending.container_alarm,
                                                (double)memory.used / (double)memory.limit, now);
}

static void look_at_memory(heap_live *live, JNIEnv *jni)
{
    int64_t now = agent_now();
    look_at_heap(live);
    pthread_mutex_lock(&heap.lock);
    live->used_after_collection = heap_trend_after_collection(&heap.trend);
    pthread_mutex_unlock(&heap.lock);
    if (now < quiet_until)
        return;
    if ((enabled & AGENT_EVIDENCE_DIRECT) && direct_memory_is_nearly_full(live, jni, now))
        request(AGENT_EVIDENCE_DIRECT);
    if ((enabled & AGENT_EVIDENCE_CONTAINER) && container_is_nearly_full(live, now))
        request(AGENT_EVIDENCE_CONTAINER);
}

static bool may_search_for(occasion *event)
{
    int64_t now = agent_now();
    if (event->searched_at && now - event->searched_at < EVENT_SEARCH_SPACING_NS)
        return false;
    event->searched_at = now;
    return true;
}

static void take_snapshot(heap_live *live, agent_recording *recording, unsigned wanted)
{
    const char *reason = wanted & AGENT_EVIDENCE_HEAP        ? "heap nearly full"
                         : wanted & AGENT_EVIDENCE_CONTAINER ? "container nearly full"
                                                             : "direct memory nearly full";
    bool may_search = true;
    if (wanted & AGENT_EVIDENCE_SIGNAL) {
        reason = "signal";
        may_search = may_search_for(&termination);
    } else if (wanted & AGENT_EVIDENCE_OOM) {
        reason = "exhaustion";
        may_search = may_search_for(&exhaustion);
        /* The JVM has collected all it could, whether or not there was room for a canary. */
        live->collections.judged = JFR_MAX(live->collections.judged, heap_pauses());
    }
    bool searches = may_search && recording->options.roots;
    heap_write_snapshot(live, recording, reason, searches ? HEAP_SEARCH_YOUNG_TOO : HEAP_NO_SEARCH);
    /* An alarm that garbage has set off must not put off the real one. */
    bool found_little = live->search.end == HEAP_SEARCH_COMPLETE &&
                        live->search.reached_bytes < live->collections.max_heap_bytes / 2;
    if (searches && !found_little)
        quiet_until = agent_now() + QUIET_PAUSES * live->search.pause_ns;
}

bool heap_evidence_tend(heap_live *live, agent_recording *recording)
{
    /* A round later, so the snapshot is in the file. */
    requested &= ~tending.written;
    look_at_memory(live, recording->jni);
    tending.written = requested & enabled;
    if (!tending.written)
        return false;
    take_snapshot(live, recording, tending.written);
    agent_wake();
    return true;
}

bool heap_evidence_follows_signal(void)
{
    return termination.searched_at &&
           agent_now() - termination.searched_at < EVENT_SEARCH_SPACING_NS;
}
