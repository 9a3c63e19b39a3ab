/* The fast ways of reading must agree with the plain one, on whole and on damaged chunks. */
#include "base/hash.h"
#include "base/varint_bulk.h"
#include "reader/query.h"
#include "reader/sum.h"
#include "reader/tests/recordings.h"

enum {
    COLUMNS = 3,
    TAGS = 64,
};

typedef struct {
    const jfr_field *fields[COLUMNS];
} choice;

/* Neither depends on the order of the events, nor on how they were grouped. */
typedef struct {
    uint64_t count, keys, sums;
} row_digest;

static void take_row(void *context, const jfr_row *row, uint64_t count)
{
    row_digest *digest = context;
    uint64_t key = jfr_hash_bytes(row->columns + 1, (COLUMNS - 1) * sizeof *row->columns, row->tag);
    digest->count += count;
    digest->keys += key * count;
    digest->sums += key * (uint64_t)row->columns[0];
}

static int64_t plain_column(jfr_value object, const jfr_field *field)
{
    if (jfr_field_is_constant(field))
        return (int64_t)jfr_value_field_id(object, field);
    jfr_value value = jfr_value_field(object, field);
    return jfr_type_kind(jfr_field_type(field)) <= JFR_KIND_LONG ? jfr_value_long(value) : 0;
}

static jfr_query *random_query(const jfr_schema *schema, choice *choices, uint64_t *seed)
{
    jfr_query *query;
    assert_int_equal(jfr_query_new(&query, schema, NULL), JFR_OK);
    uint32_t selected = 0;
    for (size_t at = 0; at < jfr_schema_type_count(schema); at++) {
        const jfr_type *type = jfr_schema_type(schema, at);
        for (size_t column = 0; column < COLUMNS; column++)
            choices[at].fields[column] =
                jfr_type_field(type, test_random(seed) % (jfr_type_field_count(type) + 1));
        if (jfr_type_is_event(type) && selected++ < UINT8_MAX)
            assert_int_equal(
                jfr_query_select(query, type, at % TAGS, choices[at].fields, COLUMNS, NULL),
                JFR_OK);
    }
    return query;
}

static row_digest digest_rows(const jfr_chunk *chunk, const jfr_query *query,
                              size_t (*next_rows)(jfr_events *, const jfr_query *, jfr_row *,
                                                  size_t))
{
    row_digest digest = {0};
    jfr_events events = jfr_chunk_events(chunk);
    jfr_row rows[7];
    for (size_t count; (count = next_rows(&events, query, rows, JFR_COUNT_OF(rows))) > 0;) {
        for (size_t at = 0; at < count; at++)
            take_row(&digest, &rows[at], 1);
    }
    return digest;
}

static row_digest digest_values(const jfr_chunk *chunk, const choice *choices)
{
    row_digest digest = {0};
    jfr_event event;
    for (jfr_events events = jfr_chunk_events(chunk); jfr_events_next(&events, &event);) {
        size_t index = jfr_type_index(event.type);
        jfr_row row = {.tag = index % TAGS};
        for (size_t column = 0; column < COLUMNS; column++)
            row.columns[column] = plain_column(event.value, choices[index].fields[column]);
        take_row(&digest, &row, 1);
    }
    return digest;
}

static void check_agreement(const jfr_chunk *chunk, bool is_whole, uint64_t *seed)
{
    choice *choices = calloc(jfr_schema_type_count(jfr_chunk_schema(chunk)), sizeof *choices);
    assert_non_null(choices);
    jfr_query *query = random_query(jfr_chunk_schema(chunk), choices, seed);
    row_digest portable = digest_rows(chunk, query, jfr_events_next_rows_portable);
    row_digest fastest = digest_rows(chunk, query, jfr_events_next_rows), summed = {0};
    jfr_events events = jfr_chunk_events(chunk);
    jfr_sum_request request = {UINT64_MAX, 0, take_row, &summed};
    assert_int_equal(jfr_events_sum(&events, query, &request, NULL), JFR_OK);
    assert_memory_equal(&fastest, &portable, sizeof portable);
    assert_memory_equal(&summed, &portable, sizeof portable);
    if (is_whole) {
        row_digest plain = digest_values(chunk, choices);
        assert_true(plain.count > 100);
        assert_memory_equal(&portable, &plain, sizeof plain);
    }
    jfr_query_free(query);
    free(choices);
}

static const char *const recordings[] = {"jdk11", "jdk17", "jdk25", "async-profiler"};

static void check_skipping(const jfr_chunk *chunk, const jfr_stretch_list *stretches,
                           const jfr_type *type)
{
    jfr_query *query;
    assert_int_equal(jfr_query_new(&query, jfr_chunk_schema(chunk), NULL), JFR_OK);
    assert_int_equal(jfr_query_select(query, type, 0, NULL, 0, NULL), JFR_OK);
    jfr_events all = jfr_chunk_events(chunk);
    jfr_stretch_skipper skipper = jfr_skipper_of(stretches, query, all);
    jfr_row expected[7], rows[7];
    for (size_t count = 1; count > 0;) {
        count = jfr_events_next_rows(&all, query, expected, JFR_COUNT_OF(expected));
        assert_int_equal(jfr_skipper_next_rows(&skipper, rows, JFR_COUNT_OF(rows)), count);
        for (size_t at = 0; at < count; at++)
            assert_int_equal(rows[at].offset_bytes, expected[at].offset_bytes);
    }
    jfr_query_free(query);
}

