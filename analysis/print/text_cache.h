/* Text that was costly to make, kept under a number. It forgets everything when it is full, so its
 * memory is bounded. Zeroed means empty. */
#ifndef JFRKIT_ANALYSIS_PRINT_TEXT_CACHE_H
#define JFRKIT_ANALYSIS_PRINT_TEXT_CACHE_H

#include "base/idmap.h"
#include "base/text.h"

typedef struct {
    jfr_idmap offsets;
    jfr_buffer texts; /* Each after its size. */
} text_cache;

/* Appends the text, if it is there. */
static inline bool text_cache_put_known(const text_cache *cache, uint64_t key, jfr_buffer *out)
{
    uint32_t offset = jfr_idmap_get(&cache->offsets, key), size;
    if (offset == JFR_ABSENT)
        return false;
    memcpy(&size, cache->texts.data + offset, sizeof size);
    jfr_buffer_put(out, cache->texts.data + offset + sizeof size, size);
    return true;
}

/* Keeps what `out` holds from `start` on, if there is room. */
void text_cache_keep(text_cache *cache, uint64_t key, const jfr_buffer *out, size_t start);

void text_cache_clear(text_cache *cache);
void text_cache_free(text_cache *cache);

#endif
