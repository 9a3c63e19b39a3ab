#include "base/hash.h"

#include <time.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t jfr_hash_seed(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return jfr_hash_u64((uint64_t)now.tv_nsec << 32 ^ (uint64_t)now.tv_sec, (uintptr_t)&now);
}

uint64_t jfr_hash_bytes(const void *data, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(size ? data : "", size, seed);
}
