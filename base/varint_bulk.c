#include "base/varint_bulk.h"

void jfr_skip_varints_portable(jfr_cursor *c, uint64_t count)
{
    /* A word at a time, while it cannot hold the last varint or all of a nine-byte one's start. */
    while (count > 8 && jfr_cursor_left(c) >= 8) {
        uint64_t ends = ~jfr_load_big_endian(c->pos, 8) & 0x8080808080808080u;
        if (ends) {
            count -= ((ends >> 7) * 0x0101010101010101u) >> 56;
            c->pos += 8 - __builtin_ctzll(ends) / 8;
        } else {
            jfr_cursor_varint(c);
            count--;
        }
    }
    for (; count > 0 && !c->failed; count--)
        jfr_cursor_varint(c);
}

static void gather_row(jfr_cursor *c, const jfr_varint_table *table, size_t row)
{
    for (size_t position = 0; position < table->stride; position++) {
        uint64_t value = jfr_cursor_varint(c);
        for (size_t column = 0; column < table->column_count; column++) {
            if (table->positions[column] == position)
                table->columns[column][row] = (int64_t)value;
        }
    }
}

void jfr_gather_varints_portable(jfr_cursor *c, const jfr_varint_table *table)
{
    for (size_t row = 0; row < table->row_count && !c->failed; row++)
        gather_row(c, table, row);
}

#if JFR_HAS_VECTOR_PATH

enum {
    BLOCK_BYTES = 64,
    LANES = 8,
    PREFETCH_BYTES = 1024,
    LONG_RUN_VARINTS = 16,
};

/* Passes blocks for as long as more varints remain than end in the next one. No block's place waits
 * for the content of the one before, so the processor works on many at once. */
JFR_VECTOR_CODE JFR_ALWAYS_INLINE const uint8_t *pass_blocks(const uint8_t *pos, const uint8_t *end,
                                                             uint64_t *count)
{
    uint64_t begun_bytes = 0; /* Of a varint that goes on in the next block. */
    for (; pos < end; pos += BLOCK_BYTES) {
        uint64_t more = jfr_continuation_bits(pos), found = (uint64_t)_mm_popcnt_u64(~more);
        if (found >= *count || jfr_nine_byte_starts(more) ||
            begun_bytes + _tzcnt_u64(~more) >= JFR_VARINT_MAX_BYTES - 1)
            break;
        *count -= found;
        begun_bytes = _lzcnt_u64(~more);
    }
    return pos - begun_bytes;
}

JFR_VECTOR_CODE void jfr_skip_varints_vector(jfr_cursor *c, uint64_t count)
{
    const uint8_t *pos = c->pos;
    while (count > 0 && pos < c->end) {
        if (count >= LONG_RUN_VARINTS && (pos = pass_blocks(pos, c->end, &count)) >= c->end)
            break;
        uint64_t ends = jfr_varint_ends(pos), found = (uint64_t)_mm_popcnt_u64(ends);
        if (found >= count) {
            pos += _tzcnt_u64(_pdep_u64((uint64_t)1 << (count - 1), ends)) + 1;
            count = 0;
        } else if (JFR_LIKELY(found > 0)) {
            pos += BLOCK_BYTES - _lzcnt_u64(ends);
            count -= found;
        } else {
            pos += JFR_VARINT_MAX_BYTES;
            count--;
        }
    }
    if (count > 0 || pos > c->end)
        jfr_cursor_fail(c);
    else
        c->pos = pos;
}

/* The rows that lie whole in one block, at most LANES. */
typedef struct {
    size_t count, size;
} whole_rows;

/* row_ends has a bit for each row's last varint, counted among the block's varints. False if the
 * next row is not whole in the block, or is near a nine-byte varint. */
JFR_VECTOR_CODE JFR_ALWAYS_INLINE bool
find_rows(whole_rows *found, uint64_t ends, uint64_t row_ends, size_t rows_left, size_t bytes_left)
{
    uint64_t wanted = _pdep_u64(_bzhi_u64(UINT64_MAX, JFR_MIN(rows_left, LANES)), row_ends);
    uint64_t last_bytes = _pdep_u64(wanted, ends);
    found->count = (size_t)_mm_popcnt_u64(last_bytes);
    found->size = BLOCK_BYTES - _lzcnt_u64(last_bytes);
    /* A branch, since with a mask the next block's address would depend on this load. */
    return JFR_LIKELY(found->count > 0 && found->size <= bytes_left &&
                      !_bzhi_u64(jfr_nine_byte_starts(~ends), found->size));
}

/* Takes blocks from this row on, and gives the number of the first row that find_rows() refuses. */
typedef size_t block_gatherer(jfr_cursor *c, const jfr_varint_table *table, size_t row,
                              uint64_t row_ends);

static uint64_t row_ends_of(const jfr_varint_table *table)
{
    uint64_t row_ends = 0;
    for (size_t end = table->stride, row = 0; end <= BLOCK_BYTES && row < LANES;
         end += table->stride, row++)
        row_ends |= (uint64_t)1 << (end - 1);
    return row_ends;
}

