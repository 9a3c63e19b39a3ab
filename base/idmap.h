/* A hash map from any 64-bit key to a 32-bit value, usually an index. Zeroed means empty. */
#ifndef JFRKIT_BASE_IDMAP_H
#define JFRKIT_BASE_IDMAP_H

#include "base/hash.h"
#include "base/macros.h"

#include <stdbool.h>

/* No such key, or no such index. It cannot be stored as a value. */
#define JFR_ABSENT UINT32_MAX

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t key;
    uint32_t value;
} jfr_idmap_slot;

typedef struct {
    jfr_idmap_slot *slots;
    size_t mask, count;
    uint64_t seed;
} jfr_idmap;

/* The slot that holds the key, or the free one where it belongs. The map must have slots. */
static inline jfr_idmap_slot *jfr_idmap_probe(const jfr_idmap *map, uint64_t key)
{
    for (size_t at = jfr_hash_u64(key, map->seed);; at++) {
        jfr_idmap_slot *slot = &map->slots[at & map->mask];
        if (slot->key == key || slot->value == JFR_ABSENT)
            return slot;
    }
}

static inline uint32_t jfr_idmap_get(const jfr_idmap *map, uint64_t key)
{
    return map->slots ? jfr_idmap_probe(map, key)->value : JFR_ABSENT;
}

/* Makes room for `total` keys in all. These two give false when memory runs out. */
bool jfr_idmap_reserve(jfr_idmap *map, size_t total);

/* Adds the key, or replaces its value. */
static inline bool jfr_idmap_put(jfr_idmap *map, uint64_t key, uint32_t value)
{
    if (map->count >= map->mask / 2 && !jfr_idmap_reserve(map, map->count + 1))
        return false;
    jfr_idmap_slot *slot = jfr_idmap_probe(map, key);
    map->count += slot->value == JFR_ABSENT;
    *slot = (jfr_idmap_slot){key, value};
    return true;
}

/* For a map that numbers its keys from 0 as they come: the key's number. There must be room. */
static inline uint32_t jfr_idmap_number(jfr_idmap *map, uint64_t key)
{
    jfr_idmap_slot *slot = jfr_idmap_probe(map, key);
    if (slot->value == JFR_ABSENT)
        *slot = (jfr_idmap_slot){key, (uint32_t)map->count++};
    return slot->value;
}

/* A hint that the key is soon to be looked up. The map must have slots. */
JFR_ALWAYS_INLINE void jfr_idmap_prefetch(const jfr_idmap *map, uint64_t key)
{
    __builtin_prefetch(&map->slots[jfr_hash_u64(key, map->seed) & map->mask]);
}

/* Returns the value that the key had, or JFR_ABSENT. */
uint32_t jfr_idmap_remove(jfr_idmap *map, uint64_t key);

void jfr_idmap_clear(jfr_idmap *map); /* Keeps the memory. */
void jfr_idmap_free(jfr_idmap *map);

#endif
