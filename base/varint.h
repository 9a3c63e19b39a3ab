/* JFR's integers. Not quite LEB128: a ninth byte carries eight bits and always ends the number. */
#ifndef JFRKIT_BASE_VARINT_H
#define JFRKIT_BASE_VARINT_H

#include <stddef.h>
#include <stdint.h>

enum {
    JFR_VARINT_MAX_BYTES = 9
};

static inline size_t jfr_varint_size(uint64_t value)
{
    size_t size = (size_t)(70 - __builtin_clzll(value | 1)) / 7;
    return size < JFR_VARINT_MAX_BYTES ? size : JFR_VARINT_MAX_BYTES;
}

/* Needs room for jfr_varint_size(value) bytes. Returns the end of the number. */
static inline uint8_t *jfr_varint_put(uint8_t *to, uint64_t value)
{
    for (int written = 0; value >= 0x80 && written < JFR_VARINT_MAX_BYTES - 1; written++) {
        *to++ = (uint8_t)(value | 0x80);
        value >>= 7;
    }
    *to++ = (uint8_t)value;
    return to;
}

/* Needs JFR_VARINT_MAX_BYTES readable bytes, or a whole number. Returns its end. */
static inline const uint8_t *jfr_varint_get(const uint8_t *from, uint64_t *value)
{
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint64_t byte = *from++;
        sum |= (byte & 0x7f) << shift;
        if (byte < 0x80) {
            *value = sum;
            return from;
        }
    }
    *value = sum | (uint64_t)*from << 56;
    return from + 1;
}

/* Puts a number below 2^14 without a branch on its length. It needs two bytes of room. */
static inline uint8_t *jfr_varint_put_short(uint8_t *to, uint32_t value)
{
    uint32_t is_long = value >= 0x80;
    to[0] = (uint8_t)(value | is_long << 7);
    to[1] = (uint8_t)(value >> 7);
    return to + 1 + is_long;
}

#endif
