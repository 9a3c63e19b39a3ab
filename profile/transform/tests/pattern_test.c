#include "profile/transform/pattern.h"
#include "testing/unit.h"

/* Each answer is what java.util.regex.Pattern.matches() gives on JDK 25. */
static const struct {
    const char *pattern, *name;
    bool matches;
} cases[] = {
    {"a/B\\.c", "a/B.c", true},
    {"B\\.c", "a/B.c", false},
    {"a|ab", "ab", true},
    {"a", "a\n", false},
    {"(?i)THREAD.*", "Thread.run", true},
    {"\\QA$$[x]\\E.*", "A$$[x].run", true},
    {"\\Qa.b", "a.b", true},
    {"byte\\[\\]", "byte[]", true},
    {"[a-z&&[^m]]+", "abc", true},
    {"[a-z&&[^m]]+", "amc", false},
    {"[a-z&&def]", "e", true},
    {"[a-c[x-z]]+", "azb", true},
    {"[a-c[x-z]]+", "a]", false},
    {"[^a[b]]", "b", false},
    {"[^a[b]]", "c", true},
    {"[]a]+", "]a", true},
    {"[:a:]", ":", true},
    {"[a^]", "^", true},
    {"[\\w$/-]+", "a-b/C$1", true},
    {"[\\w-.]+", "a-b.c", true},
    {"[\\d-z]", "m", false},
    {"\\p{Upper}\\p{Alnum}*", "Foo1", true},
    {"[\\p{Lower}/]+\\P{Lower}", "a/bC", true},
    {"[^\\p{Digit}]", "1", false},
    {"\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*", "$é1", true},
    {"\\p{IsLatin}", "é", true},
    {"\\u00e9[\\u0041-\\u0043]", "éB", true},
    {"\\0101", "A", true},
    {".", "\xf0\x9f\x98\x80", true},
    {".*(?<=[ab])c", "xbc", true},
    {"a*+a", "aaa", false},
    {"", "", true},
    {"(?x)[a b]", " ", false},
    {"(?x)[a - c]+ d{1, 2}", "bdd", true},
    {"(?x)[a\\ ]", " ", true},
    {"(?x)a # [not a class\n b", "ab", true},
    {"(?x:[a ])[b ]", "a ", true},
    {"((?x) a)[ b]", "a ", true},
    {"(?x) a(?-x)[ ]", "a ", true},
    {"(?x)\\Q a\\E", " a", true},
    {"[(?U)]", "U", true},
};

TEST(patterns_match_whole_names_as_in_java)
{
    for (size_t at = 0; at < JFR_COUNT_OF(cases); at++) {
        pattern *compiled;
        bool matches;
        assert_int_equal(pattern_compile(&compiled, cases[at].pattern, NULL), JFR_OK);
        assert_int_equal(pattern_match(compiled, jfr_string_of(cases[at].name), &matches, NULL),
                         JFR_OK);
        if (matches != cases[at].matches)
            fail_msg("%s against %s", cases[at].pattern, cases[at].name);
        pattern_free(compiled);
    }
}

TEST(a_bad_pattern_is_refused)
{
    static const char *const bad[] = {"(",    "*Foo*",     "byte[]",  "[a",     "a\\",
                                      "[a\\", "\\p{Nope}", "(?U)\\w", "(?iU:a)"};
    for (size_t at = 0; at < JFR_COUNT_OF(bad); at++) {
        pattern *compiled;
        jfr_error err;
        assert_int_equal(pattern_compile(&compiled, bad[at], &err), JFR_INVALID);
        assert_null(compiled);
        assert_non_null(strstr(err.message, "not a valid pattern"));
    }
}

TEST(endless_backtracking_is_an_error_and_not_a_mismatch)
{
    pattern *compiled;
    bool matches;
    assert_int_equal(pattern_compile(&compiled, "(*LIMIT_MATCH=1000)(a+)+\\d", NULL), JFR_OK);
    assert_int_equal(pattern_match(compiled, jfr_string_of("aaaaaaaaaaaaaaaaaaaa"), &matches, NULL),
                     JFR_LIMIT);
    pattern_free(compiled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_match_whole_names_as_in_java),
        cmocka_unit_test(a_bad_pattern_is_refused),
        cmocka_unit_test(endless_backtracking_is_an_error_and_not_a_mismatch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
