#include "agent/recording/method_ids.h"
#include "testing/unit.h"

enum {
    INTERVAL_NS = 10000000,
    LARGEST_SHORT_ID = 127,
};

static jfr_writer *writer;
static agent_method_ids ids;

static jfr_status discard(void *context, const void *chunk, size_t size, jfr_error *err)
{
    (void)context, (void)chunk, (void)size, (void)err;
    return JFR_OK;
}

static int open_writer(void **state)
{
    (void)state;
    ids = (agent_method_ids){0};
    return jfr_writer_open_sink(&writer, discard, NULL, NULL, NULL) != JFR_OK;
}

/* Fails if the writer has refused anything, such as an id with a second meaning. */
static int close_writer(void **state)
{
    (void)state;
    agent_method_ids_free(&ids);
    return jfr_writer_close(writer, 0, NULL) != JFR_OK;
}

/* Its id after so many uses. */
static uint32_t use(int32_t method, uint32_t times)
{
    agent_method_values values = {.name = (uint32_t)jfr_writer_symbol(writer, "run"),
                                  .modifiers = method};
    uint32_t slot = agent_method_slot_for(&ids, writer, values), id = 0;
    while (times-- > 0)
        id = agent_method_ids_use(&ids, writer, slot);
    return id;
}

TEST(only_a_method_in_many_frames_gets_a_short_id)
{
    agent_method_ids_reserve(&ids, writer, INTERVAL_NS);
    assert_true(use(1, ids.price - 1) > LARGEST_SHORT_ID);
    assert_true(use(2, 1) > LARGEST_SHORT_ID);
    assert_int_equal(use(1, 1), 1);
    assert_int_equal(use(1, 1000), 1);
}

TEST(short_ids_run_out_and_keep_their_meaning_in_later_chunks)
{
    agent_method_ids_reserve(&ids, writer, INTERVAL_NS);
    for (int32_t method = 1; method <= LARGEST_SHORT_ID; method++)
        assert_int_equal(use(method, 1000), method);
    assert_true(use(500, 1000) > LARGEST_SHORT_ID);
    const jfr_type_spec spec = {
        .name = "test.Tick", .flags = JFR_TYPE_EVENT, JFR_FIELDS(JFR_FIELD_START_TIME)};
    jfr_writer_type tick;
    assert_int_equal(jfr_writer_declare(writer, &spec, 1, &tick, NULL), JFR_OK);
    for (int64_t time = 1; time <= 4; time++) {
        jfr_writer_event(writer, tick, JFR_ARGS(jfr_arg_long(time)));
        assert_int_equal(jfr_writer_rotate(writer, time, NULL), JFR_OK);
        agent_method_ids_begin_chunk(&ids);
    }
    assert_int_equal(use(77, 1), 77);
    assert_true(jfr_writer_has(writer, JFR_METHOD, 77));
}

TEST(an_id_that_the_writer_has_given_out_is_never_defined_again)
{
    assert_int_equal(use(1, 1), 1);
    agent_method_ids_reserve(&ids, writer, INTERVAL_NS);
    assert_true(use(2, 1000) > 1);
}

int main(void)
{
#define WITH_WRITER(test) cmocka_unit_test_setup_teardown(test, open_writer, close_writer)
    const struct CMUnitTest tests[] = {
        WITH_WRITER(only_a_method_in_many_frames_gets_a_short_id),
        WITH_WRITER(short_ids_run_out_and_keep_their_meaning_in_later_chunks),
        WITH_WRITER(an_id_that_the_writer_has_given_out_is_never_defined_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
