#include "base/text.h"
#include "base/units.h"
#include "testing/unit.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const char *text;
    int64_t value; /* Negative if it is refused. */
} spelling;

static void durations_have_every_usual_spelling(void **state)
{
    (void)state;
    const int64_t s = NS_PER_SECOND;
    const spelling cases[] = {
        {"500ms", s / 2}, {"10 ms", s / 100}, {"1min", 60 * s},
        {"1M", 60 * s},   {"1.5h", 5400 * s}, {"1m30s", 90 * s},
        {"7", 7000},      {"2d", 172800 * s}, {"20us", 20000},
        {"", -1},         {"ms", -1},         {"1x", -1},
        {"-1s", -1},      {"1,5s", -1},       {"999999999999d", -1},
    };
    for (size_t at = 0; at < JFR_COUNT_OF(cases); at++) {
        int64_t ns;
        bool is_read = jfr_parse_duration(jfr_string_of(cases[at].text), 1000, &ns);
        assert_int_equal(is_read ? ns : -1, cases[at].value);
    }
}

static void sizes_count_in_powers_of_1024(void **state)
{
    (void)state;
    const spelling cases[] = {
        {"4096", 4096},
        {"512k", 512 << 10},
        {"512KiB", 512 << 10},
        {"512kB", 512 << 10},
        {"1.5MB", 3 << 19},
        {"1 GiB", 1 << 30},
        {"12b", 12},
        {"", -1},
        {"k", -1},
        {"1q", -1},
        {"99999999999999g", -1},
    };
    for (size_t at = 0; at < JFR_COUNT_OF(cases); at++) {
        int64_t bytes;
        bool is_read = jfr_parse_size(jfr_string_of(cases[at].text), &bytes);
        assert_int_equal(is_read ? bytes : -1, cases[at].value);
    }
}

static void sizes_for_people_have_binary_units(void **state)
{
    (void)state;
    const spelling cases[] = {{"512 B", 512}, {"1.5 KiB", 1536}, {"20.0 MiB", 20 << 20}};
    for (size_t at = 0; at < JFR_COUNT_OF(cases); at++) {
        jfr_buffer text = {0};
        jfr_put_size(&text, (double)cases[at].value);
        assert_string_equal(jfr_buffer_text(&text), cases[at].text);
        jfr_buffer_free(&text);
    }
}

static void numbers_have_the_digits_of_printf(void **state)
{
    (void)state;
    jfr_buffer text = {0};
    char expected[24];
    for (uint64_t value = 0; value < UINT64_MAX / 2; value += 1 + value / 8192) {
        text.size = 0;
        jfr_buffer_put_unsigned(&text, value);
        snprintf(expected, sizeof expected, "%" PRIu64, value);
        assert_string_equal(jfr_buffer_text(&text), expected);
    }
    jfr_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_have_every_usual_spelling),
        cmocka_unit_test(sizes_count_in_powers_of_1024),
        cmocka_unit_test(sizes_for_people_have_binary_units),
        cmocka_unit_test(numbers_have_the_digits_of_printf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
