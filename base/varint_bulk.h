/* Many varints at once. The vector code reads whole blocks, so JFR_BULK_PADDING bytes past `end`
 * must be readable. It is chosen at run time; the portable code gives the same results. */
#ifndef JFRKIT_BASE_VARINT_BULK_H
#define JFRKIT_BASE_VARINT_BULK_H

#include "base/cursor.h"

#include <string.h>

enum {
    JFR_BULK_PADDING = 128
};

/* Rows of `stride` varints each. The one at positions[i] of every row goes to columns[i]. */
typedef struct {
    size_t row_count, stride, column_count;
    const uint32_t *positions;
    int64_t *const *columns;
} jfr_varint_table;

void jfr_skip_varints_portable(jfr_cursor *c, uint64_t count);
void jfr_gather_varints_portable(jfr_cursor *c, const jfr_varint_table *table);

#if defined(__x86_64__)
#include <immintrin.h>

#define JFR_HAS_VECTOR_PATH 1
#define JFR_VECTOR_CODE __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt,sse4.2")))

static inline bool jfr_vector_path_usable(void)
{
    /* Before Zen 3, AMD's pdep and pext take hundreds of cycles. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
           !__builtin_cpu_is("amdfam17h") && !__builtin_cpu_is("amdfam15h");
}

/* A bit for each of 64 bytes: set where the byte says that more follow. */
JFR_VECTOR_CODE JFR_ALWAYS_INLINE uint64_t jfr_continuation_bits(const uint8_t *block)
{
    uint32_t low = (uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((const void *)block));
    uint32_t high = (uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((const void *)(block + 32)));
    return (uint64_t)high << 32 | low;
}

/* A bit wherever eight of those begin in a row: a nine-byte varint, whose last byte cannot be told
 * by its top bit. */
JFR_ALWAYS_INLINE uint64_t jfr_nine_byte_starts(uint64_t more)
{
    uint64_t runs = more & more >> 1;
    runs &= runs >> 2;
    return runs & runs >> 4;
}

/* The last byte of each varint in a block that begins with one, up to the first of nine bytes. */
JFR_VECTOR_CODE JFR_ALWAYS_INLINE uint64_t jfr_varint_ends(const uint8_t *block)
{
    uint64_t more = jfr_continuation_bits(block);
    return ~more & _blsmsk_u64(jfr_nine_byte_starts(more));
}

/* The varint of at most eight bytes that begins here. */
JFR_VECTOR_CODE JFR_ALWAYS_INLINE uint64_t jfr_short_varint(const uint8_t *first)
{
    uint64_t word;
    memcpy(&word, first, sizeof word);
    return _pext_u64(word & _blsmsk_u64(~word & 0x8080808080808080u), 0x7f7f7f7f7f7f7f7fu);
}

static inline bool jfr_wide_vector_path_usable(void)
{
    return __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vbmi") &&
           __builtin_cpu_supports("avx512bw");
}

void jfr_gather_varints_wide(jfr_cursor *c, const jfr_varint_table *table);
void jfr_skip_varints_vector(jfr_cursor *c, uint64_t count);
void jfr_gather_varints_vector(jfr_cursor *c, const jfr_varint_table *table);
#else
#define JFR_HAS_VECTOR_PATH 0
#define jfr_vector_path_usable() false
#define jfr_wide_vector_path_usable() false
#define jfr_gather_varints_wide jfr_gather_varints_portable
#define jfr_skip_varints_vector jfr_skip_varints_portable
#define jfr_gather_varints_vector jfr_gather_varints_portable
#endif

static inline void jfr_skip_varints(jfr_cursor *c, uint64_t count)
{
    if (count == 1)
        jfr_cursor_varint(c);
    else if (jfr_vector_path_usable())
        jfr_skip_varints_vector(c, count);
    else
        jfr_skip_varints_portable(c, count);
}

static inline void jfr_gather_varints(jfr_cursor *c, const jfr_varint_table *table)
{
    if (jfr_wide_vector_path_usable())
        jfr_gather_varints_wide(c, table);
    else if (jfr_vector_path_usable())
        jfr_gather_varints_vector(c, table);
    else
        jfr_gather_varints_portable(c, table);
}

#endif
