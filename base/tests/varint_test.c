#include "base/buffer.h"
#include "base/varint_bulk.h"
#include "testing/unit.h"

#include <stdlib.h>

enum {
    ROUNDS = 3000,
    MAX_NUMBERS = 1500,
};

typedef struct {
    uint64_t numbers[MAX_NUMBERS];
    size_t ends[MAX_NUMBERS + 1]; /* ends[n]: after n numbers. */
    size_t count;
    jfr_buffer bytes;
} run_of_varints;

/* With a stride, nearly every row ends in a single byte, as a frame does. */
static void make_run(run_of_varints *run, size_t stride, uint64_t *seed)
{
    static const unsigned widths[] = {35, 35, 49, 50, 64, 64};
    unsigned widest = widths[test_random(seed) % JFR_COUNT_OF(widths)];
    run->count = 1 + test_random(seed) % (test_random(seed) % 8 ? 100 : MAX_NUMBERS);
    run->bytes.size = run->ends[0] = 0;
    for (size_t at = 0; at < run->count; at++) {
        run->numbers[at] = test_random(seed) >> (63 - test_random(seed) % widest);
        if (stride && at % stride == stride - 1 && test_random(seed) % 200)
            run->numbers[at] %= 0x80;
        jfr_buffer_put_varint(&run->bytes, run->numbers[at]);
        run->ends[at + 1] = run->bytes.size;
    }
    for (size_t at = 0; at < JFR_BULK_PADDING; at++)
        jfr_buffer_put_u8(&run->bytes, (uint8_t)test_random(seed));
}

TEST(the_ninth_byte_carries_eight_bits)
{
    uint8_t bytes[JFR_VARINT_MAX_BYTES];
    assert_ptr_equal(jfr_varint_put(bytes, UINT64_MAX), bytes + 9);
    assert_memory_equal(bytes, "\xff\xff\xff\xff\xff\xff\xff\xff\xff", 9);
    for (unsigned bit = 0; bit < 64; bit++) {
        uint64_t value = (uint64_t)1 << bit;
        size_t size = (size_t)(jfr_varint_put(bytes, value) - bytes);
        assert_int_equal(size, jfr_varint_size(value));
        jfr_cursor c = jfr_cursor_over(bytes, size);
        assert_int_equal(jfr_cursor_varint(&c), value);
        assert_int_equal(jfr_cursor_left(&c), 0);
    }
}

TEST(a_cursor_that_failed_gives_only_zeros)
{
    jfr_cursor c = jfr_cursor_over("\x05\x07\x07", 3);
    assert_int_equal(jfr_cursor_count(&c), 0);
    assert_true(c.failed);
    assert_int_equal(jfr_cursor_u8(&c), 0);
    assert_null(jfr_cursor_take(&c, 0));
}

static void check_skipping(void (*pass_over)(jfr_cursor *, uint64_t))
{
    run_of_varints run = {0};
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        make_run(&run, 0, &seed);
        size_t count = test_random(&seed) % (run.count + 1), size = run.ends[run.count];
        jfr_cursor whole = jfr_cursor_over(run.bytes.data, size);
        pass_over(&whole, count);
        assert_false(whole.failed);
        assert_ptr_equal(whole.pos, run.bytes.data + run.ends[count]);
        jfr_cursor cut = jfr_cursor_over(run.bytes.data, test_random(&seed) % size);
        pass_over(&cut, run.count);
        assert_true(cut.failed);
    }
    jfr_buffer_free(&run.bytes);
}

static void check_gathering(void (*gather)(jfr_cursor *, const jfr_varint_table *))
{
    static int64_t first[MAX_NUMBERS + 1], second[MAX_NUMBERS + 1];
    run_of_varints run = {0};
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        size_t stride = 1 + test_random(&seed) % (round % 4 ? 5 : 80);
        bool has_frames = test_random(&seed) % 2;
        make_run(&run, has_frames ? stride : 0, &seed);
        size_t rows = run.count / stride;
        uint32_t one = test_random(&seed) % stride,
                 other = has_frames ? stride - 1 : test_random(&seed) % stride;
        uint32_t positions[] = {has_frames ? 0 : one, other, other};
        jfr_varint_table table = {rows, stride, round % 3 ? 2 : 3, positions,
                                  (int64_t *[]){first, second, second}};
        jfr_cursor whole = jfr_cursor_over(run.bytes.data, run.ends[run.count]);
        first[rows] = second[rows] = -7;
        gather(&whole, &table);
        assert_ptr_equal(whole.pos, run.bytes.data + run.ends[rows * stride]);
        assert_int_equal(first[rows], -7);
        assert_int_equal(second[rows], -7);
        for (size_t row = 0; row < rows; row++) {
            assert_int_equal(first[row], run.numbers[row * stride + positions[0]]);
            assert_int_equal(second[row], run.numbers[row * stride + positions[1]]);
        }
        if (rows == 0)
            continue;
        jfr_cursor cut =
            jfr_cursor_over(run.bytes.data, test_random(&seed) % run.ends[rows * stride]);
        gather(&cut, &table);
        assert_true(cut.failed);
    }
    jfr_buffer_free(&run.bytes);
}

TEST(the_portable_code_skips_and_gathers_exactly)
{
    check_skipping(jfr_skip_varints_portable);
    check_gathering(jfr_gather_varints_portable);
}

/* Each name stands for the best code that this processor has, down to the portable. */
TEST(the_vector_code_does_the_same)
{
    check_skipping(jfr_skip_varints);
    check_gathering(jfr_gather_varints);
    check_gathering(jfr_vector_path_usable() ? jfr_gather_varints_vector
                                             : jfr_gather_varints_portable);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ninth_byte_carries_eight_bits),
        cmocka_unit_test(a_cursor_that_failed_gives_only_zeros),
        cmocka_unit_test(the_portable_code_skips_and_gathers_exactly),
        cmocka_unit_test(the_vector_code_does_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
