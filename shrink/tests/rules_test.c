/* Shrinks recordings that are made for one rule each. */
#include "writer/tests/notes.h"

#include "shrink/shrink.h"

#define SECOND INT64_C(1000000000)
#define START_NS (1700000000 * SECOND)

static const jfr_type_spec OTHER_SPECS[] = {
    {.name = "test.Work",
     .flags = JFR_TYPE_EVENT,
     JFR_FIELDS(JFR_FIELD_START_TIME, JFR_FIELD_DURATION, JFR_FIELD_EVENT_THREAD)},
    {.name = "jdk.ActiveSetting",
     .flags = JFR_TYPE_EVENT,
     JFR_FIELDS(JFR_FIELD_START_TIME, {.name = "id", .type = "long"},
                {.name = "value", .type = "java.lang.String"})},
    {.name = "profiler.LiveObject", .flags = JFR_TYPE_EVENT, JFR_FIELDS(JFR_FIELD_START_TIME)},
    {.name = "jdk.OldObjectSample", .flags = JFR_TYPE_EVENT, JFR_FIELDS(JFR_FIELD_START_TIME)},
    {.name = "jfrkit.Snapshot", .flags = JFR_TYPE_EVENT, JFR_FIELDS(JFR_FIELD_START_TIME)},
    {.name = "jdk.ThreadPark",
     .flags = JFR_TYPE_EVENT,
     JFR_FIELDS(JFR_FIELD_START_TIME, JFR_FIELD_STACK_TRACE)},
    {.name = "test.Idle", .flags = JFR_TYPE_EVENT, JFR_FIELDS(JFR_FIELD_START_TIME)},
};

static jfr_status append_chunk(void *file, const void *chunk, size_t size, jfr_error *err)
{
    (void)err;
    jfr_buffer_put(file, chunk, size);
    return JFR_OK;
}

/* Each chunk has a writer of its own, so its ids start from 1 whatever they meant before. */
static notebook begin_chunk_at(jfr_buffer *file, int64_t ns, int64_t ticks, int64_t rate)
{
    notebook book = {0};
    jfr_writer_opts opts =
        JFR_WRITER_OPTS(.start_ns = START_NS + ns, .start_ticks = ticks, .ticks_per_second = rate);
    assert_ok(jfr_writer_open_sink(&book.writer, append_chunk, file, &opts, NULL));
    for (size_t at = 0; at <= JFR_COUNT_OF(OTHER_SPECS); at++) {
        jfr_type_spec spec = at == 0 ? NOTE : OTHER_SPECS[at - 1];
        spec.flags |= JFR_TYPE_ALWAYS;
        assert_ok(jfr_writer_declare(book.writer, &spec, 1, at == 0 ? &book.note : NULL, NULL));
    }
    return book;
}

static notebook begin_chunk(jfr_buffer *file, int64_t second)
{
    return begin_chunk_at(file, second * SECOND, second * SECOND, SECOND);
}

static void end_chunk(const notebook *book, int64_t second)
{
    assert_ok(jfr_writer_close(book->writer, (second + 1) * SECOND, NULL));
}

static void write_plain(const notebook *book, const char *type, int64_t ticks)
{
    assert_ok(jfr_writer_event(book->writer, jfr_writer_find_type(book->writer, type),
                               JFR_ARGS(jfr_arg_long(ticks))));
}

static void write_work(const notebook *book, const char *thread_name, int64_t ticks, int64_t span)
{
    assert_ok(jfr_writer_define(book->writer, JFR_THREAD, 4242,
                                JFR_ARGS(jfr_arg_text(NULL), jfr_arg_long(4242),
                                         jfr_arg_text(thread_name), jfr_arg_long(1), jfr_arg_id(0),
                                         jfr_arg_long(false))));
    assert_ok(
        jfr_writer_event(book->writer, jfr_writer_find_type(book->writer, "test.Work"),
                         JFR_ARGS(jfr_arg_long(ticks), jfr_arg_long(span), jfr_arg_id(4242))));
}

