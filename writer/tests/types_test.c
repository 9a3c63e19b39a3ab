#include "writer/tests/notes.h"

static const jfr_type_spec SETTING = {
    .name = "jdk.ActiveSetting",
    .flags = JFR_TYPE_EVENT,
    JFR_FIELDS(JFR_FIELD_START_TIME, {.name = "id", .type = "long"})};

TEST(a_chunk_declares_only_the_types_that_it_needs)
{
    notebook book = open_notebook(".jfr", NULL);
    jfr_writer_type setting;
    assert_ok(jfr_writer_declare(book.writer, &SETTING, 1, &setting, NULL));
    write_note(&book, "a");
    assert_ok(jfr_writer_rotate(book.writer, 0, NULL));
    assert_ok(
        jfr_writer_event(book.writer, setting, JFR_ARGS(jfr_arg_long(0), jfr_arg_long(book.note))));
    recording all = close_and_read(&book, JFR_OK);
    assert_null(type_in(all.chunks[0], "jdk.ActiveSetting"));
    assert_null(type_in(all.chunks[0], "jdk.types.Method"));
    assert_non_null(type_in(all.chunks[1], "test.Note"));
    free_recording(&all);
}

TEST(annotations_and_settings_come_back)
{
    const jfr_type_spec specs[] = {
        {.name = "test.Rich",
         .flags = JFR_TYPE_EVENT | JFR_TYPE_ALWAYS,
         .id = 900,
         .label = "Rich",
         .category = "One/Two",
         JFR_ANNOTATIONS({"test.Owner", (const char *[]){"team", "payments", NULL}}),
         JFR_FIELDS(JFR_FIELD_START_TIME,
                    {.name = "enabled",
                     .type = "boolean",
                     .flags = JFR_FIELD_SETTING,
                     .default_value = "true"},
                    {.name = "wait",
                     .type = "int",
                     .flags = JFR_FIELD_UNSIGNED,
                     .unit = JFR_UNIT_TIMESPAN_MS})},
        {.name = "test.Owner",
         .flags = JFR_TYPE_ANNOTATION,
         JFR_FIELDS({.name = "team", .type = "java.lang.String"})}};
    notebook book = open_notebook(".jfr", &JFR_WRITER_OPTS(.gmt_offset_ms = -3600000));
    assert_ok(jfr_writer_declare(book.writer, specs, 2, NULL, NULL));
    recording all = close_and_read(&book, JFR_OK);
    const jfr_type *type = type_in(all.chunks[0], "test.Rich");
    assert_int_equal(jfr_type_id(type), 900);
    assert_string_equal(
        jfr_annotation_value(jfr_type_find_annotation(type, "jdk.jfr.Category"), "value-1"), "Two");
    assert_string_equal(jfr_annotation_value(jfr_type_find_annotation(type, "test.Owner"), "team"),
                        "payments");
    assert_string_equal(jfr_setting_default(jfr_type_setting(type, 0)), "true");
    assert_int_equal(jfr_field_unit_ns(jfr_type_field(type, 1)), 1000000);
    assert_true(jfr_field_is_unsigned(jfr_type_field(type, 1)));
    assert_string_equal(jfr_schema_region(jfr_chunk_schema(all.chunks[0]), "gmtOffset"),
                        "-3600000");
    free_recording(&all);
}

