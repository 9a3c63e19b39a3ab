/* Seeded hashing, which resists collisions that are crafted in an input. */
#ifndef JFRKIT_BASE_HASH_H
#define JFRKIT_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* A number that differs from run to run. Seed each table with one, so that no file can be made to
 * collide in it; and let no result depend on a table's order. */
uint64_t jfr_hash_seed(void);

uint64_t jfr_hash_bytes(const void *data, size_t size, uint64_t seed);

/* The low bits are as good as the high ones. */
static inline uint64_t jfr_hash_u64(uint64_t value, uint64_t seed)
{
    /* The halves are computed separately, because GCC spills a 128-bit product to the stack. */
    const uint64_t odd = 0x9e3779b97f4a7c15u;
    value ^= seed;
    return (uint64_t)((__uint128_t)value * odd >> 64) ^ value * odd;
}

#endif
