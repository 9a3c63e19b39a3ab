/* Groups the latest snapshots' objects by site and holder, and ranks the groups. */
#include "analysis/leaks/analysis.h"

enum {
    /* Snapshots that all fall in less than this part of the recording cannot rule growth out. */
    SHORT_SPAN_DIVISOR = 4,
};

#define NS_PER_MINUTE 60e9

/* Whole stacks vary too much to group by, and the top frame alone is often Arrays.copyOf. */
typedef struct {
    uint32_t class_name;
    leak_frame top, caller, application;
} site_key;

/* Where in a collection an object sits does not matter. */
typedef struct {
    uint32_t site, anchor, owner;
} group_key;

/* One site's samples in one process; those of the latest snapshot come last. */
typedef struct {
    leak_sample *first, *latest, *end;
    const leak_process *process;
    int64_t latest_ns;
} site_run;

typedef struct {
    double per_minute;
    bool by_snapshots;
} site_growth;

static leak_frame frame_at(leak_stack stack, size_t at)
{
    return at < stack.depth ? stack.frames[at] : (leak_frame){0};
}

static uint32_t display_name(leak_analysis *analysis, uint32_t class_name)
{
    analysis->text.size = 0;
    put_class_name(&analysis->text, leaks_string(analysis, class_name),
                   (name_style){.dot = true, .norm = true});
    if (class_name == 0)
        jfr_buffer_put_text(&analysis->text, "[unknown class]");
    return leaks_add_string(analysis, jfr_buffer_string(&analysis->text));
}

static void find_sites(leak_analysis *analysis)
{
    jfr_interner sites = {0};
    JFR_VEC_FOR_EACH (sample, &analysis->samples) {
        leak_stack stack = leaks_stack(analysis, sample->stack);
        site_key key = {display_name(analysis, sample->class_name), frame_at(stack, 0),
                        frame_at(stack, first_frame_from(stack, ORIGIN_LIBRARY)),
                        frame_at(stack, first_frame_from(stack, ORIGIN_APPLICATION))};
        sample->site = leaks_intern(analysis, &sites, &key, sizeof key);
    }
    jfr_interner_free(&sites);
}

static int by_site(const void *left, const void *right)
{
    const leak_sample *a = left, *b = right;
    int order = ORDER_OF(a->process, b->process);
    order = order ? order : ORDER_OF(a->site, b->site);
    order = order ? order : ORDER_OF(a->snapshot_ns, b->snapshot_ns);
    return order ? order : ORDER_OF(a->allocated_ns, b->allocated_ns);
}

static void add_up_history(const leak_analysis *analysis, const leak_sample *sample,
                           const leak_sample *end, double *amounts)
{
    const leak_process *process = &analysis->processes.items[sample->process];
    const leak_snapshot *snapshots = analysis->snapshots.items + process->first_snapshot;
    for (size_t at = 0; at < process->snapshot_count; at++) {
        amounts[at] = 0;
        for (; sample < end && sample->snapshot_ns <= snapshots[at].time_ns; sample++)
            if (sample->snapshot_ns == snapshots[at].time_ns)
                amounts[at] += amount_of(analysis, sample);
    }
}

void history_of(const leak_analysis *analysis, const leak_group *group, double *amounts)
{
    const leak_sample *first = analysis->samples.items + group->first_sample;
    add_up_history(analysis, first, first + group->sample_count, amounts);
}

static size_t age_band(const site_run *run, const leak_sample *sample)
{
    double whole = (double)(run->latest_ns - run->process->start_ns);
    double part = (double)(sample->allocated_ns - run->process->start_ns);
    return part < whole ? (size_t)(part / whole * AGE_BANDS) % AGE_BANDS : AGE_BANDS - 1;
}

static site_growth growth_of(const leak_analysis *analysis, const site_run *run)
{
    size_t count = run->process->snapshot_count;
    double history[MAX_SNAPSHOTS] = {0}, bands[AGE_BANDS] = {0};
    add_up_history(analysis, run->first, run->end, history);
    int64_t first_ns = analysis->snapshots.items[run->process->first_snapshot].time_ns;
    double watched_ns = (double)(run->latest_ns - first_ns);
    double whole_ns = (double)(run->latest_ns - run->process->start_ns);
    double growth = growth_over_snapshots(history, count);
    if (growth > 0)
        return (site_growth){growth / watched_ns * NS_PER_MINUTE, true};

    bool watched_long = watched_ns * SHORT_SPAN_DIVISOR >= whole_ns;
    if (watched_long && (count != 2 || history[1] <= history[0]))
        return (site_growth){0, count > 1};
    for (const leak_sample *sample = run->latest; sample < run->end; sample++)
        bands[age_band(run, sample)] += amount_of(analysis, sample);
    growth = growth_over_ages(bands);
    if (growth > 0 && watched_long)
        return (site_growth){(history[1] - history[0]) / watched_ns * NS_PER_MINUTE, true};
    return (site_growth){growth / (whole_ns * (AGE_BANDS - 2) / AGE_BANDS) * NS_PER_MINUTE, false};
}

static group_key key_of(const leak_analysis *analysis, uint32_t site, uint32_t path_index)
{
    leak_path path = leaks_path(analysis, path_index);
    group_key key = {.site = site};
    if (path.length == 0)
        return key;
    key.anchor = path.steps[path.anchor].text;
    if (path.anchor == 0 && path.length > 1)
        key.owner = path.steps[1].text;
    for (size_t at = path.anchor; at < path.length; at++)
        if (path.steps[at].kind == STEP_FIELD)
            key.owner = path.steps[at].text;
    return key;
}

