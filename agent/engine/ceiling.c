#include "agent/engine/ceiling.h"

#include "agent/engine/engine.h"
#include "agent/os/guard.h"
#include "base/macros.h"

#include <stdatomic.h>

enum {
    CEILING_PERCENT = 10,
    MAX_FACTOR = 1 << 26,
    SMALLEST_OBJECT_BYTES = 16,
    /* The factors are reviewed once a thread has spent this long on this many samples, */
    REVIEW_COST_NS = 500000,
    REVIEW_SAMPLES = 8,
    /* or, if it has backed off, after this long. */
    REVIEW_PERIOD_NS = 100000000,
    /* An estimate of the interrupt and the kernel's delivery, which a handler cannot time. */
    SIGNAL_COST_NS = 5000,
    /* A sample that seems slower may have lost its processor, or met a safepoint. So it counts for
     * only this much, and the next few are timed by the CPU clock, which takes a system call. */
    SLOW_SAMPLE_NS = 100000,
    SAMPLES_AFTER_SLOW = 16,
    /* The whole process may go past the ceiling by this much, so that a burst of allocations or
     * waits is recorded in full. It comes back at this share of the elapsed time. */
    BURST_NS = 1000000000,
    BURST_REFILL_PERCENT = 1,
    /* New threads are left alone while they spend less than this together, between two reports. */
    NEW_THREADS_COST_NS = 10000000,
};

typedef struct {
    uint32_t run;
    uint32_t samples, samples_by_cpu_clock;
    bool is_reviewing, was_reviewed;
    uint8_t doublings[CEILING_KINDS];
    int64_t reviewed_at, cpu_time_at_review; /* The rest count from then. */
    int64_t lock_wait_ns, total_cost_ns, cost_ns[CEILING_KINDS];
} thread_account;

static SIGNAL_SAFE_LOCAL thread_account own;

static _Atomic uint32_t run; /* Numbers the recordings, so that a thread starts afresh in each. */
static _Atomic int64_t burst_left_ns;
static _Atomic uint32_t factors_used[CEILING_KINDS]; /* Their bits, since the last event. */
static int64_t reported_at, process_time_at_report;

/* Short-lived threads end before their first review. So what threads spend until then is added up,
 * and held against the process's CPU time. That gives the factors with which a thread begins. */
static _Atomic int64_t new_threads_cost_ns[CEILING_KINDS];
static _Atomic uint8_t first_doublings[CEILING_KINDS];

static int64_t own_cpu_time(void)
{
    return agent_read_clock(CLOCK_THREAD_CPUTIME_ID);
}

uint32_t ceiling_factor(ceiling_kind kind)
{
    return 1u << (own.run == run ? own.doublings[kind] : first_doublings[kind]);
}

int64_t ceiling_scale_bytes(ceiling_kind kind, int64_t interval_bytes)
{
    int64_t factor = ceiling_factor(kind);
    return factor == 1 ? interval_bytes : JFR_MAX(interval_bytes, SMALLEST_OBJECT_BYTES) * factor;
}

ceiling_timing ceiling_begin(int64_t now)
{
    if (JFR_UNLIKELY(own.run != run)) {
        own =
            (thread_account){.run = run, .reviewed_at = now, .cpu_time_at_review = own_cpu_time()};
        for (ceiling_kind kind = 0; kind < CEILING_KINDS; kind++)
            own.doublings[kind] = first_doublings[kind];
    }
    bool is_cpu_time = own.samples_by_cpu_clock > 0;
    return (ceiling_timing){is_cpu_time ? own_cpu_time() : now, is_cpu_time};
}

void ceiling_add_lock_wait(int64_t duration_ns)
{
    own.lock_wait_ns += duration_ns;
}

static bool comes_by_signal(ceiling_kind kind)
{
    return kind == CEILING_CPU || kind == CEILING_WALL;
}

static bool take_from_burst(int64_t excess_ns)
{
    return burst_left_ns > 0 && atomic_fetch_sub(&burst_left_ns, excess_ns) > excess_ns;
}

static void adjust_factor(thread_account *account, ceiling_kind kind, int64_t allowed_ns,
                          bool is_burst)
{
    int64_t total = account->total_cost_ns, cost = account->cost_ns[kind];
    uint8_t *doublings = &account->doublings[kind];
    if (is_burst) {
        /* Timers lose signals while a handler overruns them, so they get no burst. Nor do they pay
         * for the others'. */
        total = account->cost_ns[CEILING_CPU] + account->cost_ns[CEILING_WALL];
        if (!comes_by_signal(kind) || total <= allowed_ns)
            return;
    }
    if (total > allowed_ns && cost * CEILING_KINDS > allowed_ns) {
        for (; total > allowed_ns && 1u << *doublings < MAX_FACTOR; total /= 2)
            ++*doublings;
    } else if (*doublings && cost > 0) {
        /* Halving doubles the cost, and must leave room for chance. */
        if (3 * total < allowed_ns || 3 * cost * CEILING_KINDS < allowed_ns)
            --*doublings;
        for (; *doublings && 8 * total < allowed_ns; total *= 2)
            --*doublings;
    }
}

