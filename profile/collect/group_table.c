#include "profile/collect/group_table.h"

enum {
    FIRST_SLOT_COUNT = 4096,
    FORGETTING_SLOT_COUNT = 16384,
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
    sums->full_count = slot_count / SLOTS_PER_GROUP;
    for (size_t index = 0; index < sums->groups.count; index++)
        place(sums, index);
    return true;
}

bool group_table_init(group_table *sums)
{
    sums->seed = jfr_hash_seed();
    return resize(sums, FIRST_SLOT_COUNT);
}

void group_table_seal(group_table *sums)
{
    free(sums->slots);
    sums->slots = NULL;
}

void group_table_free(group_table *sums)
{
    jfr_vec_free(&sums->groups);
    free(sums->slots);
}

static bool forget(group_table *sums, size_t slot_count)
{
    size_t full_count = sums->groups.count + slot_count / SLOTS_PER_GROUP;
    if (!jfr_vec_reserve(&sums->groups, full_count))
        return false;
    memset(sums->slots, 0, slot_count * sizeof *sums->slots);
    sums->full_count = full_count;
    return true;
}

bool group_table_make_room(group_table *sums)
{
    size_t slot_count = sums->slot_mask + 1;
    bool has_room = sums->forgets && slot_count >= FORGETTING_SLOT_COUNT
                        ? forget(sums, slot_count)
                        : resize(sums, 4 * slot_count);
    sums->failed |= !has_room;
    return has_room;
}
