#include "agent/nativemem/blocks.h"

static bool replace(block_set *set, size_t bucket, uintptr_t old, uintptr_t replacement)
{
    for (size_t at = 0; at < BLOCK_BUCKET_SIZE; at++) {
        _Atomic uintptr_t *slot = &set->buckets[bucket][at];
        uintptr_t expected = old;
        if (*slot == old && atomic_compare_exchange_strong(slot, &expected, replacement))
            return true;
    }
    return false;
}

bool blocks_add(block_set *set, uintptr_t address)
{
    size_t bucket = block_bucket(address);
    if (!replace(set, bucket, 0, address))
        return false;
    set->counts[bucket]++;
    return true;
}

bool blocks_remove(block_set *set, uintptr_t address)
{
    size_t bucket = block_bucket(address);
    if (!address || !blocks_may_hold(set, address) || !replace(set, bucket, address, 0))
        return false;
    set->counts[bucket]--;
    return true;
}

void blocks_clear(block_set *set)
{
    for (size_t bucket = 0; bucket < BLOCK_FILTER_SIZE; bucket++) {
        if (!set->counts[bucket])
            continue;
        for (size_t at = 0; at < BLOCK_BUCKET_SIZE; at++)
            set->buckets[bucket][at] = 0;
        set->counts[bucket] = 0;
    }
}
