#include "convert/formats/timed_event_groups.h"

#include "base/workers.h"

enum {
    SMALLEST_BLOCK = 32 << 10,
    LARGEST_BLOCK = 1 << 30,
    TIMED_EVENTS_PER_PART = 64, /* On average, at least: it keeps the table of ends small. */
};

typedef struct {
    timed_event_groups *groups;
    atomic_bool *is_used;
    const uint32_t *group_of;
    atomic_bool has_batches, failed;
} group_work;

static void mark_block(void *context, size_t block, unsigned worker)
{
    (void)worker;
    group_work *work = context;
    const profile_timed_event *timed_events = work->groups->timed_events;
    atomic_bool *is_used = work->is_used;
    size_t end = JFR_MIN((block + 1) * SMALLEST_BLOCK, work->groups->count);
    bool has_batches = false;
    for (size_t at = block * SMALLEST_BLOCK; at < end; at++) {
        if (!atomic_load_explicit(&is_used[timed_events[at].sample], memory_order_relaxed))
            atomic_store_explicit(&is_used[timed_events[at].sample], true, memory_order_relaxed);
        has_batches |= timed_events[at].count != 1;
    }
    if (has_batches)
        work->has_batches = true;
}

void timed_event_groups_mark_used(timed_event_groups *groups, atomic_bool *is_used, unsigned jobs)
{
    group_work work = {.groups = groups, .is_used = is_used};
    jfr_parallel_for(jobs, (groups->count + SMALLEST_BLOCK - 1) / SMALLEST_BLOCK, mark_block,
                     &work);
    groups->has_batches = work.has_batches;
}

/* Each swap puts one timed event in its place. The displaced one is not followed, so that cache
 * misses overlap. */
static void swap_into_parts(profile_timed_event *timed_events, const uint32_t *group_of,
                            size_t group_count, uint32_t *free_places, const uint32_t *ends)
{
    for (bool is_done = false; !is_done;) {
        is_done = true;
        for (size_t group = 0; group < group_count; group++) {
            for (uint32_t at = free_places[group], end = ends[group]; at < end; at++) {
                profile_timed_event timed_event = timed_events[at];
                uint32_t place = free_places[group_of[timed_event.sample]]++;
                timed_events[at] = timed_events[place];
                timed_events[place] = timed_event;
            }
            is_done &= free_places[group] == ends[group];
        }
    }
}

static void sort_block(void *context, size_t block, unsigned worker)
{
    (void)worker;
    group_work *work = context;
    const timed_event_groups *groups = work->groups;
    profile_timed_event *timed_events = groups->timed_events + block * groups->block_size;
    size_t count = JFR_MIN(groups->block_size, groups->count - block * groups->block_size);
    uint32_t *ends = groups->ends + block * groups->group_count;
    uint32_t *free_places = malloc(groups->group_count * sizeof *free_places);
    if (!free_places) {
        work->failed = true;
        return;
    }
    for (size_t at = 0; at < count; at++)
        ends[work->group_of[timed_events[at].sample]]++;
    for (size_t group = 0; group < groups->group_count; group++) {
        free_places[group] = group > 0 ? ends[group - 1] : 0;
        ends[group] += free_places[group];
    }
    swap_into_parts(timed_events, work->group_of, groups->group_count, free_places, ends);
    free(free_places);
}

bool timed_event_groups_sort(timed_event_groups *groups, const uint32_t *group_of,
                             size_t group_count, unsigned jobs)
{
    size_t wanted = JFR_MAX(group_count * TIMED_EVENTS_PER_PART, SMALLEST_BLOCK);
    groups->block_size = JFR_MIN(wanted, LARGEST_BLOCK);
    groups->block_count = (groups->count + groups->block_size - 1) / groups->block_size;
    groups->group_count = group_count;
    groups->ends = calloc(groups->block_count * group_count + 1, sizeof *groups->ends);
    if (!groups->ends)
        return false;
    group_work work = {.groups = groups, .group_of = group_of};
    jfr_parallel_for(jobs, groups->block_count, sort_block, &work);
    return !work.failed;
}

void timed_event_groups_free(timed_event_groups *groups)
{
    free(groups->ends);
}
