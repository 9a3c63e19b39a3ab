/* Counts and totals by the ids that events hold. */
#ifndef JFRKIT_PROFILE_COLLECT_GROUP_TABLE_H
#define JFRKIT_PROFILE_COLLECT_GROUP_TABLE_H

#include "profile/collect/plan.h"

/* In a group's `extra`: the earliest allocation sample of its thread in this chunk. */
#define FIRST_OF_THREAD (UINT32_C(1) << 31)

typedef struct {
    uint64_t stack, detail, thread;
    uint32_t event;    /* An index into the plan. */
    uint32_t extra;    /* What context_add_labels() gave, and FIRST_OF_THREAD. */
    int64_t bucket_ns; /* For old objects, the time of their snapshot. */
} group_key;

typedef struct {
    group_key key;
    int64_t count, total;
} event_group;

typedef struct {
    JFR_VEC(event_group) groups; /* In the order in which they were first added to. */
    uint32_t *slots;             /* A group's index plus 1, or 0. */
    size_t slot_mask;
    size_t full_count; /* The number of groups at which there is no more room. */
    uint64_t seed;
    /* For keys with short times, which soon stop coming. The table forgets them instead of
     * outgrowing the processor's cache, so a key may get a second group. */
    bool forgets;
    bool failed;
} group_table;

/* For zeroed sums, before anything is added. False when memory runs out. */
bool group_table_init(group_table *sums);
/* Nothing is added after this, and only the groups stay. */
void group_table_seal(group_table *sums);
void group_table_free(group_table *sums);

JFR_ALWAYS_INLINE uint64_t group_key_hash(const group_key *key, uint64_t seed)
{
    uint64_t kind = jfr_hash_u64((uint64_t)key->extra << 32 | key->event, seed);
    uint64_t first = jfr_hash_u64(key->detail + kind, seed),
             second = jfr_hash_u64(key->thread, kind);
    return jfr_hash_u64(key->stack + first, jfr_hash_u64((uint64_t)key->bucket_ns, second));
}

JFR_ALWAYS_INLINE bool group_keys_equal(const group_key *a, const group_key *b)
{
    return ((a->stack ^ b->stack) | (a->detail ^ b->detail) | (a->thread ^ b->thread) |
            (a->event ^ b->event) | (a->extra ^ b->extra) |
            (uint64_t)(a->bucket_ns ^ b->bucket_ns)) == 0;
}

/* For a full table. False, and the sums have failed, when memory runs out. */
bool group_table_make_room(group_table *sums);

/* Without memory it adds to some other group. */
JFR_ALWAYS_INLINE event_group *group_add(group_table *sums, group_key key, int64_t count,
                                         int64_t total)
{
    if (JFR_UNLIKELY(sums->groups.count == sums->full_count) && !group_table_make_room(sums))
        return sums->groups.items;
    size_t at = group_key_hash(&key, sums->seed);
    for (uint32_t slot; (slot = sums->slots[at & sums->slot_mask]) != 0; at++) {
        event_group *found = &sums->groups.items[slot - 1];
        if (JFR_LIKELY(group_keys_equal(&found->key, &key))) {
            found->count = add_clamped(found->count, count);
            found->total = add_clamped(found->total, total);
            return found;
        }
    }
    event_group *added = &sums->groups.items[sums->groups.count++];
    sums->slots[at & sums->slot_mask] = (uint32_t)sums->groups.count;
    *added = (event_group){key, count, total};
    return added;
}

/* JFR_ABSENT adds nothing. */
JFR_ALWAYS_INLINE void group_add_at(group_table *sums, uint32_t index, int64_t count, int64_t total)
{
    if (index == JFR_ABSENT)
        return;
    event_group *group = &sums->groups.items[index];
    group->count = add_clamped(group->count, count);
    group->total = add_clamped(group->total, total);
}

static inline bool is_summed(uint64_t summed_tags, const jfr_row *row)
{
    return row->tag < MAX_SUMMED_EVENTS && (summed_tags >> row->tag & 1);
}

static inline group_key group_key_of(const jfr_row *row, bool with_thread)
{
    return (group_key){.stack = (uint64_t)row->columns[COLUMN_STACK],
                       .detail = (uint64_t)row->columns[COLUMN_DETAIL],
                       .thread = with_thread ? (uint64_t)row->columns[COLUMN_THREAD] : 0,
                       .event = row->tag};
}

#endif
