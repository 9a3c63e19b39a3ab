#include "base/interner.h"

#include "base/text.h"

static jfr_interner_slot *probe(const jfr_interner *interner, jfr_string key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        jfr_interner_slot *slot = &interner->slots[at & interner->mask];
        if (slot->index == JFR_ABSENT ||
            (slot->hash == hash && jfr_string_equal(interner->keys.items[slot->index], key)))
            return slot;
    }
}

static bool grow(jfr_interner *interner)
{
    size_t slot_count = interner->slots ? 2 * (interner->mask + 1) : 64;
    if (slot_count > JFR_ABSENT)
        return false;
    jfr_interner_slot *slots = jfr_alloc_large(slot_count * sizeof *slots);
    if (!slots)
        return false;
    memset(slots, 0xff, slot_count * sizeof *slots);
    if (!interner->slots)
        interner->seed = jfr_hash_seed();
    for (size_t old = 0; interner->slots && old <= interner->mask; old++) {
        if (interner->slots[old].index == JFR_ABSENT)
            continue;
        size_t at = interner->slots[old].hash & (slot_count - 1);
        while (slots[at].index != JFR_ABSENT)
            at = (at + 1) & (slot_count - 1);
        slots[at] = interner->slots[old];
    }
    free(interner->slots);
    interner->slots = slots;
    interner->mask = slot_count - 1;
    return true;
}

static uint32_t hash_of(const jfr_interner *interner, jfr_string key)
{
    return (uint32_t)jfr_hash_bytes(key.data, key.size, interner->seed);
}

static uint32_t intern(jfr_interner *interner, jfr_string key, bool copy)
{
    if (interner->keys.count >= interner->mask / 2 && !grow(interner))
        return JFR_ABSENT;
    uint32_t hash = hash_of(interner, key);
    jfr_interner_slot *slot = probe(interner, key, hash);
    if (slot->index != JFR_ABSENT)
        return slot->index;
    if (copy) {
        key.data = jfr_arena_copy(&interner->copies, key.data, key.size);
        if (!key.data)
            return JFR_ABSENT;
    }
    if (!jfr_vec_push(&interner->keys, key))
        return JFR_ABSENT;
    *slot = (jfr_interner_slot){hash, jfr_interner_count(interner) - 1};
    return slot->index;
}

uint32_t jfr_intern(jfr_interner *interner, const void *key, size_t size)
{
    return intern(interner, (jfr_string){key, size}, true);
}

uint32_t jfr_intern_borrowed(jfr_interner *interner, const void *key, size_t size)
{
    return intern(interner, (jfr_string){key, size}, false);
}

uint32_t jfr_interner_find(const jfr_interner *interner, const void *key, size_t size)
{
    jfr_string wanted = {key, size};
    return interner->slots ? probe(interner, wanted, hash_of(interner, wanted))->index : JFR_ABSENT;
}

void jfr_interner_free(jfr_interner *interner)
{
    jfr_vec_free(&interner->keys);
    free(interner->slots);
    jfr_arena_free(&interner->copies);
    *interner = (jfr_interner){0};
}
