#include "base/json.h"
#include "testing/unit.h"

#include <math.h>
#include <stdlib.h>

static void expect(jfr_buffer *out, const char *text)
{
    assert_string_equal(jfr_buffer_text(out), text);
    jfr_buffer_free(out);
}

TEST(strings_escape_what_a_parser_or_a_terminal_would_act_on)
{
    jfr_buffer out = {0};
    static const char text[] = "a\"\\\n\0\x1b\x7f\xc2\x9b\xe2\x80\xa8</é😀";
    jfr_json_put_string(&out, (jfr_string){text, sizeof text - 1});
    expect(&out, "\"a\\\"\\\\\\n\\u0000\\u001b\\u007f\\u009b\\u2028</é😀\"");
    jfr_json_put_html_safe_string(&out, jfr_string_of("</script>&"));
    expect(&out, "\"\\u003c/script\\u003e\\u0026\"");
    jfr_json_put_string(&out, jfr_string_of("a\xe2"));
    expect(&out, "\"a\xef\xbf\xbd\"");
    jfr_json_put_string(&out, (jfr_string){0});
    expect(&out, "null");
}

TEST(numbers_are_short_and_read_back)
{
    jfr_buffer out = {0};
    jfr_json_put_float(&out, 0.1f);
    expect(&out, "0.1");
    jfr_json_put_double(&out, 0.1 + 0.2);
    expect(&out, "0.30000000000000004");
    jfr_json_put_double(&out, 20);
    expect(&out, "20.0");
    jfr_json_put_double(&out, NAN);
    expect(&out, "null");
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        uint64_t bits = test_random(&seed);
        double value;
        memcpy(&value, &bits, sizeof value);
        jfr_json_put_double(&out, value);
        assert_true(!isfinite(value) || strtod(jfr_buffer_text(&out), NULL) == value);
        jfr_buffer_free(&out);
    }
}

TEST(documents_get_their_commas_and_indents)
{
    for (int indented = 0; indented < 2; indented++) {
        jfr_buffer out = {0};
        jfr_json json = {.out = &out, .indented = indented};
        jfr_json_begin_object(&json, NULL);
        jfr_json_begin_array(&json, "a");
        jfr_json_end_array(&json);
        jfr_json_begin_array(&json, "b");
        jfr_json_signed(&json, NULL, -1);
        jfr_json_text(&json, NULL, NULL);
        jfr_json_end_array(&json);
        jfr_json_end_object(&json);
        expect(&out, indented ? "{\n  \"a\": [],\n  \"b\": [\n    -1,\n    null\n  ]\n}"
                              : "{\"a\":[],\"b\":[-1,null]}");
    }
}

/* The form for HTML never takes the fast path for plain text. */
static void any_byte_in_any_place_is_written_alike(void **state)
{
    (void)state;
    jfr_buffer fast = {0}, slow = {0};
    for (size_t size = 1; size <= 18; size++) {
        for (size_t place = 0; place < size; place++) {
            for (int byte = 0; byte < 256; byte++) {
                char text[] = "abcdefghijklmnopqr";
                text[place] = (char)(byte == '<' || byte == '>' || byte == '&' ? 'x' : byte);
                fast.size = slow.size = 0;
                jfr_json_put_string(&fast, (jfr_string){text, size});
                jfr_json_put_html_safe_string(&slow, (jfr_string){text, size});
                assert_string_equal(jfr_buffer_text(&fast), jfr_buffer_text(&slow));
            }
        }
    }
    jfr_buffer_free(&fast);
    jfr_buffer_free(&slow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_byte_in_any_place_is_written_alike),
        cmocka_unit_test(strings_escape_what_a_parser_or_a_terminal_would_act_on),
        cmocka_unit_test(numbers_are_short_and_read_back),
        cmocka_unit_test(documents_get_their_commas_and_indents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