static void gather_with(block_gatherer *gather_blocks, jfr_cursor *c, const jfr_varint_table *table)
{
    uint64_t row_ends = row_ends_of(table);
    for (size_t row = 0; row < table->row_count && !c->failed;) {
        row = gather_blocks(c, table, row, row_ends);
        if (row < table->row_count)
            gather_row(c, table, row++);
    }
}

JFR_VECTOR_CODE JFR_ALWAYS_INLINE void decode_at(const uint8_t *block, uint64_t starts,
                                                 size_t count, int64_t *to)
{
#pragma GCC unroll 8
    for (size_t at = 0; at < count; at++, starts = _blsr_u64(starts))
        to[at] = (int64_t)jfr_short_varint(block + _tzcnt_u64(starts));
}

JFR_VECTOR_CODE static size_t gather_blocks(jfr_cursor *c, const jfr_varint_table *shared,
                                            size_t row, uint64_t row_ends)
{
    const jfr_varint_table table = *shared;
    const uint8_t *pos = c->pos, *end = c->end;
    for (whole_rows rows; row < table.row_count; pos += rows.size, row += rows.count) {
        uint64_t ends = ~jfr_continuation_bits(pos);
        if (!find_rows(&rows, ends, row_ends, table.row_count - row, (size_t)(end - pos)))
            break;
        for (size_t column = 0; column < table.column_count; column++) {
            uint64_t starts =
                _pdep_u64((row_ends << 1 | 1) << table.positions[column], ends << 1 | 1);
            /* Values past the whole rows are written again later. That beats a mispredicted exit.
             */
            if (table.row_count - row >= LANES)
                decode_at(pos, starts, LANES, table.columns[column] + row);
            else
                decode_at(pos, starts, rows.count, table.columns[column] + row);
        }
    }
    c->pos = pos;
    return row;
}

/* Sets each row's word to the eight bytes from its last on. Gives the end of the rows; or NULL if
 * some row's last varint has more than one byte, or any other more than seven. */
JFR_VECTOR_CODE JFR_ALWAYS_INLINE const uint8_t *load_row_ends(const uint8_t *pos,
                                                               const uint8_t *end,
                                                               uint64_t row_ends, size_t left,
                                                               int64_t *words)
{
    uint64_t too_long = 0;
    while (left > 0) {
        __builtin_prefetch(pos + PREFETCH_BYTES);
        uint64_t more = jfr_continuation_bits(pos), runs = more & more >> 1;
        uint64_t lasts = _pdep_u64(row_ends, ~more);
        if (JFR_UNLIKELY(left < LANES))
            lasts = _pdep_u64(_bzhi_u64(UINT64_MAX, left), lasts);
        size_t count = (size_t)_mm_popcnt_u64(lasts), size = BLOCK_BYTES - _lzcnt_u64(lasts);
        if (JFR_UNLIKELY(count == 0 || size > (size_t)(end - pos)))
            return NULL;
        runs &= runs >> 2;
        too_long |= _bzhi_u64(runs & runs >> 3, size) | (lasts & more << 1);
        if (JFR_LIKELY(left >= LANES)) {
#pragma GCC unroll 8
            for (size_t at = 0; at < LANES; at++, lasts = _blsr_u64(lasts))
                memcpy(words + at, pos + _tzcnt_u64(lasts), sizeof *words);
        } else {
            for (size_t at = 0; at < count; at++, lasts = _blsr_u64(lasts))
                memcpy(words + at, pos + _tzcnt_u64(lasts), sizeof *words);
        }
        pos += size;
        words += count;
        left -= count;
    }
    return too_long ? NULL : pos;
}

/* The varint at the start of each 64-bit lane. */
JFR_VECTOR_CODE JFR_ALWAYS_INLINE __m256i decode_four(__m256i words)
{
    __m256i ends = _mm256_andnot_si256(words, _mm256_set1_epi8((char)0x80));
    __m256i inside = _mm256_xor_si256(ends, _mm256_add_epi64(ends, _mm256_set1_epi8(-1)));
    __m256i payload = _mm256_and_si256(_mm256_and_si256(words, inside), _mm256_set1_epi8(0x7f));
    __m256i pairs = _mm256_maddubs_epi16(_mm256_set1_epi16((short)0x8001), payload);
    __m256i quads = _mm256_madd_epi16(pairs, _mm256_set1_epi32(0x40000001));
    return _mm256_or_si256(_mm256_and_si256(quads, _mm256_set1_epi64x(UINT32_MAX)),
                           _mm256_slli_epi64(_mm256_srli_epi64(quads, 32), 28));
}

/* A frame begins with its method and ends with its type, of one byte. So one load has the type of
 * a frame and the method of the next. False if the table or its rows are not of that shape. */
