#include "reader/tests/recordings.h"

#include <unistd.h>

static const char *const jdk_recordings[] = {"jdk11", "jdk17", "jdk25", "jdk25-killed"};

static jfr_event find_order(const jfr_chunk *chunk, int64_t number)
{
    jfr_event event = {0};
    for (jfr_events events = jfr_chunk_events(chunk); jfr_events_next(&events, &event);) {
        if (strcmp(jfr_type_name(event.type), "example.Order") == 0 &&
            jfr_value_long(jfr_event_get(&event, "number")) == number)
            return event;
    }
    fail();
    return event;
}

static bool has_text(const jfr_event *event, const char *path, const char *text)
{
    return jfr_string_is(jfr_value_string(jfr_event_get(event, path)), text);
}

/* The values are those that testdata/programs/Sampler.java stores. */
TEST(every_type_of_field_reads_as_it_was_written)
{
    for (size_t at = 0; at < JFR_COUNT_OF(jdk_recordings); at++) {
        jfr_chunk *chunk = first_chunk(jdk_recordings[at]);
        jfr_event order = find_order(chunk, 6);
        assert_int_equal(jfr_value_long(jfr_event_get(&order, "paid")), 1);
        assert_int_equal(jfr_value_long(jfr_event_get(&order, "priority")), -6);
        assert_int_equal(jfr_value_long(jfr_event_get(&order, "grade")), 0xe9);
        assert_int_equal(jfr_value_long(jfr_event_get(&order, "shelf")), -600);
        assert_true(jfr_value_double(jfr_event_get(&order, "share")) == 1.5);
        assert_true(jfr_value_double(jfr_event_get(&order, "price")) == -9.0);
        assert_int_equal(jfr_value_ns(jfr_event_get(&order, "delay")), 6000000);
        assert_int_equal(jfr_value_ns(jfr_event_get(&order, "due")), 1700000000006000000);
        assert_int_equal(jfr_field_meaning(jfr_type_find_field(order.type, "size")),
                         JFR_MEANING_BYTES);
        assert_true(has_text(&order, "customer", "Zo\xc3\xab \xf0\x9f\x98\x80 6"));
        assert_true(has_text(&order, "kind.name", "[Ljava/lang/String;"));
        assert_true(has_text(&order, "clerk.javaName", "main"));
        assert_string_equal(
            jfr_annotation_value(jfr_type_find_annotation(order.type, "jdk.jfr.Category"),
                                 "value-1"),
            "Shop");

        const jfr_chunk_info *info = jfr_chunk_get_info(chunk);
        assert_in_range(jfr_event_start_ns(&order), info->start_ns,
                        info->start_ns + info->duration_ns);
        assert_int_equal(jfr_chunk_damage(chunk, NULL), JFR_OK);
        jfr_chunk_free(chunk);
    }
}

TEST(null_and_empty_strings_differ)
{
    jfr_chunk *chunk = first_chunk("jdk17");
    jfr_event null = find_order(chunk, 1), empty = find_order(chunk, 2);
    assert_int_equal(jfr_event_get(&null, "customer").kind, JFR_KIND_NULL);
    assert_non_null(jfr_value_string(jfr_event_get(&empty, "customer")).data);
    assert_int_equal(jfr_value_string(jfr_event_get(&empty, "customer")).size, 0);
    jfr_chunk_free(chunk);
}

TEST(what_is_not_there_is_null_all_the_way)
{
    jfr_chunk *chunk = first_chunk("jdk17");
    jfr_event order = find_order(chunk, 1);
    const jfr_type *missing = jfr_schema_find_type(jfr_chunk_schema(chunk), "no.Such");
    const jfr_type *thread = jfr_schema_find_type(jfr_chunk_schema(chunk), "java.lang.Thread");
    assert_null(jfr_field_type(jfr_type_find_field(missing, "x")));
    assert_int_equal(jfr_event_get(&order, "number.deeper").kind, JFR_KIND_NULL);
    assert_int_equal(jfr_chunk_constant(chunk, thread, 987654321).kind, JFR_KIND_NULL);
    assert_int_equal(jfr_value_field(order.value, jfr_type_field(thread, 0)).kind, JFR_KIND_NULL);
    assert_int_equal(jfr_chunk_damage(chunk, NULL), JFR_OK);
    jfr_chunk_free(chunk);
}

TEST(ticks_convert_without_overflow)
{
    jfr_chunk *chunk = first_chunk("jdk17");
    const jfr_chunk_info *info = jfr_chunk_get_info(chunk);
    int64_t year_ticks = info->ticks_per_second * 365 * 86400,
            year_ns = INT64_C(365) * 86400 * 1000000000;
    assert_int_equal(jfr_chunk_ticks_to_duration_ns(chunk, year_ticks), year_ns);
    for (int64_t ticks = 0; ticks < year_ticks; ticks += 1 + ticks / 4096)
        assert_int_equal(jfr_chunk_ticks_to_duration_ns(chunk, ticks),
                         (int64_t)((__int128_t)ticks * 1000000000 /
                                   jfr_chunk_get_info(chunk)->ticks_per_second));
    assert_int_equal(jfr_chunk_ticks_to_epoch_ns(chunk, info->start_ticks - year_ticks),
                     info->start_ns - year_ns);
    jfr_chunk_free(chunk);
}

