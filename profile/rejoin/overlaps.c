#include "profile/rejoin/overlaps.h"

#include "base/workers.h"

#include <assert.h>
#include <math.h>

enum {
    MAX_LIBRARY_FRAMES = 3,
    WITNESSES_PER_TASK = 512,
    /* Of a deeper witness only so many places count, from the root. */
    MAX_PLACES = 4096,
    /* With equal weights the inferred parts come out too long, as a walk then repeats a nesting
     * more often than programs do. So between these distances from its witness's leaf, an
     * overlap's weight falls by a factor of e for each FADE_FRAMES. */
    FADE_START = 16,
    FADE_END = 64,
    FADE_FRAMES = 8,
    FILTER_BITS_EACH = 16,
    LONGEST_CONTEXT = 48,
};

static const uint16_t context_lengths[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, LONGEST_CONTEXT};
enum {
    LEVELS = JFR_COUNT_OF(context_lengths)
};

/* A polynomial hash, so that any run's follows from those of two prefixes. Frames count by their
 * locations: how a method was compiled does not change who calls it. */
static const uint64_t hash_base = 0x9e3779b97f4a7c15u;

static uint64_t hash_next(uint64_t hash, profile_frame frame, uint64_t seed)
{
    return hash * hash_base + jfr_hash_u64(frame_location(frame), seed);
}

static bool is_library_frame(const profile *model, profile_frame frame)
{
    const profile_location *location = profile_location_at(model, frame_location(frame));
    jfr_string name = profile_string_at(model, location->class_name);
    /* Under com.sun are whole programs, such as javac. */
    return class_is_of_jdk(name) && !jfr_string_starts_with(name, "com");
}

static uint32_t add_context(overlap_index *index, uint64_t hash, stack_context context,
                            const profile_frame *frames)
{
    context.is_library = context.length <= MAX_LIBRARY_FRAMES;
    for (uint32_t at = 0; at < context.length && context.is_library; at++)
        context.is_library = is_library_frame(index->model, frames[at]);
    uint32_t number = (uint32_t)index->contexts.count;
    index->failed |= !jfr_vec_push(&index->contexts, context) ||
                     !jfr_idmap_put(&index->context_by_hash, hash, number);
    return index->failed ? JFR_ABSENT : number;
}

uint32_t overlaps_add_context(overlap_index *index, const profile_frame *frames, uint32_t depth)
{
    uint64_t hashes[LEVELS], hash = 0;
    unsigned levels = 0;
    for (uint32_t hashed = 0; levels < LEVELS && context_lengths[levels] <= depth; levels++) {
        while (hashed < context_lengths[levels])
            hash = hash_next(hash, frames[hashed++], index->model->seed);
        hashes[levels] = hash;
    }
    uint32_t context = JFR_ABSENT;
    unsigned known = levels;
    while (known > 0 &&
           (context = jfr_idmap_get(&index->context_by_hash, hashes[known - 1])) == JFR_ABSENT)
        known--;
    for (unsigned level = known; level < levels; level++) {
        stack_context longer = {.parent = context, .length = context_lengths[level]};
        context = add_context(index, hashes[level], longer, frames);
    }
    return index->failed ? JFR_ABSENT : context;
}

typedef struct {
    const overlap_index *index;
    uint64_t powers[LEVELS]; /* hash_base to each context length. */
    size_t *first_places;    /* By witness. */
    uint32_t *contexts;      /* By place: the longest that begins there, or JFR_ABSENT. */
    uint64_t *filter;        /* A bit is set at the top bits of each context's hash. */
    unsigned filter_shift;
} place_search;

static uint32_t place_count(const witness *stack)
{
    return JFR_MIN(stack->depth, MAX_PLACES) - 1;
}

static uint64_t hash_of_level(const place_search *search, const uint64_t *hashes, unsigned level)
{
    return hashes[context_lengths[level]] - hashes[0] * search->powers[level];
}

static bool make_filter(place_search *search)
{
    const jfr_idmap *contexts = &search->index->context_by_hash;
    unsigned log_bits = 64 - (unsigned)__builtin_clzll(contexts->count * FILTER_BITS_EACH | 64);
    search->filter_shift = 64 - log_bits;
    search->filter = calloc((size_t)1 << (log_bits - 6), sizeof *search->filter);
    for (size_t at = 0; search->filter && contexts->slots && at <= contexts->mask; at++) {
        uint64_t bit = contexts->slots[at].key >> search->filter_shift;
        search->filter[bit / 64] |= (uint64_t)(contexts->slots[at].value != JFR_ABSENT) << bit % 64;
    }
    return search->filter != NULL;
}

