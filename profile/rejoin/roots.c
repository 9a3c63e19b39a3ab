#include "profile/rejoin/roots.h"

#include "base/workers.h"

enum {
    /* A walk that is this long, or meets a context this often, is going round a recursion. */
    MAX_STEPS = 64,
    MAX_VISITS = 3,
    /* A longer context than this counts only if that many samples have it. */
    SHORT_CONTEXT = 8,
    MIN_SUPPORT = 4,
    MAX_DISTANCE = 64,
    TRIES_FOR_THREAD = 16,
};

typedef struct {
    uint32_t context; /* JFR_ABSENT if there is no overlap. */
    overlap_range range;
} match;

/* What a context was last asked for. A sample's parts, and a thread's samples, ask the same. */
typedef struct {
    bool is_set, thread_only, is_by_thread;
    uint32_t thread;
    match best;
} kept_match;

typedef struct {
    kept_match kept;
    uint32_t draws;
    uint32_t walk, visits; /* The latest walk that came by, and how often. */
} context_use;

struct root_finder {
    overlap_index *index;
    context_use *uses;
    uint32_t walk;
    overlap_groups all, by_thread, by_distance; /* The last two are built when first needed. */
    bool has_threads;
    /* Thread and location of the whole witnesses' roots; with location 0, the threads with any. */
    jfr_idmap thread_roots, roots;
    /* The fewest truncated witnesses between a witness and a root, itself included; MAX_DISTANCE
     * if there is no way. */
    uint32_t *distances;
};

static uint64_t root_key(uint32_t thread, profile_frame root)
{
    return (uint64_t)thread << 32 | frame_location(root);
}

/* [no stack] and the like say nothing of a thread's root. */
static bool is_placeholder(const profile *model, profile_frame frame)
{
    const profile_location *location = profile_location_at(model, frame_location(frame));
    return jfr_string_starts_with(profile_string_at(model, location->method_name), "[");
}

static bool group_by_thread(root_finder *finder)
{
    const overlap_index *index = finder->index;
    uint32_t *threads = calloc(index->witnesses.count + 1, sizeof *threads);
    for (size_t at = 0; threads && at < index->witnesses.count; at++)
        threads[at] = index->witnesses.items[at].thread;
    bool ok = threads && overlap_groups_build(&finder->by_thread, index, threads,
                                              jfr_interner_count(&index->model->threads));
    free(threads);
    return ok;
}

typedef struct {
    root_finder *finder;
    bool is_built[2];
} grouping;

static void build_groups(void *context, size_t task, unsigned worker)
{
    (void)worker;
    grouping *work = context;
    root_finder *finder = work->finder;
    work->is_built[task] = task == 0 ? !finder->has_threads || group_by_thread(finder)
                                     : overlap_groups_build(&finder->all, finder->index, NULL, 1);
}

root_finder *root_finder_new(overlap_index *index, unsigned jobs)
{
    root_finder *finder = calloc(1, sizeof *finder);
    if (!finder)
        return NULL;
    finder->index = index;
    finder->uses = calloc(index->contexts.count, sizeof *finder->uses);
    bool ok = finder->uses != NULL;
    JFR_VEC_FOR_EACH (stack, &index->witnesses) {
        finder->has_threads |= stack->thread != 0;
        if (stack->context != JFR_ABSENT || is_placeholder(index->model, stack->frames[0]))
            continue;
        ok = ok && jfr_idmap_put(&finder->roots, frame_location(stack->frames[0]), 0) &&
             jfr_idmap_put(&finder->thread_roots, root_key(stack->thread, stack->frames[0]), 0) &&
             jfr_idmap_put(&finder->thread_roots, root_key(stack->thread, NO_FRAME), 0);
    }
    grouping work = {.finder = finder};
    jfr_parallel_for(finder->has_threads ? jobs : 1, JFR_COUNT_OF(work.is_built), build_groups,
                     &work);
    if (ok && work.is_built[0] && work.is_built[1])
        return finder;
    root_finder_free(finder);
    return NULL;
}

void root_finder_free(root_finder *finder)
{
    if (!finder)
        return;
    overlap_groups_free(&finder->all);
    overlap_groups_free(&finder->by_thread);
    overlap_groups_free(&finder->by_distance);
    jfr_idmap_free(&finder->thread_roots);
    jfr_idmap_free(&finder->roots);
    free(finder->uses);
    free(finder->distances);
    free(finder);
}

