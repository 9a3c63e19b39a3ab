/* Finds an earlier stack trace with the same frames at its root, without decoding either.
 *
 * In a large chunk four fifths of all frames repeat the root of an earlier trace. Frames are stored
 * leaf first, so such traces end in the same bytes. A cache remembers who first ended in each
 * multiple of a piece's size, and a comparison with the best of those says how much is the same. */
#ifndef JFRKIT_PROFILE_COLLECT_COMMON_ROOTS_H
#define JFRKIT_PROFILE_COLLECT_COMMON_ROOTS_H

#include "base/idmap.h"

#include <jfrkit/common.h>

typedef struct {
    uint32_t *slots; /* Some bits of a hash, above a trace's number plus 1. */
    uint32_t number_mask;
    unsigned slot_bits;
} root_cache;

/* For this many traces, of this many bytes in all. False when memory runs out. */
bool root_cache_init(root_cache *cache, size_t count, size_t bytes);
void root_cache_free(root_cache *cache);

/* Remembers the trace, and guesses which of those before it ends most like it; or JFR_ABSENT. */
uint32_t root_cache_add(root_cache *cache, jfr_string frames, uint32_t number);

/* Two runs of varints are sure to have at least this many in common at their ends. */
size_t common_last_varints(jfr_string a, jfr_string b);

#endif
