#include "base/idmap.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

bool jfr_idmap_reserve(jfr_idmap *map, size_t total)
{
    if (map->slots && total <= map->mask / 2)
        return true;
    if (total >= JFR_ABSENT)
        return false;
    size_t slot_count = 16;
    while (total > (slot_count - 1) / 2)
        slot_count *= 2;
    jfr_idmap grown = {.slots = jfr_alloc_large(slot_count * sizeof *grown.slots),
                       .mask = slot_count - 1,
                       .seed = jfr_hash_seed()};
    if (!grown.slots)
        return false;
    jfr_idmap_clear(&grown);
    for (size_t at = 0; map->slots && at <= map->mask; at++) {
        if (map->slots[at].value != JFR_ABSENT)
            *jfr_idmap_probe(&grown, map->slots[at].key) = map->slots[at];
    }
    grown.count = map->count;
    free(map->slots);
    *map = grown;
    return true;
}

uint32_t jfr_idmap_remove(jfr_idmap *map, uint64_t key)
{
    uint32_t value = jfr_idmap_get(map, key);
    if (value == JFR_ABSENT)
        return value;
    /* Later keys of the run move up into the hole, so that no probe stops short of them. */
    size_t hole = (size_t)(jfr_idmap_probe(map, key) - map->slots);
    for (size_t at = (hole + 1) & map->mask; map->slots[at].value != JFR_ABSENT;
         at = (at + 1) & map->mask) {
        size_t home = jfr_hash_u64(map->slots[at].key, map->seed);
        if (((at - home) & map->mask) >= ((at - hole) & map->mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = JFR_ABSENT;
    map->count--;
    return value;
}

void jfr_idmap_clear(jfr_idmap *map)
{
    if (map->slots)
        memset(map->slots, 0xff, (map->mask + 1) * sizeof *map->slots);
    map->count = 0;
}

void jfr_idmap_free(jfr_idmap *map)
{
    free(map->slots);
    *map = (jfr_idmap){0};
}
