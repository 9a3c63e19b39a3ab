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
    BATCH_VARINTS = 1024,
};

JFR_VECTOR_CODE void jfr_skip_varints_vector(jfr_cursor *c, uint64_t count)
{
    const uint8_t *pos = c->pos;
    while (count > 0 && pos < c->end) {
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

/* Notes where varints begin, until `wanted` have ended or one has nine bytes. Gives how many ended.
 * starts needs room for a block's worth more. */
JFR_VECTOR_CODE static size_t find_starts(const jfr_cursor *c, size_t wanted, uint32_t *starts)
{
    size_t found = 0, left = jfr_cursor_left(c);
    starts[0] = 0;
    for (uint32_t base = 0; found < wanted && base < left;) {
        uint64_t ends = jfr_varint_ends(c->pos + base);
        if (!ends)
            break;
        uint32_t *to = starts + found + 1, after = base + 1;
        found += (size_t)_mm_popcnt_u64(ends);
        base += BLOCK_BYTES - (uint32_t)_lzcnt_u64(ends);
        /* In large steps, past the last one if need be: that beats a mispredicted exit. */
        do {
#pragma GCC unroll 16
            for (int step = 0; step < 16; step++) {
                *to++ = after + (uint32_t)_tzcnt_u64(ends);
                ends = _blsr_u64(ends);
            }
        } while (ends);
    }
    return JFR_MIN(found, wanted);
}

JFR_VECTOR_CODE void jfr_gather_varints_vector(jfr_cursor *c, const jfr_varint_table *table)
{
    uint32_t starts[BATCH_VARINTS + BLOCK_BYTES + 1];
    size_t stride = table->stride;
    for (size_t row = 0; row < table->row_count && !c->failed;) {
        size_t wanted = JFR_MIN((table->row_count - row) * stride, BATCH_VARINTS);
        size_t rows = (uint32_t)find_starts(c, wanted, starts) / (uint32_t)stride;
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): find_starts() has set it. */
        const uint8_t *first = rows ? jfr_cursor_take(c, starts[rows * stride]) : NULL;
        if (!first) {
            gather_row(c, table, row++);
            continue;
        }
        for (size_t column = 0; column < table->column_count; column++) {
            const uint32_t *start = starts + table->positions[column];
            int64_t *to = table->columns[column] + row;
            for (size_t at = 0; at < rows; at++, start += stride)
                to[at] = (int64_t)jfr_short_varint(first + *start);
        }
        row += rows;
    }
}

#endif