/* Multiples of an irrational number spread evenly over [0, 1) however few are taken, so the shares
 * come out far closer than random ones would. Each step of a walk takes another number, so that its
 * choice does not follow from the step before. */
static double next_fraction(root_finder *finder, uint32_t context, unsigned step)
{
    /* The fractional parts of the golden ratio, sqrt(2) and sqrt(3), times 2^32. */
    static const uint32_t strides[] = {0x9e3779b9, 0x6a09e667, 0xbb67ae85};
    const stack_context *about = &finder->index->contexts.items[context];
    uint32_t *draws = &finder->uses[context].draws;
    if (*draws == 0)
        *draws = (uint32_t)jfr_hash_u64(about->first + 1, about->length);
    *draws += strides[step % JFR_COUNT_OF(strides)];
    return *draws * 0x1p-32;
}

/* A long overlap with very few samples would send every stack that has it down their one path. */
static bool has_support(const root_finder *finder, const overlap_groups *groups,
                        overlap_range range)
{
    const overlap_index *index = finder->index;
    double weight = 0;
    for (uint32_t at = range.first; at < range.end && weight < MIN_SUPPORT; at++) {
        const overlap *member = &index->overlaps[groups->members ? groups->members[at] : at];
        weight += index->witnesses.items[member->witness].weight;
    }
    return weight >= MIN_SUPPORT;
}

/* The longest of a context and its ancestors that has overlaps in the group. */
static match longest_match(const root_finder *finder, const overlap_groups *groups, uint32_t group,
                           uint32_t context, uint32_t min_length)
{
    const stack_context *contexts = finder->index->contexts.items;
    bool is_own_thread = groups == &finder->by_thread;
    for (; context != JFR_ABSENT; context = contexts[context].parent) {
        if (contexts[context].length < min_length ||
            (contexts[context].is_library && !is_own_thread))
            break;
        overlap_range range = overlaps_in_group(groups, group, &contexts[context]);
        if (range.first < range.end &&
            (contexts[context].length <= SHORT_CONTEXT || has_support(finder, groups, range)))
            return (match){context, range};
    }
    return (match){.context = JFR_ABSENT};
}

/* The thread's own stacks come first, unless others overlap more than twice as far. */
static kept_match choose_match(const root_finder *finder, uint32_t context, uint32_t thread,
                               bool thread_only)
{
    match best = longest_match(finder, &finder->all, 0, context, 0);
    if (thread != 0 && finder->has_threads) {
        bool has_rival = best.context != JFR_ABSENT && !thread_only;
        uint32_t length = has_rival ? finder->index->contexts.items[best.context].length : 0;
        match own = longest_match(finder, &finder->by_thread, thread,
                                  has_rival ? best.context : context, length / 2);
        if (own.context != JFR_ABSENT)
            return (kept_match){true, thread_only, true, thread, own};
    }
    return (kept_match){true, thread_only, false, thread, best};
}

static uint32_t draw_overlap(root_finder *finder, uint32_t context, uint32_t thread,
                             bool thread_only, unsigned step)
{
    kept_match *kept = &finder->uses[context].kept;
    if (!kept->is_set || kept->thread != thread || kept->thread_only != thread_only)
        *kept = choose_match(finder, context, thread, thread_only);
    if (kept->best.context == JFR_ABSENT)
        return JFR_ABSENT;
    return overlap_at(kept->is_by_thread ? &finder->by_thread : &finder->all, kept->best.range,
                      next_fraction(finder, kept->best.context, step));
}

/* The shortest of a context and its ancestors that counts for any thread, or JFR_ABSENT. */
static uint32_t shortest_context(const overlap_index *index, uint32_t context)
{
    uint32_t shortest = JFR_ABSENT;
    for (; context != JFR_ABSENT && !index->contexts.items[context].is_library;
         context = index->contexts.items[context].parent)
        shortest = context;
    return shortest;
}

/* Gives the witnesses that overlap one at `distance` the next distance. `near` is scratch, for the
 * number of such overlaps before each. False if there are none. */
static bool extend_distances(root_finder *finder, uint32_t distance, uint32_t *near)
{
    const overlap_index *index = finder->index;
    for (uint32_t at = 0; at < index->overlap_count; at++)
        near[at + 1] = near[at] + (finder->distances[index->overlaps[at].witness] == distance);
    bool found = false;
    for (size_t at = 0; at < index->witnesses.count; at++) {
        uint32_t context = finder->distances[at] == MAX_DISTANCE
                               ? shortest_context(index, index->witnesses.items[at].context)
                               : JFR_ABSENT;
        if (context != JFR_ABSENT &&
            near[index->contexts.items[context].end] > near[index->contexts.items[context].first]) {
            finder->distances[at] = distance + 1;
            found = true;
        }
    }
    return found;
}

