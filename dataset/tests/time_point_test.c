#include "base/macros.h"
#include "dataset/time_point.h"
#include "testing/unit.h"

#include <stdlib.h>

#include <time.h>

#define MS INT64_C(1000000)

TEST(every_form_gives_its_time)
{
    static const struct {
        const char *text;
        time_point point;
    } cases[] = {
        {"0", {TIME_FROM_START, .ns = 0}},
        {"1500", {TIME_FROM_START, .ns = 1500 * MS}},
        {"-1500", {TIME_FROM_END, .ns = -1500 * MS}},
        {"1.5s", {TIME_FROM_START, .ns = 1500 * MS}},
        {"-1m30s", {TIME_FROM_END, .ns = -90000 * MS}},
        {"250 ms", {TIME_FROM_START, .ns = 250 * MS}},
        {"1735689600000", {TIME_EPOCH, .ns = 1735689600000 * MS}},
        {"14:05", {TIME_OF_DAY, .ns = 50700000 * MS}},
        {"14:05:30.25", {TIME_OF_DAY, .ns = 50730250 * MS}},
        {"2025-01-01T00:00:01.5Z", {TIME_EPOCH, .ns = 1735689601500 * MS}},
        {"2025-01-01T01:00:00+01:00", {TIME_EPOCH, .ns = 1735689600000 * MS}},
        {"2025-01-01 02:00", {TIME_EPOCH, .ns = 1735689600000 * MS}},
    };
    setenv("TZ", "EET-2", 1);
    tzset();
    for (size_t at = 0; at < JFR_COUNT_OF(cases); at++) {
        time_point point;
        assert_int_equal(time_point_parse(cases[at].text, &point, NULL), JFR_OK);
        assert_int_equal(point.anchor, cases[at].point.anchor);
        assert_int_equal(point.ns, cases[at].point.ns);
    }
}

TEST(anything_else_is_refused)
{
    static const char *const texts[] = {
        "",           "-",     "s",          "5x",          "1s2",
        "1,5s",       "25:00", "2025-02-30", "2025-01-01T", "99999999999999999999",
        "9999999999d"};
    for (size_t at = 0; at < JFR_COUNT_OF(texts); at++)
        assert_int_equal(time_point_parse(texts[at], &(time_point){0}, NULL), JFR_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_its_time),
        cmocka_unit_test(anything_else_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
