#include "profile/profile.h"
#include "profile/stack_order.h"
#include "testing/unit.h"

enum {
    COUNT = 20000,
    DEEPEST = 4 * SEGMENT_FRAMES + 2,
};

static profile_frame frames[COUNT][DEEPEST];
static profile_stack stacks[COUNT];
static uint32_t numbers[COUNT];

/* Each stack leaves an earlier one at some depth, or stops short on it, or equals it. It is added
 * as any number of that one's frames and the rest. */
static profile *model_of_kindred_stacks(uint64_t seed)
{
    profile *model = profile_new();
    assert_non_null(model);
    for (uint32_t first = 0; first < COUNT; first += STACKS_PER_BATCH) {
        stack_addition batch[STACKS_PER_BATCH];
        for (uint32_t at = first; at < first + STACKS_PER_BATCH; at++) {
            uint32_t base = first ? test_random(&seed) % first : at;
            uint32_t same = test_random(&seed) % (DEEPEST + 20),
                     depth = 1 + test_random(&seed) % DEEPEST;
            for (size_t step = 0; step < DEEPEST; step++)
                frames[at][step] = step < same ? frames[base][step] : test_random(&seed) % 3;
            same = JFR_MIN(JFR_MIN(same, depth), stacks[base].depth);
            uint32_t shared = first ? test_random(&seed) % (same + 1) : 0;
            stacks[at] = (profile_stack){frames[at], depth, at % 5 == 0};
            batch[at - first] = (stack_addition){
                numbers[base], shared, {frames[at] + shared, depth - shared, at % 5 == 0}};
        }
        assert_true(stack_tree_add(&model->stacks, batch, STACKS_PER_BATCH, numbers + first));
    }
    return model;
}

TEST(stacks_are_numbered_as_by_an_interner_and_come_back_whole)
{
    profile *model = model_of_kindred_stacks(1);
    jfr_interner plain = {0};
    jfr_buffer key = {0}, scratch = {0};
    for (uint32_t at = 0; at < COUNT; at++) {
        size_t size = stacks[at].depth * sizeof(profile_frame);
        key.size = 0;
        jfr_buffer_put(&key, frames[at], size);
        jfr_buffer_put_varint(&key, stacks[at].inferred_depth);
        assert_int_equal(numbers[at], jfr_intern(&plain, key.data, key.size) + 1);
        assert_int_equal(profile_add_inferred_stack(model, stacks[at]), numbers[at]);
        profile_stack back = profile_stack_at(model, numbers[at], &scratch);
        assert_int_equal(back.depth, stacks[at].depth);
        assert_int_equal(back.inferred_depth, stacks[at].inferred_depth);
        assert_memory_equal(back.frames, frames[at], size);
    }
    assert_in_range(profile_stack_count(model), COUNT / 2, COUNT - 100);
    jfr_interner_free(&plain);
    jfr_buffer_free(&key);
    jfr_buffer_free(&scratch);
    profile_free(model);
}

TEST(a_common_root_is_stored_once)
{
    profile *model = profile_new();
    assert_non_null(model);
    profile_frame deep[100 * SEGMENT_FRAMES + 1] = {0};
    for (profile_frame leaf = 0; leaf < 1000; leaf++) {
        deep[JFR_COUNT_OF(deep) - 1] = leaf;
        assert_int_equal(profile_add_stack(model, deep, JFR_COUNT_OF(deep)), leaf + 1);
    }
    assert_int_equal(model->stacks.segments.count, 1 + 100 + 1000);
    profile_free(model);
}

/* Frame 0 is what a segment is filled up with, so these have one hash. */
TEST(stacks_with_one_hash_stay_apart)
{
    profile *model = profile_new();
    assert_non_null(model);
    profile_frame padded[SEGMENT_FRAMES] = {8};
    for (int round = 0; round < 2; round++) {
        for (uint32_t depth = 1; depth <= SEGMENT_FRAMES; depth++)
            assert_int_equal(profile_add_stack(model, padded, depth), depth);
    }
    assert_int_equal(last_segment_of(&model->stacks, 1)->hash,
                     last_segment_of(&model->stacks, 2)->hash);
    profile_free(model);
}

static void assert_follows(const sorted_stack *sorted)
{
    profile_stack before = stacks[sorted[-1].owner], stack = stacks[sorted->owner];
    uint32_t shared = 0;
    while (shared < JFR_MIN(before.depth, stack.depth) &&
           before.frames[shared] == stack.frames[shared])
        shared++;
    assert_int_equal(sorted->shared, shared);
    if (shared == stack.depth)
        assert_true(shared == before.depth && sorted[-1].owner < sorted->owner);
    else if (shared < before.depth)
        assert_true(before.frames[shared] < stack.frames[shared]);
}

TEST(any_choice_of_stacks_comes_out_in_order_with_its_shared_frames)
{
    profile *model = model_of_kindred_stacks(2);
    static sorted_stack sorted[COUNT];
    for (uint32_t stride = 1, jobs = 1; stride < 1000; stride *= 7, jobs++) {
        size_t count = 0;
        for (uint32_t at = 0; at < COUNT; at += stride)
            sorted[count++] = (sorted_stack){.stack = numbers[at], .owner = at};
        assert_true(sort_stacks(&model->stacks, sorted, count, jobs));
        assert_int_equal(sorted->shared, 0);
        for (size_t at = 1; at < count; at++) {
            assert_int_equal(sorted[at].stack, numbers[sorted[at].owner]);
            assert_follows(&sorted[at]);
        }
    }
    profile_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_are_numbered_as_by_an_interner_and_come_back_whole),
        cmocka_unit_test(a_common_root_is_stored_once),
        cmocka_unit_test(stacks_with_one_hash_stay_apart),
        cmocka_unit_test(any_choice_of_stacks_comes_out_in_order_with_its_shared_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
