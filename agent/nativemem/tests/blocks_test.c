#include "agent/nativemem/blocks.h"
#include "testing/unit.h"

static block_set set;

TEST(a_block_is_removed_once_and_no_other_is)
{
    for (uintptr_t address = 32; address <= 32 * 100000; address += 32)
        assert_true(blocks_add(&set, address));
    assert_false(blocks_remove(&set, 0));
    for (uintptr_t address = 16; address <= 32 * 100000; address += 16) {
        assert_int_equal(blocks_remove(&set, address), address % 32 == 0);
        assert_false(blocks_remove(&set, address));
    }
    assert_false(blocks_may_hold(&set, 32));
}

TEST(a_full_bucket_refuses_and_clearing_empties_it)
{
    uintptr_t address = 16;
    for (int added = 0; added <= BLOCK_BUCKET_SIZE; address += 16) {
        if (block_bucket(address) == block_bucket(16))
            assert_int_equal(blocks_add(&set, address), added++ < BLOCK_BUCKET_SIZE);
    }
    blocks_clear(&set);
    assert_false(blocks_remove(&set, 16));
    assert_true(blocks_add(&set, address - 16));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_is_removed_once_and_no_other_is),
        cmocka_unit_test(a_full_bucket_refuses_and_clearing_empties_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
