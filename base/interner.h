/* Numbers distinct byte strings from 0, in the order they are first seen. Zeroed means empty.
 * A struct serves as a key if it has no padding. */
#ifndef JFRKIT_BASE_INTERNER_H
#define JFRKIT_BASE_INTERNER_H

#include "base/arena.h"
#include "base/idmap.h"
#include "base/vec.h"

#include <jfrkit/common.h>

typedef struct {
    uint32_t hash, index;
} jfr_interner_slot;

typedef struct {
    JFR_VEC(jfr_string) keys; /* The copies never move, are aligned to 8 and end in a NUL. */
    jfr_interner_slot *slots;
    size_t mask;
    uint64_t seed;
    jfr_arena copies;
} jfr_interner;

/* The key's number, which is the former count if it is new; JFR_ABSENT when memory runs out. */
uint32_t jfr_intern(jfr_interner *interner, const void *key, size_t size);

/* The same, but a new key is kept by reference, so it must outlive the interner. */
uint32_t jfr_intern_borrowed(jfr_interner *interner, const void *key, size_t size);

uint32_t jfr_interner_find(const jfr_interner *interner, const void *key, size_t size);

static inline uint32_t jfr_interner_count(const jfr_interner *interner)
{
    return (uint32_t)interner->keys.count;
}

static inline jfr_string jfr_interner_key(const jfr_interner *interner, uint32_t index)
{
    return interner->keys.items[index];
}

void jfr_interner_free(jfr_interner *interner);

#endif
