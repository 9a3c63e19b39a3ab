/* Arithmetic on numbers from a file, which stops at the ends of the range instead of wrapping. */
#ifndef JFRKIT_BASE_CLAMPED_H
#define JFRKIT_BASE_CLAMPED_H

#include <stdint.h>

static inline int64_t add_clamped(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? (b < 0 ? INT64_MIN : INT64_MAX) : sum;
}

static inline int64_t subtract_clamped(int64_t a, int64_t b)
{
    int64_t difference;
    return __builtin_sub_overflow(a, b, &difference) ? (b < 0 ? INT64_MAX : INT64_MIN) : difference;
}

static inline int64_t multiply_clamped(int64_t a, int64_t b)
{
    int64_t product;
    if (__builtin_mul_overflow(a, b, &product))
        return (a < 0) != (b < 0) ? INT64_MIN : INT64_MAX;
    return product;
}

/* To the nearest integer; what is not a number gives 0. */
static inline int64_t round_clamped(double number)
{
    if (number >= 0x1p63)
        return INT64_MAX;
    if (number > -0x1p63)
        return (int64_t)(number < 0 ? number - 0.5 : number + 0.5);
    return number < 0 ? INT64_MIN : 0;
}

#endif
