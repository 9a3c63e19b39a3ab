#include "writer/tests/notes.h"

#include "base/cursor.h"
#include "base/format.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>

/* The linker sends the project's allocations here. */
void *__real_malloc(size_t size), *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void *__wrap_malloc(size_t size), *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *old, size_t size);

static long allocations_before_failure = -1;

static bool allocation_fails(void)
{
    return allocations_before_failure >= 0 && allocations_before_failure-- == 0;
}

void *__wrap_malloc(size_t size)
{
    return allocation_fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return allocation_fails() ? NULL : __real_realloc(old, size);
}

static uint64_t metadata_id_of(const jfr_chunk *chunk)
{
    size_t size;
    const uint8_t *bytes = jfr_chunk_bytes(chunk, &size);
    jfr_cursor record = jfr_cursor_over(bytes, size);
    jfr_cursor_take(&record, jfr_load_big_endian(bytes + JFR_HEADER_METADATA, 8));
    for (int field = 0; field < 4; field++)
        jfr_cursor_varint(&record);
    return jfr_cursor_varint(&record);
}

TEST(the_metadata_id_changes_with_the_types_and_only_then)
{
    notebook book = open_notebook(".jfr", NULL);
    for (int chunk = 0; chunk < 3; chunk++) {
        jfr_type_spec late = {.name = "test.Late", .flags = JFR_TYPE_ALWAYS};
        write_note(&book, "a");
        assert_ok(jfr_writer_flush(book.writer, 0, NULL));
        assert_ok(jfr_writer_declare(book.writer, &late, chunk == 2, NULL, NULL));
        assert_ok(jfr_writer_rotate(book.writer, 0, NULL));
    }
    recording all = close_and_read(&book, JFR_OK);
    assert_int_equal(all.count, 3);
    assert_int_equal(metadata_id_of(all.chunks[0]), metadata_id_of(all.chunks[1]));
    assert_int_not_equal(metadata_id_of(all.chunks[1]), metadata_id_of(all.chunks[2]));
    free_recording(&all);
}

TEST(chunks_share_one_clock_and_start_apart_even_if_time_stands_still)
{
    const int64_t rotations[] = {3000000500, 3000000500, 0, 6000000500};
    notebook book = open_notebook(".jfr", &JFR_WRITER_OPTS(.start_ns = 1000, .start_ticks = 500,
                                                           .ticks_per_second = 3000000000));
    for (size_t at = 0; at < JFR_COUNT_OF(rotations); at++) {
        write_note(&book, "a");
        assert_ok(jfr_writer_rotate(book.writer, rotations[at], NULL));
    }
    recording all = close_and_read(&book, JFR_OK);
    assert_int_equal(all.count, 4);
    assert_int_equal(jfr_chunk_get_info(all.chunks[0])->duration_ns, 1000000000);
    for (size_t at = 1; at < all.count; at++) {
        const jfr_chunk_info *info = jfr_chunk_get_info(all.chunks[at]);
        assert_true(info->start_ns > jfr_chunk_get_info(all.chunks[at - 1])->start_ns);
        assert_int_equal(info->start_ns,
                         jfr_chunk_ticks_to_epoch_ns(all.chunks[0], info->start_ticks));
    }
    free_recording(&all);
}

TEST(a_compressed_file_gets_finished_chunks)
{
    const char *const endings[] = {".jfr.gz", ".jfr.lz4"}, *const magics[] = {"\x1f\x8b",
                                                                              "\x04\x22"};
    for (size_t at = 0; at < JFR_COUNT_OF(endings); at++) {
        notebook book = open_notebook(endings[at], NULL);
        write_note(&book, "a");
        assert_ok(jfr_writer_flush(book.writer, 0, NULL));
        assert_int_equal(jfr_writer_get_totals(book.writer).written_bytes, 0);
        assert_ok(jfr_writer_rotate(book.writer, 0, NULL));
        char magic[2];
        FILE *file = fopen(book.path.text, "rb");
        assert_int_equal(fread(magic, 1, sizeof magic, file), sizeof magic);
        fclose(file);
        assert_memory_equal(magic, magics[at], sizeof magic);
        write_note(&book, "b");
        recording all = close_and_read(&book, JFR_OK);
        assert_strings(&all, "text", "a,|b,|");
        free_recording(&all);
    }
}

TEST(a_switch_goes_on_in_another_file_or_stays_if_it_cannot)
{
    notebook book = open_notebook(".jfr", NULL);
    test_path first = book.path;
    uint64_t id = jfr_writer_symbol(book.writer, "kept");
    assert_int_equal(jfr_writer_switch(book.writer, "/no/such/folder/a.jfr", 0, NULL), JFR_IO);
    assert_ok(write_ids(&book, id, 0));
    book.path = make_test_path(".jfr");
    for (int round = 0; round < 2; round++) { /* The second time, to the file in use. */
        assert_ok(jfr_writer_switch(book.writer, book.path.text, 0, NULL));
        assert_ok(write_ids(&book, id, 0));
    }
    recording files[] = {read_recording(first.text), close_and_read(&book, JFR_OK)};
    for (size_t at = 0; at < JFR_COUNT_OF(files); at++) {
        assert_strings(&files[at], "text", "kept,|");
        free_recording(&files[at]);
    }
    unlink(first.text);
}

