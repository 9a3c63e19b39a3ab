#include "agent/native/elf_symbols.h"
#include "agent/native/symbols.h"
#include "agent/unwind/eh_frame.h"
#include "testing/unit.h"

#include <elf.h>
#include <stdio.h>

enum {
    FUNCTION = 0x1000,
    FDE = 44
};

/* A header, a CIE and the FDE of a function of 32 bytes that sets up a frame pointer, returns early
 * at 10 and goes on at 11. */
static const uint8_t image[] = {
    1, 0x1b, 0x03, 0x3b, 16, 0, 0, 0, 1, 0, 0, 0, 0x00, 0x10, 0, 0, FDE, 0, 0, 0,
    /* CIE */
    20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, DWARF_RETURN_ADDRESS, 1, 0x1b,
    /* Its rule at the entry. */
    0x0c, DWARF_SP, 8, 0x80 | DWARF_RETURN_ADDRESS, 1, 0, 0,
    /* FDE */
    29, 0, 0, 0, 28, 0, 0, 0, 0xcc, 0x0f, 0, 0, 32, 0, 0, 0, 0,
    /* push rbp; mov rbp, rsp */
    0x41, 0x0e, 16, 0x80 | DWARF_FP, 2, 0x43, 0x0d, DWARF_FP,
    /* The early return. */
    0x46, 0x0a, 0x0c, DWARF_SP, 8, 0xc0 | DWARF_FP, 0x41, 0x0b};

static void assert_rule(uint64_t pc, unsigned base, int64_t offset, int64_t fp_slot)
{
    unwind_rule rule = eh_frame_find(image, sizeof image, 0, FUNCTION + pc);
    assert_int_equal(rule.kind, UNWIND_REGISTER);
    assert_int_equal(rule.cfa_register, base);
    assert_int_equal(rule.cfa_offset, offset);
    assert_int_equal(rule.fp_slot, fp_slot);
    assert_int_equal(rule.function_start, FUNCTION);
}

TEST(each_instruction_gets_its_rule)
{
    assert_rule(0, DWARF_SP, 8, UNWIND_FP_UNCHANGED);
    assert_rule(1, DWARF_SP, 16, -16);
    assert_rule(3, DWARF_SP, 16, -16);
    assert_rule(4, DWARF_FP, 16, -16);
    assert_rule(10, DWARF_SP, 8, UNWIND_FP_UNCHANGED);
    assert_rule(11, DWARF_FP, 16, -16);
    assert_rule(31, DWARF_FP, 16, -16);
    assert_int_equal(eh_frame_find(image, sizeof image, 0, FUNCTION - 1).kind, UNWIND_UNKNOWN);
    assert_int_equal(eh_frame_find(image, sizeof image, 0, FUNCTION + 32).kind, UNWIND_UNKNOWN);
}

/* Of the exact size, so that a sanitizer sees any read past it. */
static uint8_t *copy_of(const void *data, size_t size)
{
    uint8_t *copy = malloc(size);
    assert_non_null(copy);
    return memcpy(copy, data, size);
}

TEST(cut_unwind_tables_give_no_rule)
{
    for (size_t size = 1; size < sizeof image; size++) {
        uint8_t *cut = copy_of(image, size);
        assert_int_equal(eh_frame_find(cut, size, 0, FUNCTION + 31).kind, UNWIND_UNKNOWN);
        free(cut);
    }
}

TEST(damaged_unwind_tables_are_read_within_bounds)
{
    uint8_t *damaged = copy_of(image, sizeof image);
    for (size_t at = 0; at < sizeof image; at++) {
        for (unsigned byte = 0; byte < 256; byte++) {
            damaged[at] = (uint8_t)byte;
            unwind_rule rule = eh_frame_find(damaged, sizeof image, 0, FUNCTION + 31);
            assert_true(rule.cfa_register < DWARF_REGISTERS);
        }
        damaged[at] = image[at];
    }
    free(damaged);
}