static void write_setting(const notebook *book, const char *value)
{
    assert_ok(
        jfr_writer_event(book->writer, jfr_writer_find_type(book->writer, "jdk.ActiveSetting"),
                         JFR_ARGS(jfr_arg_long(0), jfr_arg_long(book->note), jfr_arg_text(value))));
}

/* Frees the files. */
static recording shrink_files(jfr_buffer *files, size_t count, jfr_shrink_opts options)
{
    jfr_input inputs[2];
    for (size_t at = 0; at < count; at++)
        inputs[at] = (jfr_input){"input", files[at].data, files[at].size};
    test_path path = make_test_path(".jfr");
    jfr_shrink_totals totals;
    assert_ok(jfr_shrink(&JFR_DATASET_OPTS(.inputs = inputs, .input_count = count, .jobs = 2),
                         &options, path.text, &totals, NULL));
    assert_int_equal(totals.bytes_after, totals.file_bytes);
    for (size_t at = 0; at < count; at++)
        jfr_buffer_free(&files[at]);
    recording all = read_recording(path.text);
    unlink(path.text);
    return all;
}

static recording shrink(jfr_buffer *file)
{
    return shrink_files(file, 1, JFR_SHRINK_OPTS(.join_bytes = 1 << 20));
}

static jfr_event nth_event(const jfr_chunk *chunk, size_t index)
{
    jfr_event event;
    jfr_events events = jfr_chunk_events(chunk);
    for (size_t at = 0; at <= index; at++)
        assert_true(jfr_events_next(&events, &event));
    return event;
}

static uint64_t id_in(const jfr_chunk *chunk, size_t index, const char *field)
{
    jfr_event event = nth_event(chunk, index);
    return jfr_value_field_id(event.value, jfr_type_find_field(event.type, field));
}

static void define_group(const notebook *book, uint64_t id, uint64_t parent, const char *name)
{
    assert_ok(jfr_writer_define(book->writer, JFR_THREAD_GROUP, id,
                                JFR_ARGS(jfr_arg_id(parent), jfr_arg_text(name))));
}

TEST(equal_constants_merge_and_unreachable_ones_go)
{
    jfr_buffer file = {0};
    notebook book = begin_chunk(&file, 0);
    for (uint64_t id = 1000; id < 1004; id += 2) {
        define_group(&book, id, 0, "system");
        define_group(&book, id + 1, id, "main");
        assert_ok(write_ids(&book, 0, id + 1));
    }
    assert_ok(jfr_writer_append_pool(book.writer, JFR_SYMBOL, 1, "\x09\x03\x01x", 4));
    end_chunk(&book, 0);
    recording all = shrink(&file);
    assert_strings(&all, "group.parent.name", "system,system,|");
    assert_int_equal(entries_in(all.chunks[0], "jdk.types.ThreadGroup"), 2);
    assert_int_equal(entries_in(all.chunks[0], "jdk.types.Symbol"), 0);
    assert_null(type_in(all.chunks[0], "test.Idle"));
    free_recording(&all);
}

TEST(the_most_used_constant_gets_a_short_id)
{
    jfr_buffer file = {0};
    notebook book = begin_chunk(&file, 0);
    for (int at = 0; at < 310; at++) {
        char text[16];
        snprintf(text, sizeof text, "%d", JFR_MIN(at, 300));
        write_note(&book, text);
    }
    end_chunk(&book, 0);
    recording all = shrink(&file);
    assert_true(id_in(all.chunks[0], 309, "text") < 128);
    assert_int_equal(entries_in(all.chunks[0], "jdk.types.Symbol"), 301);
    free_recording(&all);
}

