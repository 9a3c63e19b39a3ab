/* Brings the moments of each sample together, in place: there may be too many for a copy. They are
 * sorted only within blocks, which fit a cache and share nothing, so a group has a part in each. */
#ifndef JFRKIT_CONVERT_FORMATS_TIMED_EVENT_GROUPS_H
#define JFRKIT_CONVERT_FORMATS_TIMED_EVENT_GROUPS_H

#include "profile/profile.h"

#include <stdatomic.h>

/* Set the first two, and leave the rest zero. */
typedef struct {
    profile_moment *moments;
    size_t count;
    bool has_batches; /* Some moment counts for more than one. */
    size_t block_size, block_count, group_count;
    uint32_t *ends; /* By block, then by group: where its part ends within the block. */
} moment_groups;

/* Sets is_used at each moment's sample, and has_batches. */
void moment_groups_survey(moment_groups *groups, atomic_bool *is_used, unsigned jobs);

/* group_of gives each sample's group, below group_count. False when memory runs out. */
bool moment_groups_sort(moment_groups *groups, const uint32_t *group_of, size_t group_count,
                        unsigned jobs);
void moment_groups_free(moment_groups *groups);

static inline const profile_moment *moment_groups_part(const moment_groups *groups, size_t group,
                                                       size_t block, size_t *count)
{
    const uint32_t *end = &groups->ends[block * groups->group_count + group];
    size_t first = group > 0 ? end[-1] : 0;
    *count = *end - first;
    return groups->moments + block * groups->block_size + first;
}

#endif
