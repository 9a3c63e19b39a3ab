/* Judges each group's growth, ranks the groups, and gives the verdict. */
#include "analysis/leaks/analysis.h"

#include <math.h>

enum {
    /* Snapshots that all fall in less than this part of the recording cannot rule growth out. */
    SHORT_SPAN_DIVISOR = 4,
    /* A group has levelled off if the later half of the time has less than this part of its rise.
     */
    LATE_RISE_DIVISOR = 8,
    MIN_SNAPSHOTS_FOR_STABLE = 3,
    MIN_SAMPLES_TO_GROW = 3,
    MIN_SAMPLES_TO_RANK = 5,
};

#define NS_PER_MINUTE 60e9
#define NOISE_DEVIATIONS 2.0
#define UNLIKELY 0.05
/* The JVM's count of direct memory stands for the groups' only while most of it is reachable. */
#define MIN_REACHABLE_DIRECT_SHARE 0.8
#define MIN_DIRECT_RISE 1.02 /* Less may come of sampling. */

/* One group's samples in one process, by snapshot; those of the latest come last. */
typedef struct {
    const leak_sample *first, *latest, *end;
    const leak_process *process;
    const leak_snapshot *snapshots;
    int64_t latest_ns;
} group_run;

typedef struct {
    double per_minute;
    bool by_snapshots;
} group_growth;

static group_run run_of(const leak_analysis *analysis, const leak_sample *first,
                        const leak_sample *end)
{
    const leak_process *process = &analysis->processes.items[first->process];
    group_run run = {first,
                     end,
                     end,
                     process,
                     analysis->snapshots.items + process->first_snapshot,
                     latest_snapshot(analysis, first->process)->time_ns};
    while (run.latest > first && run.latest[-1].snapshot_ns == run.latest_ns)
        run.latest--;
    return run;
}

static double latest_amount(const leak_analysis *analysis, const group_run *run)
{
    double amount = 0;
    for (const leak_sample *sample = run->latest; sample < run->end; sample++)
        amount += amount_of(analysis, sample);
    return amount;
}

/* Only a search lists direct buffers, but each snapshot has the JVM's count of their bytes. A group
 * is taken to move in step with that count: from its amount at an earlier search, or else from 0.
 */
static void follow_direct_memory(const group_run *run, double *amounts)
{
    const leak_process *process = run->process;
    size_t count = process->snapshot_count, first = 0;
    while (first < count && !run->snapshots[first].has_search)
        first++;
    bool has_earlier = first < count && run->snapshots[first].time_ns < process->searched_ns;
    double from = has_earlier ? amounts[first] : 0, to = amounts[count - 1];
    double count_from = has_earlier ? (double)run->snapshots[first].direct_used : 0;
    double count_to = (double)process->direct_at_search;
    bool follows = count_to > count_from && to > from * MIN_DIRECT_RISE &&
                   (has_earlier || process->direct_amount >= MIN_REACHABLE_DIRECT_SHARE * count_to);
    for (size_t at = 0; at < count; at++) {
        double moved = (double)run->snapshots[at].direct_used - count_from;
        amounts[at] = follows ? fmax(from + (to - from) * moved / (count_to - count_from), 0) : to;
    }
}

/* Gives the standard deviation of a difference between two snapshots that comes of sampling: where
 * objects are replaced, each snapshot has another sample of them. */
static double add_up_history(const leak_analysis *analysis, const group_run *run, double *amounts)
{
    size_t count = run->process->snapshot_count;
    const leak_sample *sample = run->first;
    double variance = 0;
    for (size_t at = 0; at < count; at++) {
        double of_dead = 0;
        amounts[at] = 0;
        for (; sample < run->end && sample->snapshot_ns <= run->snapshots[at].time_ns; sample++) {
            double amount = amount_of(analysis, sample);
            if (sample->snapshot_ns < run->snapshots[at].time_ns)
                continue;
            amounts[at] += amount;
            of_dead += sample->has_died ? amount * amount : 0;
        }
        variance = JFR_MAX(variance, 2 * of_dead);
    }
    if (!run->first->is_direct)
        return sqrt(variance);
    follow_direct_memory(run, amounts);
    return 0;
}

void history_of(const leak_analysis *analysis, const leak_group *group, double *amounts)
{
    const leak_sample *first = analysis->samples.items + group->first_sample;
    group_run run = run_of(analysis, first, first + group->sample_count);
    add_up_history(analysis, &run, amounts);
}

static size_t age_band(const group_run *run, const leak_sample *sample)
{
    double whole = (double)(run->latest_ns - run->process->start_ns);
    double part = (double)(sample->allocated_ns - run->process->start_ns);
    if (sample->is_existing || sample->is_direct)
        return 0;
    return part < whole ? (size_t)(part / whole * AGE_BANDS) % AGE_BANDS : AGE_BANDS - 1;
}

static bool is_watched_long(const leak_process *process, const leak_snapshot *snapshots)
{
    int64_t latest_ns = snapshots[process->snapshot_count - 1].time_ns;
    return (double)(latest_ns - snapshots[0].time_ns) * SHORT_SPAN_DIVISOR >=
           (double)(latest_ns - process->start_ns);
}

