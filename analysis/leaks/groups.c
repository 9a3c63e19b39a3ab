/* Puts the samples of all snapshots into groups: one for each holder in a latest snapshot, and one
 * for each site whose objects have none. */
#include "analysis/leaks/analysis.h"

enum {
    MIN_SHARE_DIVISOR = 10 /* A holder with less of a site is not given the site's dead. */
};

/* Whole stacks vary too much to group by, and the top frame alone is often Arrays.copyOf. */
typedef struct {
    uint32_t class_name;
    leak_frame top, caller, application;
} site_key;

typedef struct {
    uint32_t holder, site, is_direct;
} group_key;

/* What one group has of the samples that heir_among looks at. */
typedef struct {
    size_t turn;
    double amount;
    int64_t first_allocated_ns;
} site_share;

typedef struct {
    leak_analysis *analysis;
    jfr_interner keys;
    uint32_t *group_of_object; /* For those in a latest snapshot; otherwise JFR_ABSENT. */
    site_share *shares;
    size_t turn;
} grouping;

static leak_frame frame_at(leak_stack stack, size_t at)
{
    return at < stack.depth ? stack.frames[at] : (leak_frame){0};
}

uint32_t display_name(leak_analysis *analysis, uint32_t class_name)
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
        sample->group = JFR_ABSENT;
    }
    jfr_interner_free(&sites);
}

static int by_site(const void *left, const void *right)
{
    const leak_sample *a = left, *b = right;
    int order = ORDER_OF(a->process, b->process);
    order = order ? order : ORDER_OF(a->site, b->site);
    order = order ? order : ORDER_OF(a->allocated_ns, b->allocated_ns);
    order = order ? order : ORDER_OF(a->object, b->object);
    return order ? order : ORDER_OF(a->snapshot_ns, b->snapshot_ns);
}

static int by_stack(const void *left, const void *right)
{
    return ORDER_OF(((const leak_sample *)left)->stack, ((const leak_sample *)right)->stack);
}

static bool share_site(const leak_sample *a, const leak_sample *b)
{
    return a->process == b->process && a->site == b->site;
}

static group_key key_of(const leak_sample *sample)
{
    return (group_key){sample->holder, sample->holder ? 0 : sample->site, sample->is_direct};
}

static reach reach_of(const leak_analysis *analysis, const leak_sample *sample)
{
    const leak_process *process = &analysis->processes.items[sample->process];
    if (sample->holder)
        return REACH_HELD;
    if (process->searched_ns < sample->snapshot_ns)
        return REACH_NOT_SEARCHED;
    return process->latest.search == SEARCH_COMPLETE ? REACH_NO_STRONG_PATH : REACH_NOT_REACHED;
}

/* Objects that came after the last search for roots are taken to be held as their elders are. */
static void group_the_living(grouping *g)
{
    leak_analysis *analysis = g->analysis;
    const leak_sample *elder = NULL;
    JFR_VEC_FOR_EACH (sample, &analysis->samples) {
        if (analysis->failed || !is_in_latest(analysis, sample))
            continue;
        const leak_sample *like = sample;
        if (sample->holder)
            elder = sample;
        else if (elder && share_site(elder, sample) && sample->stack &&
                 reach_of(analysis, sample) == REACH_NOT_SEARCHED)
            like = elder;
        group_key key = key_of(like);
        sample->group = leaks_intern(analysis, &g->keys, &key, sizeof key);
        g->group_of_object[sample->object] = sample->group;
        if (analysis->failed || sample->group < analysis->groups.count)
            continue;
        leak_group group = {.trend = TREND_RECENT,
                            .reach = reach_of(analysis, like),
                            .holder = like->holder,
                            .kind = like->is_direct ? HOLDER_DIRECT_BUFFERS : like->kind,
                            .order = sample->group};
        analysis->failed |= !jfr_vec_push(&analysis->groups, group);
    }
}

/* Objects that died before a search have no holder. Leaving them out would make a cache look as if
 * it had grown. Of the holders of their stack, or else of their site, they go to the one whose
 * oldest object is the youngest, as it is the one that lets objects go. */
static uint32_t heir_among(grouping *g, const leak_sample *first, const leak_sample *end)
{
    g->turn++;
    double whole = 0;
    for (const leak_sample *sample = first; sample < end; sample++) {
        if (sample->group == JFR_ABSENT)
            continue;
        site_share *share = &g->shares[sample->group];
        if (share->turn != g->turn)
            *share = (site_share){g->turn, 0, INT64_MAX};
        share->first_allocated_ns = JFR_MIN(share->first_allocated_ns, sample->allocated_ns);
        share->amount += amount_of(g->analysis, sample);
        whole += sample->holder ? amount_of(g->analysis, sample) : 0;
    }
    uint32_t heir = JFR_ABSENT;
    for (const leak_sample *sample = first; sample < end; sample++) {
        if (sample->group == JFR_ABSENT || (whole > 0 && !sample->holder))
            continue;
        const site_share *share = &g->shares[sample->group];
        if (heir == JFR_ABSENT || g->shares[heir].amount * MIN_SHARE_DIVISOR < whole ||
            (share->amount * MIN_SHARE_DIVISOR >= whole &&
             share->first_allocated_ns > g->shares[heir].first_allocated_ns))
            heir = sample->group;
    }
    return heir;
}

static void group_earlier_sightings(grouping *g, leak_sample *first, leak_sample *end,
                                    uint32_t heir_of_site)
{
    uint32_t heir = heir_among(g, first, end);
    heir = heir == JFR_ABSENT ? heir_of_site : heir;
    for (leak_sample *sample = first; sample < end; sample++) {
        group_key key = key_of(sample);
        sample->group = g->group_of_object[sample->object];
        sample->has_died = sample->group == JFR_ABSENT;
        if (sample->has_died)
            sample->group = sample->holder ? jfr_interner_find(&g->keys, &key, sizeof key) : heir;
    }
}

static void group_site(grouping *g, leak_sample *first, leak_sample *last)
{
    uint32_t heir = heir_among(g, first, last);
    qsort(first, (size_t)(last - first), sizeof *first, by_stack);
    for (leak_sample *end = first; first < last; first = end) {
        while (end < last && end->stack == first->stack)
            end++;
        group_earlier_sightings(g, first, end, heir);
    }
}

void form_groups(leak_analysis *analysis)
{
    size_t count = analysis->samples.count;
    grouping g = {analysis, .group_of_object = malloc(count * sizeof *g.group_of_object)};
    analysis->failed |= !g.group_of_object;
    find_sites(analysis);
    jfr_vec_sort(&analysis->samples, by_site);
    if (g.group_of_object) {
        memset(g.group_of_object, 0xff, count * sizeof *g.group_of_object);
        group_the_living(&g);
    }
    g.shares = calloc(analysis->groups.count + 1, sizeof *g.shares);
    analysis->failed |= !g.shares;
    leak_sample *samples = analysis->samples.items;
    for (size_t first = 0, end = 0; first < count && !analysis->failed; first = end) {
        while (end < count && share_site(&samples[end], &samples[first]))
            end++;
        group_site(&g, &samples[first], &samples[end]);
    }
    free(g.group_of_object);
    free(g.shares);
    jfr_interner_free(&g.keys);
}