static void adjust_factors(thread_account *account, int64_t time_ns)
{
    int64_t allowed_ns = JFR_MAX(time_ns * CEILING_PERCENT / 100, 1);
    int64_t excess_ns = account->total_cost_ns - allowed_ns;
    bool is_burst = excess_ns > 0 && take_from_burst(excess_ns);
    for (ceiling_kind kind = 0; kind < CEILING_KINDS; kind++)
        adjust_factor(account, kind, allowed_ns, is_burst);
}

static void review(int64_t now)
{
    int64_t cpu_time = own_cpu_time();
    adjust_factors(&own, cpu_time - own.cpu_time_at_review + own.lock_wait_ns);
    for (ceiling_kind kind = 0; kind < CEILING_KINDS; kind++)
        own.cost_ns[kind] = 0;
    own.was_reviewed = true;
    own.samples = 0;
    own.total_cost_ns = own.lock_wait_ns = 0;
    own.reviewed_at = now;
    own.cpu_time_at_review = cpu_time;
}

static int64_t cost_of(ceiling_timing timing, int64_t now)
{
    int64_t cost = (timing.is_cpu_time ? own_cpu_time() : now) - timing.began;
    if (cost > SLOW_SAMPLE_NS)
        own.samples_by_cpu_clock = SAMPLES_AFTER_SLOW;
    else if (own.samples_by_cpu_clock > 0)
        own.samples_by_cpu_clock--;
    return timing.is_cpu_time ? cost : JFR_MIN(cost, SLOW_SAMPLE_NS);
}

void ceiling_end(ceiling_kind kind, ceiling_timing timing)
{
    int64_t now = agent_now();
    int64_t cost = cost_of(timing, now) + (comes_by_signal(kind) ? SIGNAL_COST_NS : 0);
    own.cost_ns[kind] += cost;
    own.total_cost_ns += cost;
    if (!own.was_reviewed)
        new_threads_cost_ns[kind] += cost;
    uint32_t factor = 1u << own.doublings[kind];
    if (factor > 1 && !(factors_used[kind] & factor))
        factors_used[kind] |= factor;
    bool is_due = (++own.samples >= REVIEW_SAMPLES && own.total_cost_ns >= REVIEW_COST_NS) ||
                  (factor > 1 && now - own.reviewed_at >= REVIEW_PERIOD_NS);
    if (!is_due || own.is_reviewing)
        return;
    own.is_reviewing = true; /* A signal's sample may interrupt that of an allocation. */
    atomic_signal_fence(memory_order_seq_cst);
    review(now);
    atomic_signal_fence(memory_order_seq_cst);
    own.is_reviewing = false;
}

static bool wanted(const agent_options *options)
{
    (void)options;
    return true;
}

static jfr_status start(agent_recording *recording, jfr_error *err)
{
    (void)recording, (void)err;
    for (ceiling_kind kind = 0; kind < CEILING_KINDS; kind++) {
        factors_used[kind] = 0;
        new_threads_cost_ns[kind] = 0;
        first_doublings[kind] = 0;
    }
    process_time_at_report = agent_read_clock(CLOCK_PROCESS_CPUTIME_ID);
    burst_left_ns = BURST_NS;
    reported_at = agent_now();
    run++;
    return JFR_OK;
}

static void report(agent_recording *recording)
{
    static const char *const names[CEILING_KINDS] = {"cpu", "wall", "alloc", "lock", "nativemem"};
    for (ceiling_kind kind = 0; kind < CEILING_KINDS; kind++) {
        uint32_t used = atomic_exchange(&factors_used[kind], 0);
        if (used)
            agent_write_backoff(recording, reported_at, names[kind],
                                1u << (31 - __builtin_clz(used)));
    }
    int64_t now = agent_now(), refill = (now - reported_at) * BURST_REFILL_PERCENT / 100;
    burst_left_ns = JFR_MIN(JFR_MAX(burst_left_ns, 0) + refill, BURST_NS);
    reported_at = now;
}

static void review_new_threads(void)
{
    thread_account all = {0};
    for (ceiling_kind kind = 0; kind < CEILING_KINDS; kind++) {
        all.cost_ns[kind] = atomic_exchange(&new_threads_cost_ns[kind], 0);
        all.total_cost_ns += all.cost_ns[kind];
        all.doublings[kind] = all.cost_ns[kind] ? first_doublings[kind] : 0;
    }
    int64_t process_time = agent_read_clock(CLOCK_PROCESS_CPUTIME_ID);
    adjust_factors(&all, JFR_MAX(process_time - process_time_at_report,
                                 NEW_THREADS_COST_NS * 100 / CEILING_PERCENT));
    process_time_at_report = process_time;
    for (ceiling_kind kind = 0; kind < CEILING_KINDS; kind++)
        first_doublings[kind] = all.doublings[kind];
}

static void drain(agent_recording *recording)
{
    if (agent_now() - reported_at < AGENT_SECOND)
        return;
    review_new_threads();
    report(recording);
}

static void end_chunk(agent_recording *recording, agent_chunk_end why)
{
    (void)why;
    report(recording);
}

const agent_engine agent_ceiling_engine = {
    .wanted = wanted,
    .runs_without_polling = true,
    .start = start,
    .drain = drain,
    .end_chunk = end_chunk,
};
