/* wall=: a thread of our own looks at every other one, each interval.
 *
 * A signal would make a sleeping thread's poll or nanosleep fail with EINTR, so only running
 * threads get one. A sleeper's stack is walked from here, and counts if its CPU clock has not moved
 * meanwhile. For as long as that clock stands still, the sample is just repeated. */
#include "agent/cpu/check.h"
#include "agent/cpu/signal_hooks.h"
#include "agent/cpu/signals.h"
#include "agent/engine/ceiling.h"
#include "agent/engine/engine.h"
#include "agent/os/descriptors.h"
#include "agent/os/quotas.h"
#include "agent/os/tasks.h"
#include "agent/os/thread_status.h"
#include "agent/sampling/java_threads.h"
#include "agent/sampling/locations.h"
#include "agent/sampling/sample_writer.h"
#include "agent/sampling/sampler.h"
#include "agent/sampling/thread_stacks.h"
#include "base/idmap.h"
#include "base/macros.h"

#include <linux/futex.h>
#include <string.h>

enum {
    MAX_THREADS = 1 << 16,
    MAX_LOOKS = 4,
    /* A batch is written after this long for each thread, within the limits below. That keeps it to
     * 20 events a second, and what a killed process takes with it small. */
    BATCH_NS_PER_THREAD = 50000000,
    MAX_BATCH_SECONDS = 60,
};

typedef struct {
    pid_t tid; /* 0 in a free entry. */
    bool is_listed;
    uint32_t generation;      /* Of the locations in the batch. */
    int64_t cpu_time;         /* When it was found asleep. */
    sample_record *batch;     /* Or NULL. Its count may be 0. */
    uint32_t ticks_held;      /* Since the last look, in a thread that has backed off. */
    bool has_room_for_signal; /* Once that has been found. */
} watched_thread;

/* All under the lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static JFR_VEC(watched_thread) watched;
static JFR_VEC(uint32_t) free_entries;
static jfr_idmap entries_by_tid;
static size_t signals_left; /* In this tick. */

/* By entry, the ticks that a signalled thread has not yet answered for: it may be waiting for a
 * processor, and signals do not add up. */
static _Atomic uint32_t ticks_owed[MAX_THREADS];
static _Atomic pid_t owed_by[MAX_THREADS];
static _Atomic uint32_t ticks_per_look[MAX_THREADS];

static pthread_t ticker;
static pid_t recording_tid;
static atomic_int is_stopping; /* A futex. */
static int64_t interval_ns;

static void lose_ticks(uint64_t ticks)
{
    agent_count_lost("wall", "thread could not be sampled", ticks);
}

static void note_sleep(void *context)
{
    uintptr_t *signal_context = context;
    if (is_interrupted_system_call(*signal_context))
        *signal_context = 0;
}

static void on_signal(const siginfo_t *info, uintptr_t context)
{
    static SIGNAL_SAFE_LOCAL uint32_t entry;
    if (info->si_code == SI_QUEUE)
        entry = (uint32_t)info->si_int % MAX_THREADS;
    sample_record event = {.kind = SAMPLE_WALL, .tid = this_thread_id()};
    event.count = owed_by[entry] == event.tid ? atomic_exchange(&ticks_owed[entry], 0) : 0;
    if (!event.count)
        return;
    uintptr_t if_awake = context;
    if (guard_is_installed())
        guard_run(note_sleep, &if_awake);
    event.state = if_awake ? AGENT_STATE_RUNNABLE : AGENT_STATE_SLEEPING;
    event.time = agent_now();
    ceiling_timing timing = ceiling_begin(event.time);
    sampler_take(&event, &(walk_start){.at = context_frame(context), .context = context});
    ceiling_end(CEILING_WALL, timing);
    ticks_per_look[entry] = ceiling_factor(CEILING_WALL);
}

static void send_batch(watched_thread *thread)
{
    if (thread->batch && thread->batch->count) {
        sampler_send(thread->batch);
        thread->batch->count = 0;
    }
}

static void end_batch(watched_thread *thread)
{
    send_batch(thread);
    free(thread->batch);
    thread->batch = NULL;
}

static void extend_batch(watched_thread *thread, int64_t now, uint32_t ticks)
{
    sample_record *batch = thread->batch;
    if (batch->count == 0)
        batch->time = now;
    batch->count += ticks;
    batch->amount = (uint64_t)(now - batch->time);
    int64_t longest = JFR_MAX((int64_t)entries_by_tid.count * BATCH_NS_PER_THREAD, AGENT_SECOND);
    if (now - batch->time >= JFR_MIN(longest, MAX_BATCH_SECONDS * AGENT_SECOND))
        send_batch(thread);
}