static unsigned passes_filter(const place_search *search, const uint64_t *hashes, uint32_t left,
                              unsigned level)
{
    uint64_t bit = hash_of_level(search, hashes, level) >> search->filter_shift;
    return (unsigned)(search->filter[bit / 64] >> bit % 64) & (context_lengths[level] <= left);
}

/* Where a context matches, all the shorter ones do. So a search of the filter, which needs no
 * branch, bounds the number of levels that match, and is nearly always right. */
static unsigned most_levels(const place_search *search, const uint64_t *hashes, uint32_t left)
{
    static_assert(LEVELS == 11, "the steps below reach every level");
    unsigned count = 4 * (passes_filter(search, hashes, left, 3));
    count += 4 * (passes_filter(search, hashes, left, 7) & count >> 2);
    count += 2 * passes_filter(search, hashes, left, count + 1);
    return count + passes_filter(search, hashes, left, count);
}

static uint32_t longest_context(const place_search *search, const uint64_t *hashes, unsigned levels)
{
    uint32_t found = JFR_ABSENT;
    while (levels > 0 && found == JFR_ABSENT)
        found = jfr_idmap_probe(&search->index->context_by_hash,
                                hash_of_level(search, hashes, --levels))
                    ->value;
    return found;
}

static void search_witnesses(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const place_search *search = context;
    const overlap_index *index = search->index;
    uint64_t hashes[MAX_PLACES + LONGEST_CONTEXT] = {0};
    size_t end = JFR_MIN((task + 1) * WITNESSES_PER_TASK, index->witnesses.count);
    for (size_t number = task * WITNESSES_PER_TASK; number < end; number++) {
        const witness *stack = &index->witnesses.items[number];
        uint32_t depth = place_count(stack) + 1;
        for (uint32_t at = 0; at < depth; at++)
            hashes[at + 1] = hash_next(hashes[at], stack->frames[at], index->model->seed);
        uint32_t *contexts = search->contexts + search->first_places[number];
        for (uint32_t at = 1; at < depth; at++)
            contexts[at - 1] = most_levels(search, hashes + at, depth - at);
        for (uint32_t at = 1; at < depth; at++)
            contexts[at - 1] = longest_context(search, hashes + at, contexts[at - 1]);
    }
}

/* Gives each context its range, and leaves in `next` where its own overlaps begin. On entry that
 * holds their number. A parent always comes before its children. */
static void lay_out_contexts(overlap_index *index, uint32_t *next)
{
    stack_context *contexts = index->contexts.items;
    for (size_t at = index->contexts.count; at-- > 0;) {
        contexts[at].end += next[at];
        if (contexts[at].parent != JFR_ABSENT)
            contexts[contexts[at].parent].end += contexts[at].end;
    }
    for (size_t at = 0; at < index->contexts.count; at++) {
        uint32_t parent = contexts[at].parent;
        uint32_t *cursor = parent == JFR_ABSENT ? &index->overlap_count : &next[parent];
        next[at] = contexts[at].first = *cursor;
        *cursor = contexts[at].end += contexts[at].first;
    }
}

static bool sort_overlaps(overlap_index *index, const place_search *search, size_t places)
{
    uint32_t *next = calloc(index->contexts.count, sizeof *next);
    if (!next)
        return false;
    for (size_t place = 0; place < places; place++) {
        if (search->contexts[place] != JFR_ABSENT)
            next[search->contexts[place]]++;
    }
    lay_out_contexts(index, next);
    index->overlaps = jfr_alloc_large((index->overlap_count + (size_t)1) * sizeof(overlap));
    for (uint32_t number = 0; index->overlaps && number < index->witnesses.count; number++) {
        const uint32_t *contexts = search->contexts + search->first_places[number];
        for (uint32_t at = 0; at < place_count(&index->witnesses.items[number]); at++) {
            if (contexts[at] != JFR_ABSENT)
                index->overlaps[next[contexts[at]]++] = (overlap){number, at + 1};
        }
    }
    free(next);
    return index->overlaps != NULL;
}

