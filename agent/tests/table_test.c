#include "agent/recording/queue.h"
#include "agent/recording/table.h"
#include "testing/unit.h"

enum {
    ENTRY_BYTES = 64
};

static agent_table table;

static agent_entry *put(uint64_t key)
{
    return agent_table_put(&table, agent_entry_new(key, ENTRY_BYTES));
}

static bool has(uint64_t key)
{
    agent_entry *entry = agent_table_find(&table, key);
    agent_entry_release(entry);
    return entry != NULL;
}

static int set_up(void **state)
{
    (void)state;
    return !agent_table_init(&table, (size_t)5000 * ENTRY_BYTES, NULL);
}

static int tear_down(void **state)
{
    (void)state;
    agent_table_free(&table);
    return 0;
}

TEST(an_entry_goes_once_it_is_neither_held_nor_used)
{
    put(1);
    agent_entry_release(put(2));
    agent_entry_release(put(3));
    agent_table_sweep(&table, AGENT_SWEEP_IDLE, NULL);
    assert_true(has(2));
    agent_table_sweep(&table, AGENT_SWEEP_IDLE, NULL);
    assert_false(has(3));
    assert_true(has(2));
    agent_table_sweep(&table, AGENT_SWEEP_ALL, NULL);
    assert_false(has(2));
    assert_true(has(1));
    assert_int_equal(table.bytes, ENTRY_BYTES);
}

TEST(a_replaced_entry_lasts_while_it_is_held)
{
    agent_entry *old = put(7), *current = put(7);
    for (uint64_t key = 100; key < 2000; key++)
        agent_entry_release(put(key));
    assert_ptr_equal(agent_table_find(&table, 7), current);
    agent_table_sweep(&table, AGENT_SWEEP_ALL, NULL);
    assert_int_equal(table.count, 2);
    agent_entry_release(old);
    agent_table_sweep(&table, AGENT_SWEEP_IDLE, NULL);
    assert_int_equal(table.count, 1);
}

TEST(a_full_table_refuses)
{
    for (uint64_t key = 0; key < 5000; key++)
        assert_non_null(put(key));
    assert_null(put(5000));
}

static void *look_up_and_add(void *wrong)
{
    uint64_t seed = (uintptr_t)&seed;
    for (int round = 0; round < 50000; round++) {
        uint64_t key = test_random(&seed) % 3000;
        agent_entry *entry = agent_table_find(&table, key);
        entry = entry ? entry : put(key);
        *(atomic_int *)wrong += entry && entry->key != key;
        agent_entry_release(entry);
    }
    return NULL;
}

TEST(threads_share_a_table_while_it_is_swept)
{
    pthread_t threads[3];
    atomic_int wrong = 0;
    for (size_t at = 0; at < JFR_COUNT_OF(threads); at++)
        assert_int_equal(pthread_create(&threads[at], NULL, look_up_and_add, &wrong), 0);
    for (int round = 0; round < 500; round++)
        agent_table_sweep(&table, AGENT_SWEEP_ALL, NULL);
    for (size_t at = 0; at < JFR_COUNT_OF(threads); at++)
        pthread_join(threads[at], NULL);
    agent_table_sweep(&table, AGENT_SWEEP_ALL, NULL);
    assert_int_equal(wrong, 0);
    assert_int_equal(table.bytes, 0);
}

TEST(a_full_queue_refuses_until_it_is_taken)
{
    agent_queue queue;
    agent_queue_init(&queue, 100);
    uint64_t pushed = 0;
    while (agent_queue_push(&queue, &pushed, sizeof pushed))
        pushed++;
    size_t count;
    const uint64_t *items = agent_queue_take(&queue, sizeof *items, &count);
    assert_int_equal(count, 12);
    assert_true(agent_queue_push(&queue, &pushed, sizeof pushed));
    assert_int_equal(items[11], 11);
    agent_queue_free(&queue);
}

#define WITH_TABLE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_TABLE(an_entry_goes_once_it_is_neither_held_nor_used),
        WITH_TABLE(a_replaced_entry_lasts_while_it_is_held),
        WITH_TABLE(a_full_table_refuses),
        WITH_TABLE(threads_share_a_table_while_it_is_swept),
        cmocka_unit_test(a_full_queue_refuses_until_it_is_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
