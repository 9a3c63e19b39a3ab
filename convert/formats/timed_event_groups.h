/* Brings the timed events of each sample together, in place: there may be too many for a copy. They
 * are sorted only within blocks, which fit a cache and share nothing, so a group has a part in
 * each. */
#ifndef JFRKIT_CONVERT_FORMATS_TIMED_EVENT_GROUPS_H
#define JFRKIT_CONVERT_FORMATS_TIMED_EVENT_GROUPS_H

#include "profile/profile.h"

#include <stdatomic.h>

typedef struct {
    profile_timed_event *timed_events;
    size_t count;
    bool has_batches; /* Some timed event counts for more than one. */
    size_t block_size, block_count, group_count;
    uint32_t *ends; /* By block, then by group: where its part ends within the block. */
} timed_event_groups;

static inline timed_event_groups timed_event_groups_over(profile_timed_event *timed_events,
                                                         size_t count)
{
    return (timed_event_groups){.timed_events = timed_events, .count = count};
}

/* Sets is_used at each timed event's sample, and has_batches. */
void timed_event_groups_mark_used(timed_event_groups *groups, atomic_bool *is_used, unsigned jobs);

/* group_of gives each sample's group, below group_count. False when memory runs out. */
bool timed_event_groups_sort(timed_event_groups *groups, const uint32_t *group_of,
                             size_t group_count, unsigned jobs);
void timed_event_groups_free(timed_event_groups *groups);

static inline const profile_timed_event *
timed_event_groups_part(const timed_event_groups *groups, size_t group, size_t block, size_t *count)
{
    const uint32_t *end = &groups->ends[block * groups->group_count + group];
    size_t first = group > 0 ? end[-1] : 0;
    *count = *end - first;
    return groups->timed_events + block * groups->block_size + first;
}

/* For a pass over a group that has come to `block`. Its parts lie far apart, and most are too short
 * for the processor to see them coming. */
JFR_ALWAYS_INLINE void timed_event_groups_prefetch(const timed_event_groups *groups, size_t group,
                                                   size_t block)
{
    enum {
        BLOCKS_AHEAD = 2,
        MAX_EVENTS = 64,
        EVENTS_PER_LINE = 2,
    };
    if (block + BLOCKS_AHEAD >= groups->block_count)
        return;
    size_t count;
    const profile_timed_event *part =
        timed_event_groups_part(groups, group, block + BLOCKS_AHEAD, &count);
    for (size_t at = 0; at < JFR_MIN(count, MAX_EVENTS); at += EVENTS_PER_LINE)
        __builtin_prefetch(part + at);
}

#endif