JFR_VECTOR_CODE static bool gather_first_and_last(jfr_cursor *c, const jfr_varint_table *table)
{
    size_t count = table->row_count, row = 0;
    if (table->column_count != 2 || table->stride < 2 || table->positions[0] != 0 ||
        table->positions[1] != table->stride - 1 || count == 0 || c->failed)
        return false;
    int64_t *firsts = table->columns[0], *lasts = table->columns[1];
    const uint8_t *end = load_row_ends(c->pos, c->end, row_ends_of(table), count, lasts);
    if (!end)
        return false;
    firsts[0] = (int64_t)jfr_short_varint(c->pos);
    for (; row + 4 < count; row += 4) {
        __m256i words = _mm256_loadu_si256((const void *)(lasts + row));
        _mm256_storeu_si256((void *)(firsts + row + 1), decode_four(_mm256_srli_epi64(words, 8)));
        _mm256_storeu_si256((void *)(lasts + row),
                            _mm256_and_si256(words, _mm256_set1_epi64x(0xff)));
    }
    for (; row + 1 < count; row++) {
        uint64_t word = (uint64_t)lasts[row] >> 8;
        firsts[row + 1] = (int64_t)jfr_short_varint((const uint8_t *)&word);
        lasts[row] &= 0xff;
    }
    lasts[row] &= 0xff;
    c->pos = end;
    return true;
}

void jfr_gather_varints_vector(jfr_cursor *c, const jfr_varint_table *table)
{
    if (!gather_first_and_last(c, table))
        gather_with(gather_blocks, c, table);
}

#define WIDE_VECTOR_CODE                                                                           \
    __attribute__((                                                                                \
        target("avx2,bmi,bmi2,lzcnt,popcnt,sse4.2,avx512f,avx512bw,avx512vbmi,avx512vbmi2")))

/* Each 64-bit lane holds a varint's bytes, and zeros after them. */
WIDE_VECTOR_CODE JFR_ALWAYS_INLINE __m512i decode_lanes(__m512i bytes)
{
    __m512i payload = _mm512_and_si512(bytes, _mm512_set1_epi8(0x7f));
    __m512i pairs = _mm512_maddubs_epi16(_mm512_set1_epi16((short)0x8001), payload);
    __m512i quads = _mm512_madd_epi16(pairs, _mm512_set1_epi32(0x40000001));
    __m512i high = _mm512_slli_epi64(_mm512_srli_epi64(quads, 32), 28);
    return _mm512_or_si512(_mm512_maskz_mov_epi32(0x5555, quads), high);
}

WIDE_VECTOR_CODE JFR_ALWAYS_INLINE size_t gather_lanes(jfr_cursor *c, jfr_varint_table table,
                                                       size_t row, uint64_t row_ends)
{
    const __m512i lane_numbers = _mm512_set_epi64(
        0x0707070707070707, 0x0606060606060606, 0x0505050505050505, 0x0404040404040404,
        0x0303030303030303, 0x0202020202020202, 0x0101010101010101, 0);
    const __m512i within_lane = _mm512_set1_epi64(0x0706050403020100);
    const __m512i places = _mm512_add_epi8(_mm512_slli_epi64(lane_numbers, 3), within_lane);
    const __m512i row_starts =
        _mm512_mullo_epi16(lane_numbers, _mm512_set1_epi16((short)table.stride));
    const uint8_t *pos = c->pos, *end = c->end;
    for (whole_rows rows; row < table.row_count; pos += rows.size, row += rows.count) {
        __m512i block = _mm512_loadu_si512(pos);
        uint64_t ends = ~_mm512_movepi8_mask(block);
        if (!find_rows(&rows, ends, row_ends, table.row_count - row, (size_t)(end - pos)))
            break;
        __m512i firsts = _mm512_maskz_compress_epi8(ends << 1 | 1, places);
        __m512i lasts = _mm512_maskz_compress_epi8(ends, places);
        for (size_t column = 0; column < table.column_count; column++) {
            __m512i which =
                _mm512_add_epi8(row_starts, _mm512_set1_epi8((char)table.positions[column]));
            __m512i from = _mm512_add_epi8(_mm512_permutexvar_epi8(which, firsts), within_lane);
            __mmask64 inside = _mm512_cmple_epu8_mask(from, _mm512_permutexvar_epi8(which, lasts));
            _mm512_mask_storeu_epi64(
                table.columns[column] + row, (__mmask8)((1u << rows.count) - 1),
                decode_lanes(_mm512_maskz_permutexvar_epi8(inside, from, block)));
        }
    }
    c->pos = pos;
    return row;
}

WIDE_VECTOR_CODE static size_t gather_wide_blocks(jfr_cursor *c, const jfr_varint_table *table,
                                                  size_t row, uint64_t row_ends)
{
    if (table->column_count != 2)
        return gather_lanes(c, *table, row, row_ends);
    /* Known to be two, the columns' constants stay in registers. Stacks have two. */
    uint32_t positions[] = {table->positions[0], table->positions[1]};
    int64_t *columns[] = {table->columns[0], table->columns[1]};
    jfr_varint_table pair = {table->row_count, table->stride, 2, positions, columns};
    return gather_lanes(c, pair, row, row_ends);
}

void jfr_gather_varints_wide(jfr_cursor *c, const jfr_varint_table *table)
{
    gather_with(gather_wide_blocks, c, table);
}

#endif