void overlaps_find(overlap_index *index, unsigned jobs)
{
    size_t count = index->witnesses.count, places = 0;
    place_search search = {index, .first_places = calloc(count + 1, sizeof *search.first_places)};
    for (size_t number = 0; search.first_places && number < count; number++) {
        search.first_places[number] = places;
        places += place_count(&index->witnesses.items[number]);
    }
    for (unsigned level = 0; level < LEVELS; level++) {
        search.powers[level] = 1;
        for (unsigned at = 0; at < context_lengths[level]; at++)
            search.powers[level] *= hash_base;
    }
    search.contexts = jfr_alloc_large((places + 1) * sizeof *search.contexts);
    index->failed |=
        !search.first_places || !search.contexts || places >= JFR_ABSENT || !make_filter(&search);
    if (!index->failed) {
        jfr_parallel_for(jobs, (count + WITNESSES_PER_TASK - 1) / WITNESSES_PER_TASK,
                         search_witnesses, &search);
        index->failed = !sort_overlaps(index, &search, places);
    }
    free(search.first_places);
    free(search.contexts);
    free(search.filter);
}

void overlaps_free(overlap_index *index)
{
    jfr_vec_free(&index->witnesses);
    jfr_vec_free(&index->contexts);
    jfr_idmap_free(&index->context_by_hash);
    free(index->overlaps);
    jfr_arena_free(&index->witness_frames);
    jfr_buffer_free(&index->scratch);
}

static void sum_weights(overlap_groups *groups, const overlap_index *index)
{
    double fades[FADE_END + 1];
    for (int distance = 0; distance <= FADE_END; distance++)
        fades[distance] = exp(fmin(FADE_START - distance, 0) / FADE_FRAMES);
    double sum = groups->sums[0] = 0;
    for (size_t at = 0; at < index->overlap_count; at++) {
        const overlap *member = &index->overlaps[groups->members ? groups->members[at] : at];
        const witness *stack = &index->witnesses.items[member->witness];
        double fade = fades[JFR_MIN(stack->depth - member->callers, FADE_END)];
        groups->sums[at + 1] = sum += stack->weight * fade;
    }
}

bool overlap_groups_build(overlap_groups *groups, const overlap_index *index,
                          const uint32_t *group_of, uint32_t group_count)
{
    size_t count = index->overlap_count;
    *groups = (overlap_groups){.sums = jfr_alloc_large((count + 1) * sizeof *groups->sums)};
    if (group_of) {
        groups->members = jfr_alloc_large((count + 1) * sizeof *groups->members);
        groups->starts = calloc(group_count + (size_t)2, sizeof *groups->starts);
    }
    if (!groups->sums || (group_of && (!groups->members || !groups->starts)))
        return false;
    if (group_of) {
        for (size_t at = 0; at < count; at++)
            groups->starts[group_of[index->overlaps[at].witness] + 2]++;
        for (size_t group = 2; group <= group_count; group++)
            groups->starts[group] += groups->starts[group - 1];
        for (uint32_t at = 0; at < count; at++)
            groups->members[groups->starts[group_of[index->overlaps[at].witness] + 1]++] = at;
    }
    sum_weights(groups, index);
    return true;
}

void overlap_groups_free(overlap_groups *groups)
{
    free(groups->members);
    free(groups->starts);
    free(groups->sums);
}

static uint32_t first_member_from(const uint32_t *members, overlap_range range, uint32_t lowest)
{
    uint32_t first = range.first, count = range.end - range.first;
    for (; count > 1; count -= count / 2)
        first += members[first + count / 2 - 1] < lowest ? count / 2 : 0;
    return first + (count == 1 && members[first] < lowest);
}

overlap_range overlaps_in_group(const overlap_groups *groups, uint32_t group,
                                const stack_context *context)
{
    if (!groups->members || context->first == context->end)
        return (overlap_range){context->first, context->end};
    overlap_range range = {groups->starts[group], groups->starts[group + 1]};
    range.first = first_member_from(groups->members, range, context->first);
    range.end = JFR_MIN(range.end, range.first + (context->end - context->first));
    range.end = first_member_from(groups->members, range, context->end);
    return range;
}

uint32_t overlap_at(const overlap_groups *groups, overlap_range range, double fraction)
{
    const double *sums = groups->sums;
    double target = sums[range.first] + fraction * (sums[range.end] - sums[range.first]);
    for (uint32_t count = range.end - range.first; count > 1; count -= count / 2)
        range.first += (uint32_t)(sums[range.first + count / 2] <= target) * (count / 2);
    return groups->members ? groups->members[range.first] : range.first;
}
