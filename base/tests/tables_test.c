#include "base/index_table.h"
#include "base/interner.h"
#include "base/text.h"
#include "testing/unit.h"

#include <malloc.h>
#include <sys/syscall.h>
#include <unistd.h>

TEST(an_id_map_agrees_with_an_array_through_puts_and_removals)
{
    enum {
        KEYS = 500
    };
    uint32_t expected[KEYS];
    memset(expected, 0xff, sizeof expected);
    jfr_idmap map = {0};
    uint64_t seed = 3;
    for (uint32_t step = 0; step < 50000; step++) {
        uint64_t number = test_random(&seed) % KEYS, key = number << 55;
        assert_int_equal(jfr_idmap_get(&map, key), expected[number]);
        if (test_random(&seed) % 2) {
            assert_true(jfr_idmap_put(&map, key, step));
            expected[number] = step;
        } else {
            assert_int_equal(jfr_idmap_remove(&map, key), expected[number]);
            expected[number] = JFR_ABSENT;
        }
    }
    jfr_idmap_free(&map);
}

TEST(ids_that_differ_only_in_high_bits_do_not_pile_up)
{
    enum {
        KEYS = 1 << 15
    };
    for (unsigned shift = 0; shift <= 48; shift += 4) {
        jfr_idmap map = {0};
        for (uint32_t key = 0; key < KEYS; key++)
            assert_true(jfr_idmap_put(&map, (uint64_t)key << shift, key));
        size_t steps = 0;
        for (uint64_t key = 0; key < KEYS; key++)
            steps += ((size_t)(jfr_idmap_probe(&map, key << shift) - map.slots) -
                      jfr_hash_u64(key << shift, map.seed)) &
                     map.mask;
        assert_in_range(steps, 0, 16 * KEYS);
        jfr_idmap_free(&map);
    }
}

TEST(an_interner_numbers_keys_in_order_and_never_moves_them)
{
    jfr_interner interner = {0};
    assert_int_equal(jfr_intern(&interner, NULL, 0), 0);
    const char *first = jfr_interner_key(&interner, 0).data;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t key = 1; key < 10000; key++)
            assert_int_equal(jfr_intern(&interner, &key, sizeof key), key);
    }
    assert_ptr_equal(jfr_interner_key(&interner, 0).data, first);
    assert_int_equal(jfr_interner_find(&interner, "other", 5), JFR_ABSENT);
    jfr_interner_free(&interner);
}

static void assert_decodes(const char *stored, const char *utf8, size_t size)
{
    jfr_buffer out = {0};
    jfr_buffer_put_java_utf8(&out, stored, strlen(stored));
    assert_int_equal(out.size, size);
    assert_memory_equal(out.data, utf8, size);
    assert_true(jfr_is_utf8(out.data, out.size));
    jfr_buffer_free(&out);
}

TEST(borrowed_keys_live_on_in_the_arena_that_was_taken_over)
{
    jfr_interner interner = {0};
    for (uint32_t round = 0; round < 300; round++) {
        jfr_arena memory = {0};
        for (uint32_t key = round * 4; key < round * 4 + 8; key++) {
            const char *copy = jfr_arena_copy(&memory, &key, sizeof key);
            assert_int_equal(jfr_intern_borrowed(&interner, copy, sizeof key), key);
        }
        jfr_arena_take(&interner.copies, &memory);
        jfr_arena_free(&memory);
    }
    for (uint32_t key = 0; key < jfr_interner_count(&interner); key++)
        assert_int_equal(jfr_interner_find(&interner, &key, sizeof key), key);
    jfr_interner_free(&interner);
}