static bool measure_distances(root_finder *finder)
{
    const overlap_index *index = finder->index;
    uint32_t *near = calloc(index->overlap_count + (size_t)1, sizeof *near);
    finder->distances = calloc(index->witnesses.count + 1, sizeof *finder->distances);
    bool ok = near && finder->distances;
    for (size_t at = 0; ok && at < index->witnesses.count; at++)
        finder->distances[at] = index->witnesses.items[at].context == JFR_ABSENT ? 0 : MAX_DISTANCE;
    for (uint32_t distance = 0; ok && distance + 1 < MAX_DISTANCE; distance++) {
        if (!extend_distances(finder, distance, near))
            break;
    }
    free(near);
    return ok &&
           overlap_groups_build(&finder->by_distance, index, finder->distances, MAX_DISTANCE + 1);
}

/* The way out of a recursion: an overlap with a witness that is nearer to a root. */
static uint32_t draw_nearer_overlap(root_finder *finder, const witness *from, uint32_t thread,
                                    unsigned step)
{
    overlap_index *index = finder->index;
    if (!finder->distances && !index->failed)
        index->failed = !measure_distances(finder);
    uint32_t distance =
        index->failed ? MAX_DISTANCE : finder->distances[from - index->witnesses.items];
    if (distance == MAX_DISTANCE)
        return JFR_ABSENT;
    match best = longest_match(finder, &finder->by_distance, distance - 1, from->context, 0);
    uint32_t drawn = JFR_ABSENT;
    for (unsigned tries = 0; best.context != JFR_ABSENT && tries < TRIES_FOR_THREAD; tries++) {
        drawn =
            overlap_at(&finder->by_distance, best.range, next_fraction(finder, best.context, step));
        if (index->witnesses.items[index->overlaps[drawn].witness].thread == thread)
            break;
    }
    return drawn;
}

static bool is_going_round(root_finder *finder, uint32_t context)
{
    context_use *use = &finder->uses[context];
    use->visits = use->walk == finder->walk ? use->visits + 1 : 1;
    use->walk = finder->walk;
    return use->visits > MAX_VISITS;
}

static uint32_t walk_to_root(root_finder *finder, const witness *stack, bool thread_only,
                             profile_frame *end)
{
    const overlap_index *index = finder->index;
    finder->walk++;
    uint32_t count = 0;
    const witness *from = stack;
    for (unsigned step = 0; from->context != JFR_ABSENT; step++) {
        uint32_t drawn =
            (is_going_round(finder, from->context) && step > 0) || step > MAX_STEPS
                ? draw_nearer_overlap(finder, from, stack->thread, step)
                : draw_overlap(finder, from->context, stack->thread, thread_only, step);
        /* A stack that just fills the recorder's limit may be marked as truncated. */
        if (drawn == JFR_ABSENT)
            return index->contexts.items[from->context].first ==
                               index->contexts.items[from->context].end &&
                           jfr_idmap_get(&finder->roots, frame_location(from->frames[0])) == 0
                       ? count
                       : JFR_ABSENT;
        overlap found = index->overlaps[drawn];
        count += found.callers;
        if (count > MAX_INFERRED_FRAMES)
            return JFR_ABSENT;
        from = &index->witnesses.items[found.witness];
        memcpy(end - count, from->frames, found.callers * sizeof *end);
    }
    return count;
}

/* Whether the thread has had this root, or has no whole stack to judge by. */
static bool fits_thread(const root_finder *finder, uint32_t thread, profile_frame root)
{
    return jfr_idmap_get(&finder->thread_roots, root_key(thread, root)) != JFR_ABSENT ||
           jfr_idmap_get(&finder->thread_roots, root_key(thread, NO_FRAME)) == JFR_ABSENT;
}

uint32_t draw_root(root_finder *finder, const witness *stack, profile_frame *end)
{
    for (unsigned attempt = 0; attempt < 2; attempt++) {
        uint32_t count = walk_to_root(finder, stack, attempt > 0, end);
        if (count == JFR_ABSENT ||
            fits_thread(finder, stack->thread, count ? *(end - count) : stack->frames[0]))
            return count;
    }
    return JFR_ABSENT;
}
