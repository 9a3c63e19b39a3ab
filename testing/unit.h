/* cmocka, with the headers that it needs included first. */
#ifndef JFRKIT_TESTING_UNIT_H
#define JFRKIT_TESTING_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Declares a test that uses no fixture. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* cmocka's assertions leave by longjmp, which the static analyser cannot see. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : __builtin_trap())
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#endif

/* A seeded generator (SplitMix64), so that a failing case comes back. */
static inline uint64_t test_random(uint64_t *seed)
{
    uint64_t mixed = *seed += 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
    return mixed ^ mixed >> 31;
}

#define assert_ok(call) assert_int_equal(call, JFR_OK)

#endif
