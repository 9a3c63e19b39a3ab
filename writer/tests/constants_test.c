#include "writer/tests/notes.h"

static jfr_status define_group(jfr_writer *writer, uint64_t id, uint64_t parent, const char *name)
{
    return jfr_writer_define(writer, JFR_THREAD_GROUP, id,
                             JFR_ARGS(jfr_arg_id(parent), jfr_arg_text(name)));
}

static void pass_a_chunk(const notebook *book)
{
    assert_ok(write_ids(book, 0, 0));
    assert_ok(jfr_writer_rotate(book->writer, 0, NULL));
}

TEST(a_chunk_holds_what_its_events_reach_once)
{
    notebook book = open_notebook(".jfr", NULL);
    jfr_writer_symbol(book.writer, "never used");
    write_note(&book, "a");
    assert_ok(jfr_writer_flush(book.writer, 0, NULL));
    write_note(&book, "a");
    write_note(&book, "b");
    assert_ok(jfr_writer_rotate(book.writer, 0, NULL));
    write_note(&book, "a");
    recording all = close_and_read(&book, JFR_OK);
    assert_strings(&all, "text", "a,a,b,|a,|");
    assert_int_equal(entries_in(all.chunks[0], "jdk.types.Symbol"), 2);
    assert_int_equal(entries_in(all.chunks[1], "jdk.types.Symbol"), 1);
    free_recording(&all);
}

TEST(a_constant_expires_after_a_chunk_without_use_and_its_id_is_not_given_again)
{
    notebook book = open_notebook(".jfr", NULL);
    uint64_t id = jfr_writer_symbol(book.writer, "a");
    pass_a_chunk(&book);
    assert_true(jfr_writer_has(book.writer, JFR_SYMBOL, id));
    pass_a_chunk(&book);
    assert_false(jfr_writer_has(book.writer, JFR_SYMBOL, id));
    assert_int_not_equal(jfr_writer_symbol(book.writer, "b"), id);
    recording all = close_and_read(&book, JFR_OK);
    free_recording(&all);
}

TEST(a_retained_constant_keeps_what_it_refers_to_until_released)
{
    notebook book = open_notebook(".jfr", NULL);
    assert_ok(define_group(book.writer, 1, 0, "root"));
    assert_ok(define_group(book.writer, 2, 1, "middle"));
    assert_ok(define_group(book.writer, 3, 2, "leaf"));
    assert_ok(jfr_writer_retain(book.writer, JFR_THREAD_GROUP, 3));
    for (int chunk = 0; chunk < 3; chunk++)
        pass_a_chunk(&book);
    assert_ok(write_ids(&book, 0, 3));
    assert_ok(jfr_writer_release(book.writer, JFR_THREAD_GROUP, 3));
    pass_a_chunk(&book);
    pass_a_chunk(&book);
    assert_false(jfr_writer_has(book.writer, JFR_THREAD_GROUP, 1));
    recording all = close_and_read(&book, JFR_OK);
    assert_strings(&all, "group.parent.parent.name", ",|,|,|root,,|,|");
    assert_int_equal(entries_in(all.chunks[0], "jdk.types.ThreadGroup"), 0);
    free_recording(&all);
}

TEST(an_id_cannot_get_another_meaning_in_the_next_chunk)
{
    notebook book = open_notebook(".jfr", NULL);
    assert_ok(define_group(book.writer, 7, 0, "old"));
    assert_ok(write_ids(&book, 0, 7));
    assert_ok(jfr_writer_rotate(book.writer, 0, NULL));
    assert_ok(define_group(book.writer, 7, 0, "old"));
    assert_int_equal(define_group(book.writer, 7, 0, "new"), JFR_INVALID);
    assert_ok(write_ids(&book, 0, 7));
    recording all = close_and_read(&book, JFR_INVALID);
    assert_strings(&all, "group.name", "old,|old,|");
    free_recording(&all);
}

TEST(constants_may_form_a_cycle_and_be_defined_after_their_use)
{
    notebook book = open_notebook(".jfr", NULL);
    uint64_t first = jfr_writer_new_id(book.writer, JFR_THREAD_GROUP);
    uint64_t second = jfr_writer_intern(book.writer, JFR_THREAD_GROUP,
                                        JFR_ARGS(jfr_arg_id(first), jfr_arg_text("second")));
    assert_ok(write_ids(&book, 0, second));
    assert_ok(jfr_writer_flush(book.writer, 0, NULL));
    assert_ok(define_group(book.writer, first, second, "first"));
    recording all = close_and_read(&book, JFR_OK);
    assert_strings(&all, "group.parent.parent.parent.name", "first,|");
    free_recording(&all);
}

TEST(ids_of_the_writer_and_of_the_caller_do_not_mix)
{
    notebook book = open_notebook(".jfr", NULL);
    assert_ok(define_group(book.writer, 5, 0, "mine"));
    assert_int_equal(jfr_writer_new_id(book.writer, JFR_THREAD_GROUP), 0);
    jfr_writer_symbol(book.writer, "the writer's");
    assert_int_equal(jfr_writer_define(book.writer, JFR_SYMBOL, 5, JFR_ARGS(jfr_arg_text("mine"))),
                     JFR_INVALID);
    recording all = close_and_read(&book, JFR_INVALID);
    free_recording(&all);
}

TEST(an_id_that_stays_undefined_is_reported)
{
    notebook book = open_notebook(".jfr", NULL);
    assert_ok(write_ids(&book, 0, 42));
    assert_ok(jfr_writer_rotate(book.writer, 0, NULL));
    jfr_error err;
    assert_int_equal(jfr_writer_status(book.writer, &err), JFR_INVALID);
    assert_string_equal(err.message, "jdk.types.ThreadGroup: the id 42 is used but not defined");
    recording all = close_and_read(&book, JFR_INVALID);
    free_recording(&all);
}

