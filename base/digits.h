/* Eight decimal digits at once, with no branch on the number. */
#ifndef JFRKIT_BASE_DIGITS_H
#define JFRKIT_BASE_DIGITS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum {
    EIGHT_DIGITS_END = 100000000
};

/* A digit's value in each byte, the first in the lowest. The number is split into halves, pairs and
 * digits, and each product divides all parts at once: by 100, and then by 10. */
static inline uint64_t eight_digits(uint32_t value)
{
    uint64_t halves = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = halves * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
    uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16;
    uint64_t tens = pairs * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    return tens | (pairs - 10 * tens) << 8;
}

/* Writes eight characters. */
static inline void store_digits(uint8_t *to, uint64_t digits)
{
    uint64_t text = htole64(digits | UINT64_C(0x3030303030303030));
    memcpy(to, &text, sizeof text);
}

#endif