TEST(an_address_gets_the_plainest_name_that_covers_it)
{
    static const char names[] = "\0__libc_free\0cfree\0free@@GLIBC\0data\0imported";
    const Elf64_Sym symbols[] = {
        {.st_name = 1, .st_info = STT_FUNC, .st_shndx = 1, .st_value = 100, .st_size = 10},
        {.st_name = 13, .st_info = STT_FUNC, .st_shndx = 1, .st_value = 100, .st_size = 10},
        {.st_name = 19, .st_info = STT_FUNC, .st_shndx = 1, .st_value = 100, .st_size = 10},
        {.st_name = 31, .st_info = STT_OBJECT, .st_shndx = 1, .st_value = 200, .st_size = 10},
        {.st_name = 36, .st_info = STT_FUNC, .st_shndx = SHN_UNDEF, .st_value = 300},
        {.st_name = 9999, .st_info = STT_FUNC, .st_shndx = 1, .st_value = 400, .st_size = 10},
    };
    elf_symbols table = {0};
    elf_symbols_add_table(&table, (elf_bytes){(const void *)symbols, sizeof symbols},
                          (elf_bytes){(const void *)names, sizeof names});
    elf_symbols_sort(&table);
    assert_string_equal(elf_symbols_find(&table, 100), "free");
    assert_string_equal(elf_symbols_find(&table, 109), "free");
    static const uint64_t unnamed[] = {99, 110, 200, 300, 400};
    for (size_t at = 0; at < JFR_COUNT_OF(unnamed); at++)
        assert_null(elf_symbols_find(&table, unnamed[at]));
    elf_symbols_free(&table);
}

static jfr_buffer read_own_file(void)
{
    jfr_buffer file = {0};
    FILE *stream = fopen("/proc/self/exe", "rb");
    assert_non_null(stream);
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, stream)) > 0;)
        jfr_buffer_put(&file, block, size);
    assert_int_equal(ftell(stream), file.size);
    fclose(stream);
    return file;
}

static bool has_symbol(elf_bytes file, const char *name)
{
    elf_symbols table = {0};
    elf_symbols_add_file(&table, file);
    elf_symbols_sort(&table);
    bool found = false;
    JFR_VEC_FOR_EACH (symbol, &table.symbols) {
        const char *there = elf_symbols_find(&table, symbol->address);
        assert_non_null(there);
        found |= strcmp(there, name) == 0;
    }
    elf_symbols_free(&table);
    return found;
}

TEST(a_real_file_gives_its_functions_and_survives_damage)
{
    jfr_buffer own = read_own_file();
    assert_non_null(own.data);
    uint8_t *bytes = copy_of(own.data, own.size);
    elf_bytes file = {bytes, own.size};
    assert_true(has_symbol(file, "main"));
    /* One that only this test calls, since the agent's code has no PLT. */
    assert_true(has_symbol(file, "ftell@plt") || has_symbol(file, "ftell"));
    assert_false(has_symbol((elf_bytes){bytes, own.size / 2}, "main"));

    size_t sections = ((const Elf64_Ehdr *)own.data)->e_shoff;
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        for (int hits = 0; hits < 40; hits++)
            bytes[sections + test_random(&seed) % (own.size - sections)] = test_random(&seed);
        assert_false(has_symbol(file, "no such function"));
        elf_build_id(elf_section_named(file, ".note.gnu.build-id"));
        memcpy(bytes + sections, own.data + sections, own.size - sections);
    }
    free(bytes);
    jfr_buffer_free(&own);
}

TEST(names_are_demangled_without_parameters)
{
    static const char *const cases[][2] = {
        {"_ZN2os5sleepEP6Threadlb", "os::sleep"},
        {"_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector<int, std::allocator<int> >::push_back"},
        {"_Znwm@plt", "operator new@plt"},
        {"_ZN7Compile8OptimizeEv.part.0", "Compile::Optimize"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
    };
    jfr_buffer text = {0};
    for (size_t at = 0; at < JFR_COUNT_OF(cases); at++) {
        assert_true(native_demangle(cases[at][0], &text));
        assert_string_equal(jfr_buffer_text(&text), cases[at][1]);
    }
    assert_false(native_demangle("malloc", &text));
    assert_false(native_demangle("_Z", &text));
    jfr_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instruction_gets_its_rule),
        cmocka_unit_test(cut_unwind_tables_give_no_rule),
        cmocka_unit_test(damaged_unwind_tables_are_read_within_bounds),
        cmocka_unit_test(an_address_gets_the_plainest_name_that_covers_it),
        cmocka_unit_test(a_real_file_gives_its_functions_and_survives_damage),
        cmocka_unit_test(names_are_demangled_without_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