static double late_rise(const group_run *run, const double *history)
{
    size_t last = run->process->snapshot_count - 1, middle = 0;
    int64_t middle_ns = run->latest_ns - (run->latest_ns - run->snapshots[0].time_ns) / 2;
    while (middle + 1 < last && run->snapshots[middle + 1].time_ns <= middle_ns)
        middle++;
    return history[last] - history[middle];
}

/* Whether it has gained nothing in the last third of the time, which chance would not explain. So
 * it is with what a slow start-up leaves. */
static bool has_stopped(const group_run *run)
{
    int64_t start_ns = run->process->start_ns, youngest_ns = start_ns;
    double count = 0;
    for (const leak_sample *sample = run->latest; sample < run->end; sample++) {
        youngest_ns = JFR_MAX(youngest_ns, sample->allocated_ns);
        count += !sample->is_existing && !sample->is_direct;
    }
    double part =
        (double)(youngest_ns - start_ns) / (double)JFR_MAX(run->process->youngest_ns - start_ns, 1);
    return part < 2.0 / 3 && pow(part, count) < UNLIKELY;
}

/* A leak can fill the heap between two snapshots, and be too young for its ages to tell. */
static double growth_to_the_limit(const group_run *run, double amount)
{
    int64_t first_ns = run->latest_ns;
    for (const leak_sample *sample = run->latest; sample < run->end; sample++) {
        first_ns = JFR_MIN(first_ns, sample->allocated_ns);
        if (age_band(run, sample) == 0)
            amount -= (double)sample->weight;
    }
    bool fills = run->process->latest.is_heap_full && run->process->latest.heap_max > 0 &&
                 amount >= (double)run->process->latest.heap_max / 2;
    return fills ? amount / (double)JFR_MAX(run->latest_ns - first_ns, 1) * NS_PER_MINUTE : 0;
}

static group_growth growth_of(const leak_analysis *analysis, const group_run *run)
{
    size_t count = run->process->snapshot_count;
    double history[MAX_SNAPSHOTS] = {0}, bands[AGE_BANDS] = {0};
    double noise = NOISE_DEVIATIONS * add_up_history(analysis, run, history);
    double watched_ns = (double)(run->latest_ns - run->snapshots[0].time_ns);
    double whole_ns = (double)(run->latest_ns - run->process->start_ns);
    double growth = growth_over_snapshots(history, count);
    if (count >= MIN_SNAPSHOTS_FOR_STABLE && has_stopped(run))
        return (group_growth){0, true};
    if (growth > noise && late_rise(run, history) > JFR_MAX(growth / LATE_RISE_DIVISOR, noise))
        return (group_growth){growth / watched_ns * NS_PER_MINUTE, true};

    bool watched_long = is_watched_long(run->process, run->snapshots);
    if (watched_long && (count != 2 || history[1] - history[0] <= noise))
        return (group_growth){0, count > 1};
    for (const leak_sample *sample = run->latest; sample < run->end; sample++)
        bands[age_band(run, sample)] += amount_of(analysis, sample);
    growth = growth_over_ages(bands);
    if (watched_long && (growth > 0 || run->first->is_direct))
        return (group_growth){(history[1] - history[0]) / watched_ns * NS_PER_MINUTE, true};
    return (group_growth){growth / (whole_ns * (AGE_BANDS - 2) / AGE_BANDS) * NS_PER_MINUTE, false};
}

static void add_run(leak_analysis *analysis, const group_run *run)
{
    leak_group *group = &analysis->groups.items[run->first->group];
    group_growth growth = growth_of(analysis, run);
    double amount = latest_amount(analysis, run);
    if (growth.per_minute <= 0 && growth_to_the_limit(run, amount) > 0)
        growth = (group_growth){growth_to_the_limit(run, amount), false};
    size_t late_count = 0, dead_count = 0;
    for (const leak_sample *sample = run->first; sample < run->latest; sample++)
        dead_count += sample->has_died && !sample->is_direct;
    for (const leak_sample *sample = run->latest; sample < run->end; sample++) {
        size_t band = age_band(run, sample);
        late_count += band > 0 || sample->is_direct;
        if (band < AGE_BANDS - 1 && group->trend == TREND_RECENT)
            group->trend = TREND_STABLE;
    }
    /* One that replaces its objects has only young ones, however long it has been there. */
    group->turns_over |=
        dead_count >= JFR_MAX((size_t)(run->end - run->latest), MIN_SAMPLES_TO_GROW);
    if (group->turns_over && group->reach == REACH_HELD && group->trend == TREND_RECENT)
        group->trend = TREND_STABLE;
    if (growth.per_minute > 0 && late_count >= MIN_SAMPLES_TO_GROW) {
        group->trend = TREND_GROWING;
        group->growth_per_minute += growth.per_minute;
    }
    group->amount += amount;
    if (group->process_count++ == 0 || amount > group->amount_in_process) {
        group->amount_in_process = amount;
        group->by_snapshots = growth.by_snapshots;
        group->process = run->first->process;
        group->first_sample = (size_t)(run->first - analysis->samples.items);
        group->sample_count = (size_t)(run->end - run->first);
    }
}

