#include "dataset/duplicates.h"

#include "base/format.h"
#include "base/macros.h"

enum {
    TAIL_BYTES = 512
};

typedef struct {
    int64_t ns, ticks;
} chunk_start;

static uint64_t hash_of_tail(const jfr_chunk *chunk, size_t end)
{
    size_t size = JFR_MIN(end - JFR_HEADER_BYTES, TAIL_BYTES);
    return jfr_hash_bytes(jfr_chunk_bytes(chunk, NULL) + end - size, size, 0);
}

const seen_chunk *duplicates_find(const duplicate_table *table, const jfr_chunk_info *info)
{
    chunk_start start = {info->start_ns, info->start_ticks};
    uint32_t index = jfr_interner_find(&table->starts, &start, sizeof start);
    return index == JFR_ABSENT || info->start_ns == 0 ? NULL : &table->chunks.items[index];
}

bool duplicates_is_extension(const seen_chunk *seen, const jfr_chunk *chunk)
{
    size_t size;
    jfr_chunk_bytes(chunk, &size);
    return size > seen->size_bytes && hash_of_tail(chunk, seen->size_bytes) == seen->tail_hash;
}

bool duplicates_remember(duplicate_table *table, const jfr_chunk *chunk, uint32_t stream)
{
    const jfr_chunk_info *info = jfr_chunk_get_info(chunk);
    chunk_start start = {info->start_ns, info->start_ticks};
    if (!jfr_vec_reserve(&table->chunks, table->chunks.count + 1))
        return false;
    uint32_t index = jfr_intern(&table->starts, &start, sizeof start);
    if (index == JFR_ABSENT)
        return false;
    size_t size;
    jfr_chunk_bytes(chunk, &size);
    table->chunks.items[index] =
        (seen_chunk){size, hash_of_tail(chunk, size), info->duration_ns, stream};
    table->chunks.count = jfr_interner_count(&table->starts);
    return true;
}

void duplicates_free(duplicate_table *table)
{
    jfr_interner_free(&table->starts);
    jfr_vec_free(&table->chunks);
}