TEST(modified_and_broken_utf8_become_standard)
{
    assert_decodes("\xed\xa0\xbd\xed\xb8\x80", "\xf0\x9f\x98\x80", 4);
    assert_decodes("\xf0\x9f\x98\x80", "\xf0\x9f\x98\x80", 4);
    assert_decodes("\xc0\x80", "", 1);
    assert_decodes("\xed\xa0\xbdz", "\xef\xbf\xbdz", 4);
    assert_decodes("\xc3", "\xef\xbf\xbd", 3);
    assert_false(jfr_is_utf8("\xed\xa0\xbd\xed\xb8\x80", 6));
    assert_false(jfr_is_utf8("\xe0\x80\x80", 3));
}

TEST(options_of_a_later_release_are_refused_only_when_set)
{
    struct {
        size_t size, known, unknown;
    } later = {sizeof later, 5, 0};
    size_t ours[2];
    assert_int_equal(jfr_options_copy(ours, sizeof ours, &later, NULL), JFR_OK);
    assert_int_equal(ours[1], 5);
    later.unknown = 1;
    assert_int_equal(jfr_options_copy(ours, sizeof ours, &later, NULL), JFR_UNSUPPORTED);
}

TEST(a_large_block_gives_its_pages_back)
{
    enum {
        SIZE = 4 << 20
    };
    /* As glibc sets them once a long run has freed a large block. */
    mallopt(M_MMAP_THRESHOLD, 4 * SIZE);
    mallopt(M_TRIM_THRESHOLD, 8 * SIZE);
    char *block = jfr_alloc_large(SIZE);
    assert_non_null(block);
    memset(block, 1, SIZE);
    volatile uintptr_t middle = (uintptr_t)block + SIZE / 2;
    jfr_free_large(block, SIZE);
    unsigned char is_resident = 0; /* Also if it is unmapped, and the call fails. */
    syscall(SYS_mincore, middle, 1, &is_resident);
    assert_int_equal(is_resident & 1, 0);
}

TEST(trimming_keeps_the_start_of_a_block)
{
    enum {
        SIZE = 8 << 20,
        KEPT = (2 << 20) + 1
    };
    char *block = jfr_alloc_large(SIZE);
    assert_non_null(block);
    memset(block, 1, SIZE);
    jfr_trim_large(block, SIZE, KEPT);
    assert_int_equal(block[KEPT - 1], 1);
    assert_int_equal(block[SIZE - 1], 0);
    jfr_free_large(block, SIZE);
}

TEST(an_index_table_gives_every_index_with_a_hash_and_few_others)
{
    enum {
        COUNT = 3000,
        ALIKE = 3
    };
    jfr_index_table table = {0};
    assert_true(jfr_index_table_reset(&table, COUNT));
    for (uint32_t at = 0; at < COUNT; at++)
        jfr_index_table_add(&table, jfr_index_probe_of((uint32_t)jfr_hash_u64(at / ALIKE, 1)), at);
    size_t own = 0, others = 0;
    for (uint32_t key = 0; key < COUNT; key++) {
        jfr_index_probe probe = jfr_index_probe_of((uint32_t)jfr_hash_u64(key, 1));
        for (uint32_t at; (at = jfr_index_table_next(&table, &probe)) != JFR_ABSENT;)
            ++*(at / ALIKE == key ? &own : &others);
        assert_true(jfr_index_table_guess(&table, probe.hash) < COUNT);
    }
    assert_int_equal(own, COUNT);
    assert_true(others < 10);
    jfr_index_table_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_map_agrees_with_an_array_through_puts_and_removals),
        cmocka_unit_test(ids_that_differ_only_in_high_bits_do_not_pile_up),
        cmocka_unit_test(an_interner_numbers_keys_in_order_and_never_moves_them),
        cmocka_unit_test(borrowed_keys_live_on_in_the_arena_that_was_taken_over),
        cmocka_unit_test(modified_and_broken_utf8_become_standard),
        cmocka_unit_test(options_of_a_later_release_are_refused_only_when_set),
        cmocka_unit_test(a_large_block_gives_its_pages_back),
        cmocka_unit_test(trimming_keeps_the_start_of_a_block),
        cmocka_unit_test(an_index_table_gives_every_index_with_a_hash_and_few_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
