/* A hash table of indexes into an array that the caller keeps, and compares keys in. Zeroed means
 * that it has no room.
 *
 * A slot takes four bytes: an index plus 1, and in the bits that no index needs a part of its hash.
 * So a lookup seldom touches an item other than the one that it wants. */
#ifndef JFRKIT_BASE_INDEX_TABLE_H
#define JFRKIT_BASE_INDEX_TABLE_H

#include "base/idmap.h"

typedef struct {
    uint32_t *slots;
    uint32_t mask;
} jfr_index_table;

typedef struct {
    uint32_t hash, at;
} jfr_index_probe;

static inline bool jfr_index_table_fits(const jfr_index_table *table, size_t count)
{
    return table->slots && count <= table->mask / 2;
}

/* Empties it, and makes room for `count` indexes. False when memory runs out; it is then unchanged.
 */
bool jfr_index_table_reset(jfr_index_table *table, size_t count);
void jfr_index_table_free(jfr_index_table *table);

static inline jfr_index_probe jfr_index_probe_of(uint32_t hash)
{
    return (jfr_index_probe){hash, hash};
}

/* The next index that may have the probe's hash, or JFR_ABSENT. */
JFR_ALWAYS_INLINE uint32_t jfr_index_table_next(const jfr_index_table *table,
                                                jfr_index_probe *probe)
{
    for (uint32_t slot; (slot = table->slots[probe->at & table->mask]) != 0;) {
        probe->at++;
        if ((slot ^ probe->hash) <= table->mask)
            return (slot & table->mask) - 1;
    }
    return JFR_ABSENT;
}

/* Adds an index with the probe's hash. The table must fit it. */
JFR_ALWAYS_INLINE void jfr_index_table_add(jfr_index_table *table, jfr_index_probe probe,
                                           uint32_t index)
{
    while (table->slots[probe.at & table->mask] != 0)
        probe.at++;
    table->slots[probe.at & table->mask] = (probe.hash & ~table->mask) | (index + 1);
}

JFR_ALWAYS_INLINE void jfr_index_table_prefetch(const jfr_index_table *table, uint32_t hash)
{
    __builtin_prefetch(&table->slots[hash & table->mask]);
}

/* For a prefetch of the item, without a branch: the index in the hash's first slot, or 0. */
JFR_ALWAYS_INLINE uint32_t jfr_index_table_guess(const jfr_index_table *table, uint32_t hash)
{
    uint32_t index = (table->slots[hash & table->mask] ^ (hash & ~table->mask)) - 1;
    return index < table->mask ? index : 0;
}

#endif