TEST(a_write_error_is_sticky_and_leaves_the_last_flush_readable)
{
    notebook book = open_notebook(".jfr", NULL);
    write_note(&book, "saved");
    assert_ok(jfr_writer_flush(book.writer, 0, NULL));
    write_note(&book, "lost, for it does not fit");

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    struct rlimit tight = {jfr_writer_get_totals(book.writer).written_bytes + 10, usual.rlim_max};
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    jfr_error err;
    jfr_status status = jfr_writer_flush(book.writer, 0, &err);
    setrlimit(RLIMIT_FSIZE, &usual);

    assert_int_equal(status, JFR_IO);
    assert_int_equal(err.os_error, EFBIG);
    assert_non_null(strstr(err.message, book.path.text));
    assert_int_equal(write_ids(&book, 0, 0), JFR_IO);
    assert_int_equal(jfr_writer_flush(book.writer, 0, NULL), JFR_IO);
    recording all = close_and_read(&book, JFR_IO);
    assert_strings(&all, "text", "saved,|");
    free_recording(&all);
}

static jfr_status collect(void *bytes, const void *chunk, size_t size, jfr_error *err)
{
    jfr_buffer *all = bytes;
    assert_int_equal(jfr_load_big_endian((const uint8_t *)chunk + JFR_HEADER_CHUNK_SIZE, 8), size);
    if (all->capacity - all->size <= size)
        return jfr_fail(err, JFR_LIMIT, "no room");
    jfr_buffer_put(all, chunk, size);
    return JFR_OK;
}

/* Checks nothing until the end, as a caller may. */
static jfr_status write_to_sink(jfr_buffer *out, jfr_error *err)
{
    notebook book = {0};
    JFR_TRY(jfr_writer_open_sink(&book.writer, collect, out, &JFR_WRITER_OPTS(.start_ns = 1), err));
    jfr_writer_declare(book.writer, &NOTE, 1, &book.note, NULL);
    for (int64_t now = 0; now < 3; now++) {
        write_ids(&book, jfr_writer_symbol(book.writer, now ? "\xc0\x80" : "first"), 0);
        jfr_writer_flush(book.writer, now, NULL);
        jfr_writer_rotate(book.writer, now, NULL);
    }
    return jfr_writer_close(book.writer, 3, err);
}

TEST(a_sinks_failure_comes_back_from_close)
{
    jfr_buffer no_room = {0};
    jfr_error err;
    assert_int_equal(write_to_sink(&no_room, &err), JFR_LIMIT);
    assert_string_equal(err.message, "no room");
}

TEST(any_failed_allocation_is_reported_and_spoils_no_chunk)
{
    jfr_buffer good = {0}, tried = {0};
    assert_true(jfr_buffer_reserve(&good, 1 << 16) && jfr_buffer_reserve(&tried, 1 << 16));
    assert_ok(write_to_sink(&good, NULL));
    long failing = 0;
    for (bool failed = true; failed; failing++) {
        tried.size = 0;
        allocations_before_failure = failing;
        jfr_status status = write_to_sink(&tried, NULL);
        failed = allocations_before_failure < 0;
        allocations_before_failure = -1;
        assert_int_equal(status, failed ? JFR_NOMEM : JFR_OK);
        assert_true(memcmp(tried.data, good.data, tried.size) == 0);
    }
    assert_true(failing > 20);
    jfr_buffer_free(&good);
    jfr_buffer_free(&tried);
}

TEST(opening_tells_why_it_failed)
{
    jfr_writer *writer;
    jfr_error err;
    assert_int_equal(jfr_writer_open(&writer, "/no/such/folder/a.jfr", NULL, &err), JFR_IO);
    assert_null(writer);
    assert_int_equal(err.os_error, ENOENT);
    assert_int_equal(
        jfr_writer_open(&writer, "/dev/null", &JFR_WRITER_OPTS(.flags = 1u << 20), NULL),
        JFR_UNSUPPORTED);
    assert_int_equal(
        jfr_writer_open(&writer, "/dev/null", &JFR_WRITER_OPTS(.ticks_per_second = -1), NULL),
        JFR_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_metadata_id_changes_with_the_types_and_only_then),
        cmocka_unit_test(chunks_share_one_clock_and_start_apart_even_if_time_stands_still),
        cmocka_unit_test(a_compressed_file_gets_finished_chunks),
        cmocka_unit_test(a_switch_goes_on_in_another_file_or_stays_if_it_cannot),
        cmocka_unit_test(a_write_error_is_sticky_and_leaves_the_last_flush_readable),
        cmocka_unit_test(a_sinks_failure_comes_back_from_close),
        cmocka_unit_test(any_failed_allocation_is_reported_and_spoils_no_chunk),
        cmocka_unit_test(opening_tells_why_it_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
