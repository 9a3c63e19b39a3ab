/* event=cpu: a timer for each thread, whose signal takes the sample. */
#include "agent/cpu/check.h"
#include "agent/cpu/periods.h"
#include "agent/cpu/signal_hooks.h"
#include "agent/cpu/signals.h"
#include "agent/cpu/timers.h"
#include "agent/engine/ceiling.h"
#include "agent/engine/engine.h"
#include "agent/os/tasks.h"
#include "agent/sampling/sampler.h"
#include "agent/sampling/threads.h"
#include "base/idmap.h"

/* Most new threads report themselves. The others change the count, unless one has just ended. */
#define SCAN_PERIOD_NS (5 * AGENT_SECOND)
#define COUNT_PERIOD_NS (AGENT_SECOND / 5)

enum {
    NO_TIMER = JFR_ABSENT - 1,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jfr_idmap timers; /* By tid. */
static bool is_running;
static uint64_t threads_without_timer;

static agent_cpu_source source;
static int64_t interval_ns, next_scan, next_count;
static unsigned signal_claims;

static sample_record event_for(uint32_t intervals)
{
    return (sample_record){
        .kind = SAMPLE_CPU, .count = intervals, .tid = this_thread_id(), .time = agent_now()};
}

static void on_signal(const siginfo_t *info, uintptr_t context)
{
    sample_record event = event_for(cpu_periods_of_signal(info));
    if (!event.count)
        return;
    ceiling_timing timing = ceiling_begin(event.time);
    sampler_take(&event, &(walk_start){.at = context_frame(context), .context = context});
    ceiling_end(CEILING_CPU, timing);
    cpu_periods_follow_ceiling(info);
}

static void send_unsampled_time(void)
{
    sample_record event = event_for(cpu_periods_thread_ended());
    if (event.count)
        sampler_send_note(&event, NOTE_THREAD_ENDED);
}

static void remove_timer(pid_t tid)
{
    uint32_t timer = jfr_idmap_remove(&timers, (uint64_t)tid);
    if (timer != JFR_ABSENT && timer != NO_TIMER)
        cpu_timer_stop((int)timer);
}

static void remove_all_timers(void)
{
    for (size_t at = 0; timers.slots && at <= timers.mask; at++) {
        if (timers.slots[at].value != JFR_ABSENT && timers.slots[at].value != NO_TIMER)
            cpu_timer_stop((int)timers.slots[at].value);
    }
    jfr_idmap_free(&timers);
}

static void add_timer(pid_t tid, int64_t first_ns)
{
    if (!jfr_idmap_reserve(&timers, timers.count + 2)) {
        threads_without_timer++;
        return;
    }
    int timer = cpu_timer_start(source, tid, first_ns, interval_ns);
    threads_without_timer += timer < 0 && errno != EINVAL && errno != ESRCH; /* Those have ended. */
    jfr_idmap_put(&timers, (uint64_t)tid, timer < 0 ? NO_TIMER : (uint32_t)timer);
}

static void on_thread(pid_t tid, bool has_started)
{
    pthread_mutex_lock(&lock);
    remove_timer(tid); /* Also that of an earlier thread with this id. */
    if (has_started && is_running)
        add_timer(tid, cpu_periods_thread_started());
    pthread_mutex_unlock(&lock);
    if (!has_started)
        send_unsampled_time();
}

static void remove_timers_of_ended(task_ids *scratch)
{
    scratch->count = 0;
    for (size_t at = 0; timers.slots && at <= timers.mask; at++) {
        pid_t tid = (pid_t)timers.slots[at].key;
        if (timers.slots[at].value != JFR_ABSENT && !task_exists(tid))
            (void)jfr_vec_push(scratch, tid);
    }
    JFR_VEC_FOR_EACH (tid, scratch)
        remove_timer(*tid);
}

static void scan_threads(agent_recording *recording)
{
    (void)recording;
    task_ids tids = {0};
    tasks_list(&tids);
    pthread_mutex_lock(&lock);
    JFR_VEC_FOR_EACH (tid, &tids) {
        if (is_running && jfr_idmap_get(&timers, (uint64_t)*tid) == JFR_ABSENT)
            add_timer(*tid, cpu_periods_first_expiry());
    }
    if (timers.count > tids.count)
        remove_timers_of_ended(&tids);
    pthread_mutex_unlock(&lock);
    jfr_vec_free(&tids);
    next_scan = agent_now() + SCAN_PERIOD_NS;
}

static bool wanted(const agent_options *options)
{
    return options->cpu != AGENT_CPU_OFF;
}

static jfr_status try_a_timer(jfr_error *err)
{
    task_ids tids = {0};
    bool can_list = tasks_list(&tids);
    jfr_vec_free(&tids);
    if (!can_list)
        return jfr_fail_os(err, errno, "cannot list the threads in /proc/self/task");
    int timer = cpu_timer_start(source, this_thread_id(), interval_ns, interval_ns);
    if (timer < 0)
        return jfr_fail_os(err, errno, "%s",
                           source == AGENT_CPU_PERF
                               ? "event=cpu-clock needs perf events (event=cpu does not)"
                               : "cannot create a CPU timer");
    cpu_timer_stop(timer);
    return JFR_OK;
}

static jfr_status start(agent_recording *recording, jfr_error *err)
{
    source = agent_recording_options(recording)->cpu;
    interval_ns = agent_recording_options(recording)->interval_ns;
    cpu_periods_reset(source, interval_ns);
    cpu_check_start();
    signal_hooks_install();
    JFR_TRY(sampling_signal_listen(SIGNAL_FROM_KERNEL, on_signal, err));
    jfr_status status = try_a_timer(err);
    if (status != JFR_OK) {
        sampling_signal_listen(SIGNAL_FROM_KERNEL, NULL, NULL);
        return status;
    }
    threads_without_timer = 0;
    signal_claims = sampling_signal_keep();
    is_running = true;
    threads_set_listener(on_thread);
    return JFR_OK;
}

static bool is_scan_due(size_t known_threads)
{
    int64_t now = agent_now();
    if (now >= next_scan)
        return true;
    if (now < next_count)
        return false;
    next_count = now + COUNT_PERIOD_NS;
    return tasks_count() != known_threads;
}

static void drain(agent_recording *recording)
{
    unsigned claims = sampling_signal_keep();
    pthread_mutex_lock(&lock);
    /* The program has reset the signal, or has taken it and sampling has moved to another. */
    if (claims != signal_claims) {
        remove_all_timers();
        signal_claims = claims;
        next_scan = 0;
    }
    uint64_t failures = threads_without_timer;
    threads_without_timer = 0;
    size_t known = timers.count;
    pthread_mutex_unlock(&lock);
    agent_write_lost(recording, "cpu", "threads that got no timer", failures);
    cpu_check_write_if_due(recording);
    cpu_timers_rebalance();
    if (is_scan_due(known))
        scan_threads(recording);
}

static void stop(agent_recording *recording)
{
    (void)recording;
    threads_set_listener(NULL);
    sampling_signal_listen(SIGNAL_FROM_KERNEL, NULL, NULL);
    pthread_mutex_lock(&lock);
    is_running = false;
    remove_all_timers();
    pthread_mutex_unlock(&lock);
}

/* Timers are not inherited, and perf events go on watching the parent. */
static void forked(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    timers = (jfr_idmap){0};
    cpu_timers_after_fork();
    is_running = false;
}

const agent_engine agent_cpu_engine = {
    .wanted = wanted,
    .runs_without_polling = true,
    .start = start,
    .opened = scan_threads,
    .drain = drain,
    .end_chunk = cpu_check_end_chunk,
    .stop = stop,
    .forked = forked,
};
