#include "analysis/print/text_cache.h"

enum {
    MAX_CACHE_BYTES = 16 << 20,
    MAX_TEXT_BYTES = 2 << 20,
};

void text_cache_keep(text_cache *cache, uint64_t key, const jfr_buffer *out, size_t start)
{
    if (out->failed || out->size <= start || out->size - start > MAX_TEXT_BYTES)
        return;
    uint32_t size = (uint32_t)(out->size - start);
    if (cache->texts.size + sizeof size + size >= MAX_CACHE_BYTES)
        text_cache_clear(cache);
    uint32_t offset = (uint32_t)cache->texts.size;
    jfr_buffer_put(&cache->texts, &size, sizeof size);
    jfr_buffer_put(&cache->texts, out->data + start, size);
    if (!cache->texts.failed)
        jfr_idmap_put(&cache->offsets, key, offset);
}

void text_cache_clear(text_cache *cache)
{
    if (cache->offsets.count > 0)
        jfr_idmap_clear(&cache->offsets);
    cache->texts.size = 0;
}

void text_cache_free(text_cache *cache)
{
    jfr_idmap_free(&cache->offsets);
    jfr_buffer_free(&cache->texts);
}
