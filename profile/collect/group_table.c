#include "profile/collect/group_table.h"

enum {
    FIRST_SLOT_COUNT = 4096,
    SLOTS_PER_GROUP = 4, /* So sparse that a probe's branch is nearly always foreseen. */
};

JFR_ALWAYS_INLINE uint64_t hash_of(const group_key *key, uint64_t seed)
{
    uint64_t kind = jfr_hash_u64((uint64_t)key->extra << 32 | key->event, seed);
    uint64_t first = jfr_hash_u64(key->detail + kind, seed),
             second = jfr_hash_u64(key->thread, kind);
    return jfr_hash_u64(key->stack + first, jfr_hash_u64((uint64_t)key->bucket_ns, second));
}

JFR_ALWAYS_INLINE bool same_key(const group_key *a, const group_key *b)
{
    return ((a->stack ^ b->stack) | (a->detail ^ b->detail) | (a->thread ^ b->thread) |
            (a->event ^ b->event) | (a->extra ^ b->extra) |
            (uint64_t)(a->bucket_ns ^ b->bucket_ns)) == 0;
}

static void place(group_table *sums, size_t index)
{
    size_t at = hash_of(&sums->groups.items[index].key, sums->seed);
    while (sums->slots[at & sums->slot_mask] != 0)
        at++;
    sums->slots[at & sums->slot_mask] = (uint32_t)index + 1;
}

static bool resize(group_table *sums, size_t slot_count)
{
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots || !jfr_vec_reserve(&sums->groups, slot_count / SLOTS_PER_GROUP)) {
        free(slots);
        return false;
    }
    free(sums->slots);
    sums->slots = slots;
    sums->slot_mask = slot_count - 1;
    for (size_t index = 0; index < sums->groups.count; index++)
        place(sums, index);
    return true;
}

bool group_table_init(group_table *sums)
{
    sums->seed = jfr_hash_seed();
    return resize(sums, FIRST_SLOT_COUNT);
}

void group_table_free(group_table *sums)
{
    jfr_vec_free(&sums->groups);
    free(sums->slots);
}

static __attribute__((noinline)) event_group *add_new(group_table *sums, group_key key)
{
    size_t slot_count = sums->slot_mask + 1;
    if (sums->groups.count == slot_count / SLOTS_PER_GROUP && !resize(sums, 4 * slot_count)) {
        sums->failed = true;
        return sums->groups.items;
    }
    sums->groups.items[sums->groups.count] = (event_group){.key = key};
    place(sums, sums->groups.count);
    return &sums->groups.items[sums->groups.count++];
}

event_group *group_add(group_table *sums, group_key key, int64_t count, int64_t total)
{
    event_group *found;
    for (size_t at = hash_of(&key, sums->seed);; at++) {
        uint32_t slot = sums->slots[at & sums->slot_mask];
        found = JFR_LIKELY(slot) ? &sums->groups.items[slot - 1] : add_new(sums, key);
        if (JFR_LIKELY(!slot || same_key(&found->key, &key)))
            break;
    }
    found->count = add_clamped(found->count, count);
    found->total = add_clamped(found->total, total);
    return found;
}