TEST(cycles_and_very_long_chains_are_kept)
{
    const uint64_t length = 100000;
    jfr_buffer file = {0};
    notebook book = begin_chunk(&file, 0);
    for (uint64_t id = 1; id <= length; id++)
        define_group(&book, id, id % length + 1, id == length ? "last" : "link");
    assert_ok(write_ids(&book, 0, 1));
    define_group(&book, length + 1, length + 2, "hen");
    define_group(&book, length + 2, length + 1, "egg");
    assert_ok(write_ids(&book, 0, length + 1));
    end_chunk(&book, 0);
    recording all = shrink(&file);
    assert_strings(&all, "group.parent.parent.parent.name", "link,egg,|");
    jfr_value first = jfr_value_get(nth_event(all.chunks[0], 0).value, "group"), link = first;
    for (uint64_t id = 1; id <= length; id++, link = jfr_value_get(link, "parent"))
        assert_true(jfr_string_is(jfr_value_string(jfr_value_get(link, "name")),
                                  id == length ? "last" : "link"));
    assert_ptr_equal(link.data, first.data);
    free_recording(&all);
}

static jfr_buffer two_chunks_with_drift(int64_t drift_ns)
{
    jfr_buffer file = {0};
    for (int second = 0; second < 2; second++) {
        notebook book =
            begin_chunk_at(&file, second * (SECOND + drift_ns), second * SECOND, SECOND);
        write_note(&book, second ? "new" : "old");
        write_note(&book, "both");
        end_chunk(&book, second);
    }
    return file;
}

TEST(chunks_whose_clocks_agree_join_and_share_constants)
{
    jfr_buffer file = two_chunks_with_drift(10000);
    recording all = shrink(&file);
    assert_strings(&all, "text", "old,both,new,both,|");
    assert_int_equal(entries_in(all.chunks[0], "jdk.types.Symbol"), 3);
    assert_int_equal(jfr_chunk_get_info(all.chunks[0])->duration_ns, 2 * SECOND + 10000);
    free_recording(&all);
}

TEST(other_chunks_keep_their_clocks_and_no_id_changes_its_meaning)
{
    jfr_buffer file = two_chunks_with_drift(10001);
    recording all = shrink(&file);
    assert_strings(&all, "text", "old,both,|new,both,|");
    assert_int_equal(jfr_chunk_get_info(all.chunks[1])->start_ns, START_NS + SECOND + 10001);
    assert_int_equal(jfr_chunk_get_info(all.chunks[1])->start_ticks, SECOND);
    assert_int_not_equal(id_in(all.chunks[0], 0, "text"), id_in(all.chunks[1], 0, "text"));
    assert_int_equal(id_in(all.chunks[0], 1, "text"), id_in(all.chunks[1], 1, "text"));
    free_recording(&all);
}

TEST(chunks_do_not_join_beyond_the_size_asked_for)
{
    jfr_buffer file = two_chunks_with_drift(0);
    recording all = shrink_files(&file, 1, JFR_SHRINK_OPTS(.flags = JFR_SHRINK_NO_JOIN));
    assert_int_equal(all.count, 2);
    free_recording(&all);
}

TEST(chunks_with_other_settings_or_with_two_snapshots_stay_apart)
{
    const char *const settings[] = {"10 ms", "10 ms", "20 ms", NULL, NULL};
    jfr_buffer file = {0};
    for (int second = 0; second < 5; second++) {
        notebook book = begin_chunk(&file, second);
        if (settings[second])
            write_setting(&book, settings[second]);
        else
            write_plain(&book, "profiler.LiveObject", 0);
        end_chunk(&book, second);
    }
    recording all = shrink(&file);
    assert_strings(&all, "value", "10 ms,10 ms,|20 ms,,|,|");
    assert_int_equal(jfr_value_long(jfr_value_get(nth_event(all.chunks[0], 0).value, "id")),
                     jfr_type_id(type_in(all.chunks[0], "test.Note")));
    free_recording(&all);
}