TEST(a_killed_jvm_leaves_an_unfinished_chunk_that_is_no_damage)
{
    jfr_reader *reader = open_recording("jdk25-killed", NULL);
    jfr_chunk *chunk, *none;
    assert_int_equal(jfr_reader_next(reader, &chunk, NULL), JFR_OK);
    assert_false(jfr_chunk_get_info(chunk)->finished);
    assert_int_equal(jfr_reader_next(reader, &none, NULL), JFR_END);
    jfr_chunk_free(chunk);
    jfr_reader_close(reader);
}

TEST(chunks_past_the_limit_are_refused_one_by_one)
{
    jfr_reader *reader = open_recording("jdk17", &JFR_READER_OPTS(.max_chunk_bytes = 1000));
    jfr_chunk *chunk;
    jfr_error err;
    assert_int_equal(jfr_reader_next(reader, &chunk, &err), JFR_LIMIT);
    assert_null(chunk);
    assert_non_null(strstr(err.message, "chunk 1 at offset 0"));
    jfr_reader_close(reader);
}

TEST(a_file_that_shrinks_before_a_chunk_is_loaded_gives_an_error)
{
    jfr_chunk *chunk = first_chunk("jdk17");
    size_t size;
    const uint8_t *bytes = jfr_chunk_bytes(chunk, &size);
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_int_equal(pwrite(fileno(file), bytes, size, 0), size);
    jfr_chunk_free(chunk);

    jfr_reader *reader;
    jfr_reader_opts opts = JFR_READER_OPTS(.flags = JFR_READER_DEFER_LOAD);
    assert_int_equal(jfr_reader_open_fd(&reader, fileno(file), "shrinking", &opts, NULL), JFR_OK);
    assert_int_equal(jfr_reader_next(reader, &chunk, NULL), JFR_OK);
    assert_int_equal(ftruncate(fileno(file), (off_t)size / 2), 0);
    assert_int_equal(jfr_chunk_load(chunk, NULL), JFR_TRUNCATED);
    jfr_chunk_free(chunk);
    jfr_reader_close(reader);
    fclose(file);
}

TEST(a_chunk_past_4_gib_is_read)
{
    const off_t far = (off_t)5 << 30;
    jfr_chunk *chunk = first_chunk("jdk17");
    size_t size;
    const uint8_t *bytes = jfr_chunk_bytes(chunk, &size);
    FILE *file = tmpfile();
    assert_non_null(file);
    /* Chunks that are never loaded need only their two ends, so the file stays sparse. */
    uint8_t header[68 + 2], last[2] = {2, 1};
    const uint64_t hollow_bytes = 1 << 30;
    memcpy(header, bytes, 68);
    memcpy(header + 68, (uint8_t[]){2, 0}, 2);
    jfr_store_big_endian(header + 8, hollow_bytes, 8);
    jfr_store_big_endian(header + 16, hollow_bytes - sizeof last, 8);
    jfr_store_big_endian(header + 24, 68, 8);
    for (off_t at = 0; at < far; at += hollow_bytes) {
        assert_int_equal(pwrite(fileno(file), header, sizeof header, at), sizeof header);
        assert_int_equal(pwrite(fileno(file), last, sizeof last, at + hollow_bytes - sizeof last),
                         sizeof last);
    }
    assert_int_equal(pwrite(fileno(file), bytes, size, far), size);

    jfr_reader *reader;
    jfr_reader_opts opts = JFR_READER_OPTS(.flags = JFR_READER_DEFER_LOAD);
    assert_int_equal(jfr_reader_open_fd(&reader, fileno(file), "large", &opts, NULL), JFR_OK);
    for (int count = 0; count < 6; count++) {
        jfr_chunk_free(chunk);
        assert_int_equal(jfr_reader_next(reader, &chunk, NULL), JFR_OK);
    }
    assert_int_equal(jfr_chunk_get_info(chunk)->offset_bytes, far);
    assert_int_equal(jfr_chunk_load(chunk, NULL), JFR_OK);
    jfr_event order = find_order(chunk, 3);
    assert_true(has_text(&order, "clerk.javaName", "main"));
    jfr_chunk_free(chunk);
    jfr_reader_close(reader);
    fclose(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_of_field_reads_as_it_was_written),
        cmocka_unit_test(null_and_empty_strings_differ),
        cmocka_unit_test(what_is_not_there_is_null_all_the_way),
        cmocka_unit_test(ticks_convert_without_overflow),
        cmocka_unit_test(a_killed_jvm_leaves_an_unfinished_chunk_that_is_no_damage),
        cmocka_unit_test(chunks_past_the_limit_are_refused_one_by_one),
        cmocka_unit_test(a_file_that_shrinks_before_a_chunk_is_loaded_gives_an_error),
        cmocka_unit_test(a_chunk_past_4_gib_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
