/* HotSpot's structures as JDKs after 25 have them, laid out by hand. */
#include "agent/hotspot/code_cache.h"
#include "agent/hotspot/methods.h"
#include "agent/unwind/walk.h"
#include "testing/unit.h"

#include <string.h>

enum {
    FRAME_WORDS = 6,
    SEGMENT_SHIFT = 8,
    MAX_FRAMES = 8,
};

#ifdef __aarch64__
#define CALL                                                                                       \
    {                                                                                              \
        0, 0, 0, 0x94                                                                              \
    }
#define CALL_BYTES 4
#else
#define CALL                                                                                       \
    {                                                                                              \
        0xe8                                                                                       \
    }
#define CALL_BYTES 5
#endif

typedef struct {
    _Alignas(1 << SEGMENT_SHIFT) uintptr_t is_used;
    const char *name;
    uintptr_t frame_words, stubs, zero;
    uint8_t call[16];
} fake_nmethod;

static fake_nmethod callee, caller;
static hotspot vm;
static uintptr_t stack[1024];
static walk_frame frames[MAX_FRAMES + 1];
static walk_result result = {.frames = frames, .capacity = MAX_FRAMES};

static uintptr_t return_into(const fake_nmethod *method)
{
    return (uintptr_t)method->call + CALL_BYTES;
}

static void add_heap_of(fake_nmethod *method)
{
    static const uint8_t segment_map[1];
    static const uintptr_t high = UINTPTR_MAX;
    *method = (fake_nmethod){1, "nmethod", FRAME_WORDS, sizeof *method, 0, CALL};
    vm.code.heaps[vm.code.heap_count++] =
        (code_heap){(uintptr_t)method, (uintptr_t)(method + 1), (uintptr_t)&high,
                    (uintptr_t)segment_map, SEGMENT_SHIFT};
}

/* Walks two frames of callee and one of caller, down to the call stub. The second has been extended
 * by so many words, and says so with this distance. The JVM vouches for an anchor's frame. */
static void walk_with_extension(size_t words, uintptr_t distance, bool has_anchor)
{
    const vm_field zero = {offsetof(fake_nmethod, zero), WORD, true};
    vm = (hotspot){
        .code = {.begin = UINT16_MAX, .end = UINTPTR_MAX, .call_stub_return = UINT16_MAX},
        .blob = {.name = offsetof(fake_nmethod, name),
                 .frame_size = {offsetof(fake_nmethod, frame_words), WORD, true},
                 .code = {.distance = zero}},
        .nmethod = {.stubs = {offsetof(fake_nmethod, stubs), WORD, true}, .may_extend_frame = true},
        .thread = {.anchor_sp = offsetof(frame_registers, sp),
                   .anchor_fp = offsetof(frame_registers, fp)},
    };
    add_heap_of(&callee);
    add_heap_of(&caller);
    memset(stack, 0, sizeof stack);
    uintptr_t *second = stack + FRAME_WORDS, *entry_frame = second + 2 * FRAME_WORDS + words;
    second[-1] = return_into(&callee);
    second[FRAME_WORDS - 3] = distance;
    second[FRAME_WORDS - 1] = second[FRAME_WORDS + words - 1] = return_into(&caller);
    entry_frame[-1] = vm.code.call_stub_return;
    entry_frame[-2] = (uintptr_t)entry_frame;
    entry_frame[0] = (uintptr_t)(entry_frame + 1); /* A JavaCallWrapper with an empty anchor. */
    walk_start start = {.at = {return_into(&callee), (uintptr_t)stack, 0}, .is_elsewhere = true};
    start.java_thread = has_anchor ? (uintptr_t)&start.at : 0;
    assert_true(guard_install());
    walk_stack(&vm, AGENT_CSTACK_NO, &start, &result);
}

TEST(a_frame_of_its_blobs_size_leads_to_its_caller)
{
    for (int has_anchor = 0; has_anchor <= 1; has_anchor++) {
        walk_with_extension(0, (FRAME_WORDS - 2) * WORD, has_anchor);
        assert_int_equal(result.error, NOTE_NONE);
        assert_int_equal(result.count, 3);
        assert_int_equal(frames[2].subject, (uintptr_t)&caller);
    }
}

static void expect_error_after_callee(size_t words, size_t distance_words, bool has_anchor)
{
    walk_with_extension(words, distance_words * WORD, has_anchor);
    assert_int_equal(result.error, ERROR_COMPILED_FRAME);
    assert_int_equal(result.count, 3);
    assert_int_equal(frames[1].subject, (uintptr_t)&callee);
}

TEST(an_extended_frame_ends_the_stack_with_an_error)
{
    for (size_t words = 2; words <= 4 * FRAME_WORDS; words += 2) {
        for (int has_anchor = 0; has_anchor <= 1; has_anchor++) {
            expect_error_after_callee(words, FRAME_WORDS + words - 1, has_anchor);
            expect_error_after_callee(words, FRAME_WORDS + words - 2, has_anchor);
        }
    }
}

TEST(an_extension_that_is_not_recognized_starts_no_search)
{
    walk_with_extension(2 * FRAME_WORDS, 0, true);
    assert_int_equal(result.error, ERROR_COMPILED_FRAME);
    assert_int_equal(result.count, 4);
}

TEST(a_method_id_is_a_counter_or_points_to_its_method)
{
    /* One word serves as the Method, its ConstMethod, their pool and its class. */
    uintptr_t ids[2] = {1}, method[3] = {(uintptr_t)method, (uintptr_t)ids, 0};
    vm = (hotspot){.method = {.ids = WORD, .number = {2 * WORD, WORD, true}}};
    uintptr_t own_slot = (uintptr_t)method, stale_slot = 0;
    const uintptr_t cases[][2] = {{0, 0},
                                  {1, 1},
                                  {70000, 70000},
                                  {(uintptr_t)&own_slot, (uintptr_t)&own_slot},
                                  {(uintptr_t)&stale_slot, 0}};
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
        ids[1] = cases[at][0];
        assert_int_equal((uintptr_t)method_id(&vm, (uintptr_t)method), cases[at][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_of_its_blobs_size_leads_to_its_caller),
        cmocka_unit_test(an_extended_frame_ends_the_stack_with_an_error),
        cmocka_unit_test(an_extension_that_is_not_recognized_starts_no_search),
        cmocka_unit_test(a_method_id_is_a_counter_or_points_to_its_method),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
