/* The addresses of sampled blocks that have not been freed. Every free asks, so it takes no lock,
 * and nearly always answers from a small filter. */
#ifndef JFRKIT_AGENT_NATIVEMEM_BLOCKS_H
#define JFRKIT_AGENT_NATIVEMEM_BLOCKS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BLOCK_FILTER_SIZE = 1 << 16,
    BLOCK_BUCKET_SIZE = 16,
};

/* Zeroed means empty. Pages that are never written take no memory. */
typedef struct {
    _Atomic uint8_t counts[BLOCK_FILTER_SIZE];
    _Atomic uintptr_t buckets[BLOCK_FILTER_SIZE][BLOCK_BUCKET_SIZE];
} block_set;

static inline size_t block_bucket(uintptr_t address)
{
    return (size_t)((address * 0x9e3779b97f4a7c15u) >> 48);
}

static inline bool blocks_may_hold(block_set *set, uintptr_t address)
{
    return atomic_load_explicit(&set->counts[block_bucket(address)], memory_order_relaxed);
}

/* False if its bucket is full, which begins to happen at about 400,000 blocks. */
bool blocks_add(block_set *set, uintptr_t address);

/* False if it was not there. */
bool blocks_remove(block_set *set, uintptr_t address);

void blocks_clear(block_set *set);

#endif
