#include "profile/collect/common_roots.h"

#include <stdlib.h>
#include <string.h>

enum {
    PIECE_BYTES = 128,
    BYTES_PER_SLOT = 256,
    MAX_SLOT_BITS = 16,
    BLOCK_BYTES = 16,
    STEP_BYTES = 2 * BLOCK_BYTES,
};

typedef uint64_t block __attribute__((vector_size(BLOCK_BYTES)));

JFR_ALWAYS_INLINE block load_block(const char *bytes)
{
    block loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

bool root_cache_init(root_cache *cache, size_t count, size_t bytes)
{
    *cache = (root_cache){.slot_bits = 1};
    while (cache->number_mask < JFR_MIN(count, UINT32_MAX))
        cache->number_mask = 2 * cache->number_mask + 1;
    while (cache->slot_bits < MAX_SLOT_BITS && (size_t)BYTES_PER_SLOT << cache->slot_bits < bytes)
        cache->slot_bits++;
    cache->slots = calloc((size_t)1 << cache->slot_bits, sizeof *cache->slots);
    return cache->slots != NULL;
}

void root_cache_free(root_cache *cache)
{
    free(cache->slots);
}

/* A weak hash will do, for a wrong guess costs only the sharing. */
static uint64_t hash_piece(const char *piece, uint64_t hash)
{
    block sum = {0};
#pragma GCC unroll 8
    for (size_t at = 0; at < PIECE_BYTES; at += BLOCK_BYTES)
        sum = (sum + sum) ^ load_block(piece + at);
    return jfr_hash_u64(sum[0] + 3 * sum[1], hash);
}

uint32_t root_cache_add(root_cache *cache, jfr_string frames, uint32_t number)
{
    uint32_t *slots = cache->slots, mask = cache->number_mask, best = 0;
    unsigned shift = 64 - cache->slot_bits;
    uint64_t hash = 0;
    for (size_t left = frames.size; left >= PIECE_BYTES; left -= PIECE_BYTES) {
        hash = hash_piece(frames.data + left - PIECE_BYTES, hash);
        uint32_t *slot = &slots[hash >> shift], held = *slot,
                 own = ((uint32_t)hash & ~mask) | (number + 1);
        uint32_t is_known = -(uint32_t)((held ^ own) <= mask && held != 0);
        best ^= (best ^ held) & is_known;
        *slot = own ^ ((own ^ held) & is_known);
    }
    return (best & mask) - 1;
}

/* A byte without its top bit always ends a varint. So what follows the first of those is read the
 * same way in both. A ninth byte may end one unseen, which only makes the count too low. */
size_t common_last_varints(jfr_string a, jfr_string b)
{
    const char *first = a.data + a.size, *second = b.data + b.size;
    size_t left = JFR_MIN(a.size, b.size), ends = 0;
    for (; left >= STEP_BYTES; left -= STEP_BYTES) {
        first -= STEP_BYTES;
        second -= STEP_BYTES;
        block low = load_block(first), high = load_block(first + BLOCK_BYTES);
        block differs = (low ^ load_block(second)) | (high ^ load_block(second + BLOCK_BYTES));
        if (differs[0] | differs[1])
            break;
        block counts = ((~high & 0x8080808080808080u) >> 7) + ((~low & 0x8080808080808080u) >> 7);
        ends += (counts[0] + counts[1]) * 0x0101010101010101u >> 56;
    }
    return ends > 0 ? ends - 1 : 0;
}