static int by_group(const void *left, const void *right)
{
    const leak_sample *a = left, *b = right;
    int order = ORDER_OF(a->group, b->group);
    order = order ? order : ORDER_OF(a->process, b->process);
    order = order ? order : ORDER_OF(a->snapshot_ns, b->snapshot_ns);
    return order ? order : ORDER_OF(a->object, b->object);
}

static void judge_groups(leak_analysis *analysis)
{
    jfr_vec_sort(&analysis->samples, by_group);
    const leak_sample *first = analysis->samples.items, *last = first + analysis->samples.count;
    for (const leak_sample *end = first; first < last && first->group != JFR_ABSENT; first = end) {
        while (end < last && end->group == first->group && end->process == first->process)
            end++;
        group_run run = run_of(analysis, first, end);
        if (run.latest < run.end)
            add_run(analysis, &run);
    }
}

/* Without weights, a few samples say less than the sizes of their objects. */
static double telling_amount(const leak_group *group)
{
    return group->weight == 0 && group->samples < MIN_SAMPLES_TO_RANK ? 0 : group->amount;
}

static int by_rank(const void *left, const void *right)
{
    const leak_group *a = left, *b = right;
    int order = ORDER_OF(is_leak(b), is_leak(a));
    order = order ? order : ORDER_OF(a->reach >= REACH_NOT_REACHED, b->reach >= REACH_NOT_REACHED);
    order = order ? order : ORDER_OF(b->growth_per_minute, a->growth_per_minute);
    order = order ? order : ORDER_OF(telling_amount(b), telling_amount(a));
    order = order ? order : ORDER_OF(b->size, a->size);
    order = order ? order : ORDER_OF(b->amount, a->amount);
    return order ? order : ORDER_OF(a->order, b->order);
}

/* Why the absence of growth in this JVM would prove nothing, or NULL. */
static const char *doubt_about(const leak_analysis *analysis, const leak_process *process)
{
    const leak_snapshot *snapshots = analysis->snapshots.items + process->first_snapshot;
    uint64_t latest_samples = snapshots[process->snapshot_count - 1].samples;
    size_t filled = 0;
    for (size_t at = 0; at < process->snapshot_count; at++)
        filled += snapshots[at].samples > 0;
    if (latest_samples == 0)
        return "the latest snapshot is empty";
    if (filled < MIN_SNAPSHOTS_FOR_STABLE)
        return "there are fewer than three snapshots with samples";
    if (!is_watched_long(process, snapshots))
        return "the snapshots cover less than a quarter of the recording";
    if (process->latest.is_heap_full)
        return "the heap was nearly full at the latest snapshot";
    if (process->latest.is_uncollected)
        return "no garbage was collected during the recording";
    if (latest_samples < MIN_SAMPLES_FOR_STABLE)
        return "the latest snapshot has fewer than ten samples";
    return NULL;
}

static const char *doubt_about_ages(const leak_analysis *analysis)
{
    double whole = 0, recent = 0;
    JFR_VEC_FOR_EACH (group, &analysis->groups) {
        double amount = group->reach == REACH_NO_STRONG_PATH ? 0 : group->amount;
        whole += amount;
        recent += group->trend == TREND_RECENT ? amount : 0;
    }
    return recent > whole / 2 ? "most of the live objects are too young to judge" : NULL;
}

static void find_doubts(leak_analysis *analysis)
{
    const char *about_ages = doubt_about_ages(analysis), *first = NULL;
    JFR_VEC_FOR_EACH (process, &analysis->processes) {
        const char *own = doubt_about(analysis, process);
        process->doubt = own ? own : about_ages;
        first = first ? first : own;
    }
    if (analysis->processes.count == 0)
        first = "there is no snapshot of live objects";
    analysis->doubt = first ? first : about_ages;
}

void rank_groups(leak_analysis *analysis)
{
    if (analysis->samples.count > 0)
        form_groups(analysis);
    if (analysis->groups.count > 0 && !analysis->failed) {
        judge_groups(analysis);
        describe_groups(analysis);
        JFR_VEC_FOR_EACH (group, &analysis->groups)
            if (group->trend == TREND_STABLE && group->samples < MIN_SAMPLES_FOR_STABLE)
                group->trend = TREND_UNKNOWN;
        jfr_vec_sort(&analysis->groups, by_rank);
    }
    find_doubts(analysis);
}

leak_verdict leaks_verdict(const leak_analysis *analysis)
{
    const leak_group *first = analysis->groups.items;
    bool grows = analysis->groups.count > 0 && is_leak(first);
    leak_verdict verdict = {.doubt = analysis->doubt, .is_in_bytes = analysis->weighted};
    verdict.name = grows ? "growing" : analysis->doubt ? "unknown" : "stable";
    JFR_VEC_FOR_EACH (group, &analysis->groups)
        if (is_leak(group))
            verdict.fastest_per_minute =
                JFR_MAX(verdict.fastest_per_minute, group->growth_per_minute);
    return verdict;
}