TEST(skipping_stretches_loses_no_row)
{
    size_t stretch_count = 0;
    for (size_t at = 0; at < JFR_COUNT_OF(recordings); at++) {
        jfr_chunk *chunk = first_chunk(recordings[at]);
        const jfr_schema *schema = jfr_chunk_schema(chunk);
        jfr_query *query;
        assert_int_equal(jfr_query_new(&query, schema, NULL), JFR_OK);
        jfr_events events = jfr_chunk_events(chunk);
        jfr_stretch_list stretches = {0};
        jfr_grouping request = {UINT64_MAX, .stretches = &stretches};
        assert_int_equal(jfr_events_group(&events, query, &request, NULL), JFR_OK);
        for (size_t index = 0; index < jfr_schema_type_count(schema); index++)
            check_skipping(chunk, &stretches, jfr_schema_type(schema, index));
        stretch_count += stretches.count;
        jfr_vec_free(&stretches);
        jfr_query_free(query);
        jfr_chunk_free(chunk);
    }
#if JFR_HAS_VECTOR_PATH
    assert_true(stretch_count > 0 || !jfr_vector_path_usable());
#else
    assert_int_equal(stretch_count, 0);
#endif
}

TEST(rows_and_sums_equal_the_values)
{
    uint64_t seed = 4;
    for (size_t at = 0; at < JFR_COUNT_OF(recordings); at++) {
        jfr_chunk *chunk = first_chunk(recordings[at]);
        for (int round = 0; round < 12; round++)
            check_agreement(chunk, true, &seed);
        jfr_chunk_free(chunk);
    }
}

static void damage_events(const jfr_chunk *chunk, uint8_t *copy, uint64_t *seed)
{
    jfr_event event;
    for (jfr_events events = jfr_chunk_events(chunk); jfr_events_next(&events, &event);) {
        size_t size = (size_t)(event.value.limit - event.value.data);
        uint8_t *fields = copy + event.offset_bytes + event.size_bytes - size;
        for (size_t at = 0; at < size && test_random(seed) % 4 == 0; at++)
            fields[test_random(seed) % size] ^= 0x80;
        if (test_random(seed) % 16 == 0)
            memset(fields, 0xff, JFR_MIN(size, 9));
    }
}

TEST(they_agree_on_damaged_events_too)
{
    uint64_t seed = 5;
    for (size_t round = 0; round < 6 * JFR_COUNT_OF(recordings); round++) {
        jfr_chunk *whole = first_chunk(recordings[round % JFR_COUNT_OF(recordings)]), *damaged;
        jfr_buffer copy = {0};
        size_t size;
        const uint8_t *bytes = jfr_chunk_bytes(whole, &size);
        jfr_buffer_put(&copy, bytes, size);
        damage_events(whole, copy.data, &seed);
        jfr_reader *reader;
        assert_int_equal(jfr_reader_open_memory(&reader, copy.data, size, NULL, NULL), JFR_OK);
        assert_int_equal(jfr_reader_next(reader, &damaged, NULL), JFR_OK);
        check_agreement(damaged, false, &seed);
        jfr_chunk_free(damaged);
        jfr_chunk_free(whole);
        jfr_reader_close(reader);
        jfr_buffer_free(&copy);
    }
}

TEST(columns_equal_the_frames)
{
    static int64_t values[4][64];
    jfr_chunk *chunk = first_chunk("jdk25");
    const jfr_pool *stacks = jfr_chunk_pool(
        chunk, jfr_schema_find_type(jfr_chunk_schema(chunk), "jdk.types.StackTrace"));
    assert_true(jfr_pool_count(stacks) > 10);
    for (size_t index = 0; index < jfr_pool_count(stacks); index++) {
        jfr_value frames = jfr_value_get(jfr_pool_value(stacks, index), "frames"), frame;
        const jfr_field *fields[4];
        for (size_t column = 0; column < 4; column++)
            fields[column] = jfr_type_field(frames.type, column);
        assert_in_range(jfr_value_count(frames), 0, 64);
        assert_true(jfr_value_columns(frames, fields, 4,
                                      (int64_t *[]){values[0], values[1], values[2], values[3]}));
        size_t depth = 0;
        for (jfr_items items = jfr_value_items(frames); jfr_items_next(&items, &frame); depth++) {
            for (size_t column = 0; column < 4; column++)
                assert_int_equal(values[column][depth], plain_column(frame, fields[column]));
        }
    }
    jfr_chunk_free(chunk);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipping_stretches_loses_no_row),
        cmocka_unit_test(rows_and_sums_equal_the_values),
        cmocka_unit_test(they_agree_on_damaged_events_too),
        cmocka_unit_test(columns_equal_the_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
