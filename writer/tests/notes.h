/* A fixture: a writer on a file, with an event "test.Note" that has a symbol and a thread group. */
#ifndef JFRKIT_WRITER_TESTS_NOTES_H
#define JFRKIT_WRITER_TESTS_NOTES_H

#include "writer/tests/support.h"

#include "base/text.h"

static const jfr_type_spec NOTE = {
    .name = "test.Note",
    .flags = JFR_TYPE_EVENT,
    JFR_FIELDS(JFR_FIELD_START_TIME,
               {.name = "text", .type = "jdk.types.Symbol", .flags = JFR_FIELD_CONSTANT},
               {.name = "group", .type = "jdk.types.ThreadGroup", .flags = JFR_FIELD_CONSTANT})};

typedef struct {
    test_path path;
    jfr_writer *writer;
    jfr_writer_type note;
} notebook;

static inline notebook open_notebook(const char *ending, const jfr_writer_opts *opts)
{
    notebook book = {.path = make_test_path(ending)};
    assert_ok(jfr_writer_open(&book.writer, book.path.text, opts, NULL));
    assert_ok(jfr_writer_declare(book.writer, &NOTE, 1, &book.note, NULL));
    return book;
}

static inline jfr_status write_ids(const notebook *book, uint64_t symbol, uint64_t group)
{
    return jfr_writer_event(book->writer, book->note,
                            JFR_ARGS(jfr_arg_long(0), jfr_arg_id(symbol), jfr_arg_id(group)));
}

static inline void write_note(const notebook *book, const char *text)
{
    assert_ok(write_ids(book, jfr_writer_symbol(book->writer, text), 0));
}

static inline recording close_and_read(const notebook *book, jfr_status expected)
{
    assert_int_equal(jfr_writer_close(book->writer, 0, NULL), expected);
    recording all = read_recording(book->path.text);
    unlink(book->path.text);
    return all;
}

/* The string at this path in each event, with "," after each event and "|" after each chunk. */
static inline void assert_strings(const recording *all, const char *path, const char *expected)
{
    jfr_buffer found = {0};
    for (size_t at = 0; at < all->count; at++) {
        jfr_event event;
        for (jfr_events events = jfr_chunk_events(all->chunks[at]);
             jfr_events_next(&events, &event);)
            jfr_buffer_printf(&found, "%.*s,",
                              JFR_STRING_ARGS(jfr_value_string(jfr_event_get(&event, path))));
        jfr_buffer_put_u8(&found, '|');
    }
    assert_string_equal(jfr_buffer_text(&found), expected);
    jfr_buffer_free(&found);
}

static inline const jfr_type *type_in(const jfr_chunk *chunk, const char *name)
{
    return jfr_schema_find_type(jfr_chunk_schema(chunk), name);
}

static inline size_t entries_in(const jfr_chunk *chunk, const char *type_name)
{
    const jfr_pool *pool = jfr_chunk_pool(chunk, type_in(chunk, type_name));
    return pool ? jfr_pool_stored_count(pool) : 0;
}

#endif
