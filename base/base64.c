#include "base/base64.h"

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

enum {
    TRAILER_BYTES = 16 /* Room for what follows, so that a large buffer need not grow for it. */
};

static void put_four_digits(uint8_t *to, uint32_t bits)
{
    to[0] = (uint8_t)digits[bits >> 18];
    to[1] = (uint8_t)digits[bits >> 12 & 63];
    to[2] = (uint8_t)digits[bits >> 6 & 63];
    to[3] = (uint8_t)digits[bits & 63];
}

void jfr_put_base64(jfr_buffer *out, const uint8_t *from, size_t size)
{
    size_t text_size = (size + 2) / 3 * 4;
    uint8_t *to = jfr_buffer_reserve(out, text_size + TRAILER_BYTES);
    if (!to)
        return;
    for (; size >= 3; size -= 3, from += 3, to += 4)
        put_four_digits(to, (uint32_t)(from[0] << 16 | from[1] << 8 | from[2]));
    if (size > 0) {
        put_four_digits(to, (uint32_t)(from[0] << 16 | (size == 2 ? from[1] << 8 : 0)));
        memset(to + size + 1, '=', 3 - size);
    }
    out->size += text_size;
}

void jfr_decode_base64(jfr_buffer *out, const char *from, size_t size)
{
    uint8_t *to = jfr_buffer_reserve(out, size);
    if (!to)
        return;
    int8_t value_of[UINT8_MAX + 1];
    memset(value_of, -1, sizeof value_of);
    for (int8_t value = 0; digits[value]; value++)
        value_of[(uint8_t)digits[value]] = value;
    uint32_t bits = 0, bit_count = 0;
    for (size_t at = 0; at < size; at++) {
        if (value_of[(uint8_t)from[at]] < 0)
            continue;
        bits = bits << 6 | (uint32_t)value_of[(uint8_t)from[at]];
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            to[out->size++] = (uint8_t)(bits >> bit_count);
        }
    }
}