/* Group n has the parent n - 1. */
static void resolve_group(void *calls, jfr_writer *writer, jfr_writer_type type, uint64_t id)
{
    assert_int_equal(type, JFR_THREAD_GROUP);
    ++*(int *)calls;
    assert_ok(define_group(writer, id, id - 1, id == 1 ? "root" : "other"));
}

TEST(the_resolver_is_asked_once_for_what_is_reached)
{
    int calls = 0;
    notebook book = open_notebook(
        ".jfr", &JFR_WRITER_OPTS(.resolve = resolve_group, .resolve_context = &calls));
    for (int chunk = 0; chunk < 2; chunk++) {
        assert_ok(write_ids(&book, 0, 3));
        assert_ok(jfr_writer_rotate(book.writer, 0, NULL));
    }
    recording all = close_and_read(&book, JFR_OK);
    assert_int_equal(calls, 3);
    assert_strings(&all, "group.parent.parent.name", "root,|root,|");
    free_recording(&all);
}

static void resolve_by_flushing(void *context, jfr_writer *writer, jfr_writer_type type,
                                uint64_t id)
{
    (void)context, (void)type, (void)id;
    assert_int_equal(jfr_writer_flush(writer, 0, NULL), JFR_INVALID);
    assert_int_equal(jfr_writer_close(writer, 0, NULL), JFR_INVALID);
}

TEST(a_resolver_may_not_flush)
{
    notebook book = open_notebook(".jfr", &JFR_WRITER_OPTS(.resolve = resolve_by_flushing));
    assert_ok(write_ids(&book, 0, 3));
    recording all = close_and_read(&book, JFR_INVALID);
    free_recording(&all);
}

TEST(an_enumeration_is_written_whole)
{
    const jfr_type_spec spec = {.name = "test.State",
                                .flags = JFR_TYPE_EVENT,
                                JFR_FIELDS(JFR_FIELD_START_TIME, {.name = "state",
                                                                  .type = "jdk.types.ThreadState",
                                                                  .flags = JFR_FIELD_CONSTANT})};
    notebook book = open_notebook(".jfr", NULL);
    jfr_writer_type type;
    assert_ok(jfr_writer_declare(book.writer, &spec, 1, &type, NULL));
    for (int chunk = 0; chunk < 3; chunk++)
        pass_a_chunk(&book);
    assert_ok(jfr_writer_event(book.writer, type,
                               JFR_ARGS(jfr_arg_long(0), jfr_arg_id(JFR_THREAD_STATE_DEFAULT))));
    recording all = close_and_read(&book, JFR_OK);
    assert_strings(&all, "state", ",|,|,|STATE_DEFAULT,|");
    assert_int_equal(entries_in(all.chunks[3], "jdk.types.ThreadState"), 3);
    free_recording(&all);
}

TEST(a_symbol_is_standard_utf8_with_tag_3_even_when_empty)
{
    notebook book = open_notebook(".jfr", NULL);
    write_note(&book, "");
    write_note(&book, "\xed\xa0\xbd\xed\xb8\x80");
    recording all = close_and_read(&book, JFR_OK);
    const jfr_pool *pool =
        jfr_chunk_pool(all.chunks[0], type_in(all.chunks[0], "jdk.types.Symbol"));
    size_t size;
    assert_memory_equal(jfr_pool_entry_bytes(pool, jfr_pool_find(pool, 1), &size), "\3\0", 2);
    assert_memory_equal(jfr_pool_entry_bytes(pool, jfr_pool_find(pool, 2), &size),
                        "\3\4\xf0\x9f\x98\x80", 6);
    free_recording(&all);
}

TEST(memory_stays_flat_while_new_constants_keep_coming)
{
    jfr_writer *writer;
    assert_ok(jfr_writer_open(&writer, "/dev/null", NULL, NULL));
    notebook book = {.writer = writer};
    assert_ok(jfr_writer_declare(writer, &NOTE, 1, &book.note, NULL));
    uint64_t early_bytes = 0;
    for (int chunk = 0; chunk < 100; chunk++) {
        for (int at = 0; at < 1000; at++) {
            char text[32];
            snprintf(text, sizeof text, "%03d-%04d", chunk, at);
            write_note(&book, text);
        }
        assert_ok(jfr_writer_rotate(writer, chunk, NULL));
        if (chunk == 20)
            early_bytes = jfr_writer_get_totals(writer).memory_bytes;
    }
    assert_int_equal(jfr_writer_get_totals(writer).memory_bytes, early_bytes);
    assert_ok(jfr_writer_close(writer, 100, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chunk_holds_what_its_events_reach_once),
        cmocka_unit_test(
            a_constant_expires_after_a_chunk_without_use_and_its_id_is_not_given_again),
        cmocka_unit_test(a_retained_constant_keeps_what_it_refers_to_until_released),
        cmocka_unit_test(an_id_cannot_get_another_meaning_in_the_next_chunk),
        cmocka_unit_test(constants_may_form_a_cycle_and_be_defined_after_their_use),
        cmocka_unit_test(ids_of_the_writer_and_of_the_caller_do_not_mix),
        cmocka_unit_test(an_id_that_stays_undefined_is_reported),
        cmocka_unit_test(the_resolver_is_asked_once_for_what_is_reached),
        cmocka_unit_test(a_resolver_may_not_flush),
        cmocka_unit_test(an_enumeration_is_written_whole),
        cmocka_unit_test(a_symbol_is_standard_utf8_with_tag_3_even_when_empty),
        cmocka_unit_test(memory_stays_flat_while_new_constants_keep_coming),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