/* Leaves no batch if the thread has stirred since its clock was read. */
static void begin_batch(watched_thread *thread, frame_registers at, int64_t cpu_time)
{
    walk_start start = {.at = at,
                        .fp_is_unknown = true,
                        .is_elsewhere = true,
                        .java_thread = java_thread_with_id(thread->tid)};
    thread->generation = locations_generation();
    sample_record event = {.kind = SAMPLE_WALL, .state = AGENT_STATE_SLEEPING, .tid = thread->tid};
    sample_record *sample = sampler_capture(&event, &start);
    if (!sample)
        return;
    thread->cpu_time = sample->error == ERROR_NO_GUARD ? -1 : cpu_time; /* Not worth repeating. */
    if (thread_cpu_time(thread->tid) == cpu_time && (thread->batch = malloc(sample_size(sample))))
        memcpy(thread->batch, sample, sample_size(sample));
    sampler_release(sample);
}

static void signal_thread(uint32_t entry, uint32_t ticks)
{
    watched_thread *thread = &watched.items[entry];
    if (!thread->has_room_for_signal)
        thread->has_room_for_signal = !thread_stack_is_small(thread->tid);
    if (!thread->has_room_for_signal || !signals_left) {
        lose_ticks(ticks);
        return;
    }
    signals_left--;
    ticks_owed[entry] += ticks;
    if (!sampling_signal_send(thread->tid, (int)entry) && task_exists(thread->tid))
        lose_ticks(atomic_exchange(&ticks_owed[entry], 0));
}

static void look_at(uint32_t entry, int64_t now, uint32_t ticks)
{
    watched_thread *thread = &watched.items[entry];
    for (int looks = 0; looks < MAX_LOOKS; looks++) {
        int64_t cpu_time = thread_cpu_time(thread->tid);
        if (cpu_time != thread->cpu_time || thread->generation != locations_generation())
            end_batch(thread);
        if (cpu_time < 0)
            return;
        frame_registers at;
        if (!thread->batch && !thread_is_asleep(thread->tid, &at)) {
            signal_thread(entry, ticks);
            return;
        }
        if (!thread->batch)
            begin_batch(thread, at, cpu_time);
        if (thread->batch) {
            lose_ticks(atomic_exchange(&ticks_owed[entry], 0)); /* It had the signal blocked. */
            extend_batch(thread, now, ticks);
            return;
        }
    }
    lose_ticks(ticks);
}

static uint32_t entry_for(pid_t tid)
{
    uint32_t entry = jfr_idmap_get(&entries_by_tid, (uint64_t)tid);
    if (entry != JFR_ABSENT || !jfr_idmap_reserve(&entries_by_tid, entries_by_tid.count + 2))
        return entry;
    if (free_entries.count)
        entry = free_entries.items[--free_entries.count];
    else if (watched.count < MAX_THREADS && jfr_vec_push(&watched, (watched_thread){0}))
        entry = (uint32_t)watched.count - 1;
    else
        return JFR_ABSENT;
    watched.items[entry] = (watched_thread){.tid = tid};
    ticks_owed[entry] = 0;
    owed_by[entry] = tid;
    ticks_per_look[entry] = 1;
    jfr_idmap_put(&entries_by_tid, (uint64_t)tid, entry);
    return entry;
}

/* The last tick may just have come too late. Any before it were ignored, or never sent. */
static void write_off_owed(uint32_t entry)
{
    uint32_t owed = atomic_exchange(&ticks_owed[entry], 0);
    lose_ticks(owed > 1 ? owed - 1 : 0);
}

static void forget_unlisted(void)
{
    for (uint32_t entry = 0; entry < watched.count; entry++) {
        watched_thread *thread = &watched.items[entry];
        if (thread->tid && !thread->is_listed) {
            end_batch(thread);
            write_off_owed(entry);
            jfr_idmap_remove(&entries_by_tid, (uint64_t)thread->tid);
            thread->tid = 0;
            (void)jfr_vec_push(&free_entries, entry);
        }
        thread->is_listed = false;
    }
}

