#include "agent/arch/arch.h"
#include "testing/unit.h"

#include <string.h>

TEST(a_return_is_recognized_at_each_instruction_between_leave_and_pop)
{
    const uint8_t stores[][9] = {{0}, {5, 0x41, 0xc6, 0x47, 8}, {8, 0x41, 0xc6, 0x87, 0xbe, 3}};
    for (size_t kind = 0; kind < 3; kind++) {
        uint8_t code[48] = {[15] = 0xc9};
        size_t length = stores[kind][0];
        memcpy(code + 16, stores[kind] + 1, length);
        code[16 + length] = 0x41;
        code[17 + length] = 0x5d;
        for (size_t at = 12; at < 32; at++)
            assert_int_equal(is_after_leave((uintptr_t)code + at), at == 16 || at == 16 + length);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_return_is_recognized_at_each_instruction_between_leave_and_pop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