/* Objects that came after the last search for roots are taken to be held as their elders are. */
static void assign_groups(leak_analysis *analysis, const site_run *run, jfr_interner *keys)
{
    uint32_t elders_path = 0;
    for (leak_sample *sample = run->latest; sample < run->end; sample++) {
        bool unsearched = !sample->path && run->process->searched_ns < run->latest_ns;
        uint32_t path = unsearched ? elders_path : sample->path;
        elders_path = path ? path : elders_path;
        group_key key = key_of(analysis, sample->site, path);
        sample->group = leaks_intern(analysis, keys, &key, sizeof key);
        if (analysis->failed || sample->group < analysis->groups.count)
            continue;
        leak_group group = {
            .trend = TREND_RECENT,
            .unreached = !path && run->process->searched_ns == run->latest_ns,
            .class_name = display_name(analysis, sample->class_name),
            .order = sample->group,
        };
        analysis->failed |= !jfr_vec_push(&analysis->groups, group);
    }
}

static int by_group(const void *left, const void *right)
{
    return ORDER_OF(((const leak_sample *)left)->group, ((const leak_sample *)right)->group);
}

static const leak_sample *end_of_group(const leak_sample *first, const leak_sample *end)
{
    const leak_sample *sample = first;
    while (sample < end && sample->group == first->group)
        sample++;
    return sample;
}

/* A site's growth is shared among its holders by what each got after start-up. */
static void add_to_group(leak_analysis *analysis, const site_run *run, const leak_sample *first,
                         const leak_sample *end, site_growth growth_per_amount)
{
    leak_group *group = &analysis->groups.items[first->group];
    double amount = 0, late_amount = 0;
    size_t late_count = 0;
    for (const leak_sample *sample = first; sample < end; sample++) {
        size_t band = age_band(run, sample);
        amount += amount_of(analysis, sample);
        late_amount += band > 0 ? amount_of(analysis, sample) : 0;
        late_count += band > 0;
        if (band < AGE_BANDS - 1 && group->trend == TREND_RECENT)
            group->trend = TREND_STABLE;
    }
    if (growth_per_amount.per_minute > 0 && late_count >= MIN_SAMPLES_TO_GROW) {
        group->trend = TREND_GROWING;
        group->growth_per_minute += growth_per_amount.per_minute * late_amount;
    }
    group->amount += amount;
    if (group->process_count++ == 0 || amount > group->amount_in_process) {
        group->amount_in_process = amount;
        group->by_snapshots = growth_per_amount.by_snapshots;
        group->process = first->process;
        group->first_sample = (size_t)(run->first - analysis->samples.items);
        group->sample_count = (size_t)(run->end - run->first);
    }
}

static void add_site(leak_analysis *analysis, const site_run *run, jfr_interner *keys)
{
    assign_groups(analysis, run, keys);
    if (analysis->failed)
        return;
    site_growth growth = growth_of(analysis, run);
    double late_amount = 0;
    for (const leak_sample *sample = run->latest; sample < run->end; sample++)
        late_amount += age_band(run, sample) > 0 ? amount_of(analysis, sample) : 0;
    growth.per_minute = late_amount > 0 ? growth.per_minute / late_amount : 0;
    qsort(run->latest, (size_t)(run->end - run->latest), sizeof *run->latest, by_group);
    for (const leak_sample *first = run->latest, *end; first < run->end; first = end) {
        end = end_of_group(first, run->end);
        add_to_group(analysis, run, first, end, growth);
    }
}

static void form_groups(leak_analysis *analysis)
{
    jfr_interner keys = {0};
    leak_sample *samples = analysis->samples.items, *last = samples + analysis->samples.count;
    for (site_run run = {.end = samples}; run.end < last && !analysis->failed;) {
        run.first = run.end;
        while (run.end < last && run.end->process == run.first->process &&
               run.end->site == run.first->site)
            run.end++;
        run.process = &analysis->processes.items[run.first->process];
        run.latest_ns = latest_snapshot(analysis, run.first->process)->time_ns;
        for (run.latest = run.end;
             run.latest > run.first && run.latest[-1].snapshot_ns == run.latest_ns;)
            run.latest--;
        if (run.latest < run.end)
            add_site(analysis, &run, &keys);
    }
    jfr_interner_free(&keys);
}

static int by_rank(const void *left, const void *right)
{
    const leak_group *a = left, *b = right;
    int order = ORDER_OF(b->trend == TREND_GROWING, a->trend == TREND_GROWING);
    order = order ? order : ORDER_OF(a->unreached, b->unreached);
    order = order ? order : ORDER_OF(b->growth_per_minute, a->growth_per_minute);
    order = order ? order : ORDER_OF(b->amount, a->amount);
    order = order ? order : ORDER_OF(b->size, a->size);
    return order ? order : ORDER_OF(a->order, b->order);
}

void rank_groups(leak_analysis *analysis)
{
    if (analysis->samples.count == 0)
        return;
    find_sites(analysis);
    jfr_vec_sort(&analysis->samples, by_site);
    form_groups(analysis);
    if (!analysis->failed)
        describe_groups(analysis);
    jfr_vec_sort(&analysis->groups, by_rank);
}