TEST(a_type_that_a_reader_would_not_take_is_refused_with_its_batch)
{
    const struct {
        const char *message;
        jfr_type_spec spec;
    } cases[] = {
        {"has no name", {.name = NULL}},
        {"declared already", {.name = "long"}},
        {"not a Java name", {.name = "my event"}},
        {"not a Java name", {.name = "my.native.Event"}},
        {"is taken", {.name = "t.T", .id = JFR_SYMBOL}},
        {"out of range", {.name = "t.T", .id = 1}},
        {"exactly one field", {.name = "t.T", .flags = JFR_TYPE_SIMPLE}},
        {"JFR_FIELD_START_TIME", {.name = "t.T", .flags = JFR_TYPE_EVENT}},
        {"JFR_FIELD_START_TIME",
         {.name = "t.T",
          .flags = JFR_TYPE_EVENT,
          JFR_FIELDS({.name = "startTime", .type = "long"})}},
        {"must come second",
         {.name = "t.T",
          .flags = JFR_TYPE_EVENT,
          JFR_FIELDS(JFR_FIELD_START_TIME, JFR_FIELD_EVENT_THREAD, JFR_FIELD_DURATION)}},
        {"is not declared", {.name = "t.T", JFR_FIELDS({.name = "a", .type = "t.Missing"})}},
        {"is not declared", {.name = "t.T", JFR_ANNOTATIONS({.type = "t.Missing"})}},
        {"with no fields", {.name = "t.T", JFR_FIELDS({.name = "a", .type = "t.Fine"})}},
        {"declared twice", {.name = "t.T", JFR_FIELDS(JFR_FIELD_DURATION, JFR_FIELD_DURATION)}},
        {"cannot be a constant",
         {.name = "t.T", JFR_FIELDS({.name = "a", .type = "int", .flags = JFR_FIELD_CONSTANT})}},
    };
    notebook book = open_notebook(".jfr", NULL);
    for (size_t at = 0; at < JFR_COUNT_OF(cases); at++) {
        jfr_type_spec batch[] = {{.name = "t.Fine"}, cases[at].spec};
        jfr_error err;
        assert_int_equal(jfr_writer_declare(book.writer, batch, 2, NULL, &err), JFR_INVALID);
        assert_non_null(strstr(err.message, cases[at].message));
        assert_int_equal(jfr_writer_find_type(book.writer, "t.Fine"), 0);
    }
    write_note(&book, "still works");
    recording all = close_and_read(&book, JFR_INVALID);
    assert_strings(&all, "text", "still works,|");
    free_recording(&all);
}

TEST(values_that_do_not_fit_are_refused_and_leave_no_trace)
{
    notebook book = open_notebook(".jfr", NULL);
    jfr_writer *writer = book.writer;
    jfr_writer_type setting;
    assert_ok(jfr_writer_declare(writer, &SETTING, 1, &setting, NULL));
    jfr_arg zero = jfr_arg_long(0), symbol = jfr_arg_id(jfr_writer_symbol(writer, "unused"));
    assert_int_equal(jfr_writer_event(writer, book.note, JFR_ARGS(zero, symbol, zero)),
                     JFR_INVALID);
    assert_int_equal(jfr_writer_event(writer, book.note, JFR_ARGS(zero, symbol)), JFR_INVALID);
    assert_int_equal(
        jfr_writer_event(writer, book.note, JFR_ARGS(zero, symbol, jfr_arg_id(0), zero)),
        JFR_INVALID);
    assert_int_equal(jfr_writer_event(writer, 999, JFR_ARGS(zero)), JFR_INVALID);
    assert_int_equal(jfr_writer_event(writer, JFR_SYMBOL, JFR_ARGS(jfr_arg_text(""))), JFR_INVALID);
    assert_int_equal(jfr_writer_event(writer, setting, JFR_ARGS(zero, jfr_arg_long(999))),
                     JFR_INVALID);
    assert_int_equal(
        jfr_writer_intern(writer, JFR_STACK_TRACE, JFR_ARGS(zero, jfr_arg_count(SIZE_MAX))), 0);
    jfr_error err;
    jfr_writer_status(writer, &err);
    assert_string_equal(err.message,
                        "test.Note: value 3, for the field group, should be a jfr_arg_id");
    recording all = close_and_read(&book, JFR_INVALID);
    assert_strings(&all, "text", "|");
    assert_null(type_in(all.chunks[0], "jdk.types.Symbol"));
    free_recording(&all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chunk_declares_only_the_types_that_it_needs),
        cmocka_unit_test(annotations_and_settings_come_back),
        cmocka_unit_test(a_type_that_a_reader_would_not_take_is_refused_with_its_batch),
        cmocka_unit_test(values_that_do_not_fit_are_refused_and_leave_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