static void wait_for_reader(void)
{
    for (int waits = 0; waits < 20 && sampler_is_congested(); waits++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void tick(const task_ids *tids, int64_t now, uint32_t ticks)
{
    wait_for_reader();
    pthread_mutex_lock(&lock);
    signals_left = quota_of_sent_signals();
    JFR_VEC_FOR_EACH (tid, tids) {
        if (*tid == this_thread_id() || *tid == recording_tid)
            continue;
        uint32_t entry = entry_for(*tid);
        if (entry == JFR_ABSENT) {
            lose_ticks(ticks);
            continue;
        }
        watched_thread *thread = &watched.items[entry];
        thread->is_listed = true;
        thread->ticks_held += ticks;
        if (thread->ticks_held >= ticks_per_look[entry]) {
            look_at(entry, now, thread->ticks_held);
            thread->ticks_held = 0;
        }
    }
    forget_unlisted();
    pthread_mutex_unlock(&lock);
}

/* False once it is time to stop. */
static bool sleep_until(int64_t deadline)
{
    int64_t left = JFR_MAX(deadline - agent_now(), 0);
    struct timespec duration = agent_timespec(left);
    syscall(SYS_futex, &is_stopping, FUTEX_WAIT_PRIVATE, 0, &duration, NULL, 0);
    return !is_stopping;
}

static void *run_ticker(void *unused)
{
    pthread_setname_np(pthread_self(), "jfrkit-wall");
    agent_descriptors_unshare();
    task_ids tids = {0};
    int64_t due = agent_now() + interval_ns;
    int64_t cpu_time_reported = 0;
    while (sleep_until(due)) {
        int64_t now = agent_now();
        if (now < due)
            continue;
        /* A late tick stands for those that it has missed. */
        int64_t ticks = 1 + (now - due) / interval_ns;
        due += ticks * interval_ns;
        if (!agent_enter())
            continue;
        if (tasks_list(&tids))
            tick(&tids, now, (uint32_t)ticks);
        else
            lose_ticks((uint64_t)ticks);
        int64_t cpu_time = agent_read_clock(CLOCK_THREAD_CPUTIME_ID);
        cpu_check_add_agent_time(cpu_time - cpu_time_reported);
        cpu_time_reported = cpu_time;
        agent_leave();
    }
    jfr_vec_free(&tids);
    return unused;
}

static bool wanted(const agent_options *options)
{
    return options->wall_ns != AGENT_OFF;
}

static jfr_status start(agent_recording *recording, jfr_error *err)
{
    interval_ns = agent_recording_options(recording)->wall_ns;
    recording_tid = this_thread_id();
    signal_hooks_install();
    JFR_TRY(sampling_signal_listen(SIGNAL_FROM_AGENT, on_signal, err));
    is_stopping = false;
    int cause = pthread_create(&ticker, NULL, run_ticker, NULL);
    if (!cause)
        return JFR_OK;
    sampling_signal_listen(SIGNAL_FROM_AGENT, NULL, NULL);
    return jfr_fail_os(err, cause, "cannot start the wall-clock thread");
}

static void drain(agent_recording *recording)
{
    (void)recording;
    sampling_signal_keep();
}

/* Open batches belong to this chunk. They go through the queue, behind their locations. */
static void flush_batches(agent_recording *recording)
{
    pthread_mutex_lock(&lock);
    JFR_VEC_FOR_EACH (thread, &watched) {
        send_batch(thread);
        if (sampler_is_congested())
            sampler_drain(recording);
    }
    pthread_mutex_unlock(&lock);
    sampler_drain(recording);
}

static void end_chunk(agent_recording *recording, agent_chunk_end why)
{
    (void)why;
    flush_batches(recording);
    sample_writer_end_chunk(recording); /* The walker's own turn may have come already. */
}

static void stop(agent_recording *recording)
{
    (void)recording;
    is_stopping = true;
    syscall(SYS_futex, &is_stopping, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    pthread_join(ticker, NULL);
    sampling_signal_listen(SIGNAL_FROM_AGENT, NULL, NULL);
    for (uint32_t entry = 0; entry < watched.count; entry++)
        write_off_owed(entry);
}

static void release(agent_recording *recording)
{
    (void)recording;
    JFR_VEC_FOR_EACH (thread, &watched)
        free(thread->batch);
    jfr_vec_free(&watched);
    jfr_vec_free(&free_entries);
    jfr_idmap_free(&entries_by_tid);
}

static void forked(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    memset(&watched, 0, sizeof watched);
    memset(&free_entries, 0, sizeof free_entries);
    entries_by_tid = (jfr_idmap){0};
}

const agent_engine agent_wall_engine = {
    .wanted = wanted,
    .runs_without_polling = true,
    .start = start,
    .drain = drain,
    .end_chunk = end_chunk,
    .stop = stop,
    .release = release,
    .forked = forked,
};
