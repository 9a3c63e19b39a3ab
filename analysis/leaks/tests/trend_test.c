#include "analysis/leaks/trend.h"
#include "testing/unit.h"

#define GROWTH(...)                                                                                \
    ((int)growth_over_snapshots((double[]){__VA_ARGS__},                                           \
                                sizeof(double[]){__VA_ARGS__} / sizeof(double)))
#define GROWTH_BY_AGE(...) ((int)growth_over_ages((double[AGE_BANDS]){__VA_ARGS__}))

TEST(a_steady_rise_counts_in_full)
{
    assert_int_equal(GROWTH(10, 20, 30, 40), 30);
    assert_int_equal(GROWTH(1000, 1001, 1002), 2);
}

TEST(a_leak_that_begins_late_or_under_noise_is_seen)
{
    assert_int_equal(GROWTH(0, 0, 0, 0, 0, 0, 0, 0, 5, 10), 10);
    assert_int_equal(GROWTH(10, 22, 20, 33, 30, 40), 30);
}

TEST(a_cache_filled_at_start_up_does_not_grow)
{
    assert_int_equal(GROWTH(10, 500, 500), 0);
    assert_int_equal(GROWTH(0, 200, 400, 400, 400, 400, 400), 0);
    assert_int_equal(GROWTH(400, 400, 400), 0);
}

TEST(start_up_does_not_inflate_a_slow_leak)
{
    assert_int_equal(GROWTH(0, 500, 501, 502, 503), 4);
}

TEST(work_in_progress_does_not_grow)
{
    assert_int_equal(GROWTH(5, 5, 5, 90), 0);
    assert_int_equal(GROWTH(3, 1, 4, 2, 6), 0);
    assert_int_equal(GROWTH(10, 20, 30, 40, 2, 12, 22), 0);
}

TEST(ages_show_growth_only_between_start_up_and_the_present)
{
    assert_int_equal(GROWTH_BY_AGE(2, 2, 2, 2, 2, 2, 2, 2), 12);
    assert_int_equal(GROWTH_BY_AGE(50, 0, 0, 0, 0, 0, 0, 9), 0);
    assert_int_equal(GROWTH_BY_AGE(50, 20, 5, 0, 0, 0, 0, 0), 0);
    assert_int_equal(GROWTH_BY_AGE(0, 0, 0, 0, 0, 40, 0, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_rise_counts_in_full),
        cmocka_unit_test(a_leak_that_begins_late_or_under_noise_is_seen),
        cmocka_unit_test(a_cache_filled_at_start_up_does_not_grow),
        cmocka_unit_test(start_up_does_not_inflate_a_slow_leak),
        cmocka_unit_test(work_in_progress_does_not_grow),
        cmocka_unit_test(ages_show_growth_only_between_start_up_and_the_present),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
