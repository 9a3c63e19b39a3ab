#include "profile/collect/group_table.h"

enum {
    FIRST_SLOT_COUNT = 4096,
    SLOTS_PER_GROUP = 4, /* So sparse that a probe's branch is nearly always foreseen. */
};

static void place(group_table *sums, size_t index)
{
    size_t at = group_key_hash(&sums->groups.items[index].key, sums->seed);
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

event_group *group_add_new(group_table *sums, group_key key)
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