TEST(a_renamed_thread_gets_a_new_id_with_the_same_low_bits)
{
    const char *const names[] = {"old", "old", "new"};
    jfr_buffer file = {0};
    for (int second = 0; second < 3; second++) {
        notebook book = begin_chunk(&file, second);
        write_work(&book, names[second], 0, 0);
        end_chunk(&book, second);
    }
    recording all = shrink(&file);
    assert_strings(&all, "eventThread.javaName", "old,old,|new,|");
    assert_int_equal(id_in(all.chunks[0], 0, "eventThread"), 4242);
    assert_int_equal(id_in(all.chunks[1], 0, "eventThread"), (UINT64_C(1) << 32) + 4242);
    jfr_value plain =
        jfr_chunk_constant(all.chunks[1], type_in(all.chunks[1], "java.lang.Thread"), 4242);
    assert_true(jfr_string_is(jfr_value_string(jfr_value_get(plain, "javaName")), "new"));
    free_recording(&all);
}

TEST(an_id_that_only_an_earlier_chunk_defines_still_points_there)
{
    jfr_buffer file = {0};
    notebook book = begin_chunk(&file, 0);
    define_group(&book, 5000, 0, "earlier");
    assert_ok(write_ids(&book, 0, 5000));
    end_chunk(&book, 0);
    book = begin_chunk(&file, 1);
    assert_ok(write_ids(&book, 0, 5000));
    assert_ok(write_ids(&book, 0, 6000));
    assert_int_equal(jfr_writer_close(book.writer, 2 * SECOND, NULL), JFR_INVALID);
    recording all = shrink(&file);
    assert_strings(&all, "group.name", "earlier,|,,|");
    assert_int_equal(id_in(all.chunks[1], 0, "group"), id_in(all.chunks[0], 0, "group"));
    assert_int_equal(id_in(all.chunks[1], 1, "group"), 0);
    free_recording(&all);
}

TEST(a_stack_stays_in_its_chunk_if_a_later_lock_event_borrows_it)
{
    static const uint8_t two_empty_stacks[] = {77, false, 0, 78, true, 0};
    jfr_buffer file = {0};
    notebook book = begin_chunk(&file, 0);
    assert_ok(jfr_writer_append_pool(book.writer, JFR_STACK_TRACE, 2, two_empty_stacks,
                                     sizeof two_empty_stacks));
    end_chunk(&book, 0);
    book = begin_chunk(&file, 1);
    assert_ok(jfr_writer_event(book.writer, jfr_writer_find_type(book.writer, "jdk.ThreadPark"),
                               JFR_ARGS(jfr_arg_long(0), jfr_arg_id(78))));
    assert_int_equal(jfr_writer_close(book.writer, 2 * SECOND, NULL), JFR_INVALID);
    recording all = shrink(&file);
    assert_int_equal(entries_in(all.chunks[0], "jdk.types.StackTrace"), 1);
    jfr_value stack =
        jfr_chunk_constant(all.chunks[0], type_in(all.chunks[0], "jdk.types.StackTrace"),
                           id_in(all.chunks[1], 0, "stackTrace"));
    assert_true(jfr_value_long(jfr_value_get(stack, "truncated")));
    free_recording(&all);
}

TEST(a_merge_has_one_clock_distinct_starts_and_the_same_times)
{
    jfr_buffer files[2] = {0};
    const int64_t rates[] = {1000000, 2500000000};
    for (int at = 0; at < 2; at++) {
        notebook book = begin_chunk_at(&files[at], 0, 777 + at, rates[at]);
        write_work(&book, at ? "second" : "first", 777 + at + 2 * rates[at], rates[at] / 4);
        end_chunk(&book, 3);
    }
    recording all = shrink_files(files, 2, JFR_SHRINK_OPTS(.join_bytes = 1 << 20));
    assert_strings(&all, "eventThread.javaName", "first,|second,|");
    for (int at = 0; at < 2; at++) {
        jfr_event event = nth_event(all.chunks[at], 0);
        int64_t ticks = jfr_value_long(jfr_event_get(&event, "startTime"));
        assert_int_equal(jfr_event_start_ns(&event), START_NS + 2 * SECOND);
        assert_int_equal(jfr_chunk_ticks_to_epoch_ns(all.chunks[0], ticks), START_NS + 2 * SECOND);
        assert_int_equal(jfr_value_ns(jfr_event_get(&event, "duration")), SECOND / 4);
    }
    assert_int_not_equal(jfr_chunk_get_info(all.chunks[0])->start_ns,
                         jfr_chunk_get_info(all.chunks[1])->start_ns);
    /* Or the JDK would show the first thread 4242 for both. */
    assert_int_not_equal(jfr_type_id(type_in(all.chunks[0], "java.lang.Thread")),
                         jfr_type_id(type_in(all.chunks[1], "java.lang.Thread")));
    free_recording(&all);
}

