#include "cli/support/options.h"
#include "testing/unit.h"

#include <string.h>

typedef struct {
    bool reverse, threads;
    const char *title;
    option_list includes;
    int64_t skip, size, duration;
    double width;
    cli_words words;
    jfr_error err;
    char line[256], *argv[32];
} parsed;

static jfr_status parse(parsed *p, const char *line)
{
    *p = (parsed){0};
    const cli_option options[] = {
        OPTION_HEADING("Some"),
        OPTION_FLAG("reverse", 'r', &p->reverse, "."),
        OPTION_FLAG("threads", 't', &p->threads, "."),
        OPTION_TEXT("title", 0, "TEXT", &p->title, "."),
        OPTION_LIST("include", 'I', "REGEX", &p->includes, "."),
        OPTION_HEADING("More"),
        OPTION_COUNT("skip", 's', "N", &p->skip, "."),
        OPTION_SIZE("size", 0, "SIZE", &p->size, "."),
        OPTION_DURATION("duration", 0, "TIME", &p->duration, "."),
        OPTION_NUMBER("minwidth", 0, "X", &p->width, "."),
        {0},
    };
    memcpy(p->line, line, strlen(line) + 1);
    int argc = 1;
    for (char *word = strtok(p->line, " "); word; word = strtok(NULL, " "))
        p->argv[argc++] = word;
    return cli_read_options(options, argc, p->argv, &p->words, &p->err);
}

TEST(options_stand_anywhere_in_every_spelling)
{
    parsed p;
    assert_int_equal(parse(&p, "a -rts3 --title=x=y - -I b -include c -Id -- --skip"), JFR_OK);
    assert_true(p.reverse && p.threads);
    assert_int_equal(p.skip, 3);
    assert_string_equal(p.title, "x=y");
    assert_true(p.includes.count == 3);
    assert_string_equal(p.includes.items[1], "c");
    assert_string_equal(p.includes.items[2], "d");
    assert_int_equal(p.words.count, 3);
    assert_string_equal(p.words.items[1], "-");
    assert_string_equal(p.words.items[2], "--skip");
    jfr_vec_free(&p.includes);
}

TEST(sizes_and_durations_take_units)
{
    parsed p;
    assert_int_equal(parse(&p, "--size 1.5M --duration 250ms --minwidth .5"), JFR_OK);
    assert_int_equal(p.size, 3 << 19);
    assert_int_equal(p.duration, 250000000);
    assert_true(p.width == 0.5);
    assert_int_equal(parse(&p, "--duration 30"), JFR_OK);
    assert_int_equal(p.duration, 30000000000);
}

TEST(a_mistake_is_named)
{
    static const char *const cases[][2] = {
        {"--thraeds", "unknown option --thraeds; did you mean --threads?"},
        {"--min-width=3", "unknown option --min-width; did you mean --minwidth?"},
        {"--rev", "unknown option --rev; did you mean --reverse?"},
        {"--banana", "unknown option --banana"},
        {"-rx", "unknown option -rx"},
        {"--title", "--title needs a value: TEXT"},
        {"--reverse=1", "--reverse takes no value"},
        {"--skip -1", "--skip '-1': expected a whole number, 0 or more"},
        {"--skip=", "--skip '': expected a whole number, 0 or more"},
        {"--skip 9223372036854775808",
         "--skip '9223372036854775808': expected a whole number, 0 or more"},
        {"--minwidth nan", "--minwidth 'nan': expected a number, 0 or more"},
        {"--minwidth 0,5", "--minwidth '0,5': expected a number, 0 or more"},
        {"--size 1e30g", "--size '1e30g': expected a size such as 4096, 512k, 20m or 1g"},
    };
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
        parsed p;
        assert_int_equal(parse(&p, cases[at][0]), JFR_INVALID);
        assert_string_equal(p.err.message, cases[at][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_stand_anywhere_in_every_spelling),
        cmocka_unit_test(sizes_and_durations_take_units),
        cmocka_unit_test(a_mistake_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
