/* The lifetimes that Arrow's interface allows a consumer, for the sanitizers to watch. */
#include "analysis/arrow/abi.h"
#include "testing/unit.h"

#include <jfrkit/analysis.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static void count_diagnostic(void *count, const jfr_diagnostic *diagnostic)
{
    (void)diagnostic;
    ++*(int *)count;
}

static bool refuse(void *count, const jfr_diagnostic *diagnostic)
{
    (void)count;
    return diagnostic->severity != JFR_SEVERITY_DAMAGE;
}

static jfr_status open_events(arrow_stream *stream, jfr_arrow_opts opts, bool with_junk,
                              int *diagnostic_count)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/jdk17.jfr.gz", getenv("JFRKIT_TESTDATA"));
    jfr_input inputs[] = {{.path = path}, {"junk.jfr", "junk", 4}};
    jfr_listener listener = {.diagnostic = count_diagnostic, .context = diagnostic_count};
    return jfr_arrow_events(
        stream,
        &JFR_DATASET_OPTS(.inputs = inputs, .input_count = 1 + with_junk, .listener = &listener),
        &opts, NULL);
}

static int read_rows(arrow_stream *stream, int64_t *rows)
{
    arrow_array array;
    int os_error;
    for (*rows = 0; (os_error = stream->get_next(stream, &array)) == 0 && array.release;
         array.release(&array))
        *rows += array.length;
    return os_error;
}

TEST(a_child_outlives_its_parent_and_the_stream)
{
    arrow_stream stream;
    assert_ok(open_events(&stream, JFR_ARROW_OPTS(.event = "ThreadPark", .fields = "file"), false,
                          &(int){0}));
    arrow_schema schema;
    arrow_array array;
    assert_int_equal(stream.get_schema(&stream, &schema), 0);
    assert_int_equal(stream.get_next(&stream, &array), 0);
    arrow_schema field = *schema.children[0];
    arrow_array column = *array.children[0];
    schema.children[0]->release = NULL;
    array.children[0]->release = NULL;
    schema.release(&schema);
    array.release(&array);
    stream.release(&stream);
    assert_string_equal(field.name, "file");
    const int32_t *offsets = column.dictionary->buffers[1];
    assert_memory_equal((const char *)column.dictionary->buffers[2] + offsets[1] - 7, ".jfr.gz", 7);
    field.release(&field);
    column.release(&column);
}

TEST(damage_is_reported_and_may_fail_the_stream)
{
    for (int is_strict = 0; is_strict <= 1; is_strict++) {
        arrow_stream stream;
        int count = 0;
        int64_t rows;
        assert_ok(open_events(
            &stream,
            JFR_ARROW_OPTS(.event = "jdk.ExecutionSample", .goes_on = is_strict ? refuse : NULL),
            true, &count));
        assert_int_equal(read_rows(&stream, &rows), is_strict ? EIO : 0);
        assert_int_equal(rows, 110);
        assert_int_equal(count, 1);
        assert_int_equal(stream.get_last_error(&stream) != NULL, is_strict);
        stream.release(&stream);
    }
}

TEST(a_wrong_name_fails_the_opening)
{
    arrow_stream stream;
    assert_int_equal(open_events(&stream, JFR_ARROW_OPTS(.event = "Nothing"), false, &(int){0}),
                     JFR_INVALID);
    assert_int_equal(open_events(&stream,
                                 JFR_ARROW_OPTS(.event = "ThreadPark", .fields = "nothing"), false,
                                 &(int){0}),
                     JFR_INVALID);
    assert_null(stream.release);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_outlives_its_parent_and_the_stream),
        cmocka_unit_test(damage_is_reported_and_may_fail_the_stream),
        cmocka_unit_test(a_wrong_name_fails_the_opening),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