TEST(a_merge_gives_two_event_types_with_one_id_two_ids)
{
    jfr_buffer files[2] = {0};
    for (int at = 0; at < 2; at++) {
        notebook book = begin_chunk(&files[at], 100 * at);
        jfr_type_spec spec = NOTE;
        spec.name = at ? "test.Second" : "test.First";
        assert_ok(jfr_writer_declare(book.writer, &spec, 1, &book.note, NULL));
        write_setting(&book, "on");
        write_note(&book, "a");
        end_chunk(&book, 100 * at);
    }
    recording all = shrink_files(files, 2, JFR_SHRINK_OPTS(.flags = JFR_SHRINK_NO_JOIN));
    uint64_t ids[2];
    for (int at = 0; at < 2; at++) {
        ids[at] = jfr_type_id(nth_event(all.chunks[at], 1).type);
        assert_int_equal(jfr_value_long(jfr_value_get(nth_event(all.chunks[at], 0).value, "id")),
                         ids[at]);
    }
    assert_int_not_equal(ids[0], ids[1]);
    free_recording(&all);
}

static size_t old_objects_left(bool ends_with_empty_snapshot)
{
    jfr_buffer file = {0};
    for (int second = 0; second < 3; second++) {
        notebook book = begin_chunk(&file, second);
        for (int count = 0; second < 2 && count < 3 - second; count++)
            write_plain(&book, "jdk.OldObjectSample", second * SECOND);
        write_plain(&book, ends_with_empty_snapshot ? "jfrkit.Snapshot" : "test.Idle",
                    second * SECOND);
        end_chunk(&book, second);
    }
    recording all = shrink_files(&file, 1, JFR_SHRINK_OPTS(.flags = JFR_SHRINK_LAST_OLD_OBJECTS));
    size_t count = 0;
    jfr_event event;
    for (jfr_events events = jfr_chunk_events(all.chunks[0]); jfr_events_next(&events, &event);)
        count += strcmp(jfr_type_name(event.type), "jdk.OldObjectSample") == 0;
    free_recording(&all);
    return count;
}

TEST(the_last_old_objects_are_those_of_the_latest_dump_even_an_empty_one)
{
    assert_int_equal(old_objects_left(false), 2);
    assert_int_equal(old_objects_left(true), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_constants_merge_and_unreachable_ones_go),
        cmocka_unit_test(the_most_used_constant_gets_a_short_id),
        cmocka_unit_test(cycles_and_very_long_chains_are_kept),
        cmocka_unit_test(chunks_whose_clocks_agree_join_and_share_constants),
        cmocka_unit_test(other_chunks_keep_their_clocks_and_no_id_changes_its_meaning),
        cmocka_unit_test(chunks_do_not_join_beyond_the_size_asked_for),
        cmocka_unit_test(chunks_with_other_settings_or_with_two_snapshots_stay_apart),
        cmocka_unit_test(a_renamed_thread_gets_a_new_id_with_the_same_low_bits),
        cmocka_unit_test(an_id_that_only_an_earlier_chunk_defines_still_points_there),
        cmocka_unit_test(a_stack_stays_in_its_chunk_if_a_later_lock_event_borrows_it),
        cmocka_unit_test(a_merge_has_one_clock_distinct_starts_and_the_same_times),
        cmocka_unit_test(a_merge_gives_two_event_types_with_one_id_two_ids),
        cmocka_unit_test(the_last_old_objects_are_those_of_the_latest_dump_even_an_empty_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
