/* Code as HotSpot generates it, interrupted at each instruction. An emulator's signals come only
 * at the ends of blocks, so no run of a JVM there shows this. */
#ifdef __aarch64__
#include "agent/arch/arch.h"
#include "testing/unit.h"

#define CODE(name, text)                                                                           \
    extern const uint32_t name[] __attribute__((visibility("hidden")));                            \
    ASSEMBLY_FUNCTION(name, ".balign 4\n", text "\n")

enum {
    RETURN_ADDRESS = 0x1230,
    CALLER_FP = 0x4560,
    CLOBBERED = 0x7890,
};

/* Before an instruction: the frame's bytes, and whether only the stack has its fp and lr. */
typedef struct {
    uintptr_t bytes;
    bool is_saved;
} frame_state;

static _Alignas(16) uintptr_t stack[1024];
static ucontext_t context;
#define CALLER_SP ((uintptr_t)&stack[1000])

static frame_registers interrupt(const uint32_t *pc, frame_state state)
{
    stack[999] = state.is_saved ? RETURN_ADDRESS : CLOBBERED;
    stack[998] = state.is_saved ? CALLER_FP : CLOBBERED;
    context.uc_mcontext.pc = (uintptr_t)pc;
    context.uc_mcontext.sp = CALLER_SP - state.bytes;
    context.uc_mcontext.regs[REGISTER_LINK] = state.is_saved ? CLOBBERED : RETURN_ADDRESS;
    context.uc_mcontext.regs[REGISTER_FP] = state.is_saved ? CALLER_SP - 16 : CALLER_FP;
    return context_frame((uintptr_t)&context);
}

static void assert_caller(frame_registers caller)
{
    assert_int_equal(caller.pc, RETURN_ADDRESS);
    assert_int_equal(caller.sp, CALLER_SP);
    assert_int_equal(caller.fp, CALLER_FP);
}

CODE(small_prologue, "nop; sub x9, sp, 0x14, lsl 12; str xzr, [x9]; sub sp, sp, 48;"
                     "stp x29, x30, [sp, 32]; nop");
CODE(large_prologue, "nop; stp x29, x30, [sp, -16]!; mov x29, sp; sub sp, sp, 1008; nop");

TEST(each_instruction_of_a_prologue_has_its_caller)
{
    const frame_state small[] = {{0}, {0}, {0}, {0}, {48, false}, {48, true}};
    for (size_t at = 0; at < 6; at++)
        assert_caller(caller_in_prologue(interrupt(small_prologue + at, small[at]),
                                         (uintptr_t)&context, (uintptr_t)small_prologue, 48));
    const frame_state large[] = {{0}, {0}, {16, true}, {16, true}, {1024, true}};
    for (size_t at = 0; at < 5; at++)
        assert_caller(caller_in_prologue(interrupt(large_prologue + at, large[at]),
                                         (uintptr_t)&context, (uintptr_t)large_prologue, 1024));
}

CODE(small_epilogue, "mov x29, 1; ldp x29, x30, [sp, 32]; add sp, sp, 48; ldr x8, [x28, 0x340];"
                     "cmp sp, x8; b.hi 1f; ret; 1: brk 0");
CODE(large_epilogue, "add sp, sp, 1008; ldp x29, x30, [sp], 16; hint 29; ret");

TEST(each_instruction_of_an_epilogue_has_its_caller)
{
    const frame_state small[] = {{48, true}, {48, true}, {48, false}, {0}, {0}, {0}, {0}};
    for (size_t at = 0; at < 7; at++)
        assert_caller(caller_after_prologue(interrupt(small_epilogue + at, small[at]),
                                            (uintptr_t)&context, 48));
    const frame_state large[] = {{1024, true}, {16, true}, {0}, {0}};
    for (size_t at = 0; at < 4; at++)
        assert_caller(caller_after_prologue(interrupt(large_epilogue + at, large[at]),
                                            (uintptr_t)&context, 1024));
}

CODE(stub_end, "ldp q0, q1, [sp], 32; b 1f; brk 0; 1: mov sp, x29; ldp x29, x30, [sp], 16; ret");
CODE(unprovable, "bl .; ret; blr x8; ret; br x8; ret; mov sp, x8; ret; ldr x30, [sp]; ret;"
                 "and sp, x20, -16; ret; ldr x0, [sp], 16; ret; add sp, sp, x8; ret;"
                 "mov x29, x0; ret; ld1 {v0.2d}, [sp], 16; ret");

TEST(code_is_followed_to_its_return_only_where_its_effect_is_known)
{
    frame_registers at = interrupt(stub_end, (frame_state){96, true});
    assert_caller(caller_by_instructions(at, (uintptr_t)&context));
    for (size_t pair = 0; pair < 10; pair++) {
        at = interrupt(unprovable + 2 * pair, (frame_state){0});
        assert_int_equal(caller_by_instructions(at, (uintptr_t)&context).pc, 0);
    }
}

CODE(interpreter_return, "nop; nop; nop; nop; nop; nop; nop; mov sp, x29; ldp x29, x30, [sp], 16;"
                         "strb wzr, [x28, 8]; mov x20, x9; and sp, x20, -16; ret; nop");

TEST(a_return_from_the_interpreter_is_recognized_once_its_frame_is_gone)
{
    for (size_t index = 7; index < 14; index++) {
        frame_registers at = interrupt(interpreter_return + index, (frame_state){64, false});
        context.uc_mcontext.regs[9] = index <= 10 ? CALLER_SP : CLOBBERED;
        context.uc_mcontext.regs[REGISTER_OPERANDS] = index <= 10 ? CLOBBERED : CALLER_SP;
        frame_registers caller = caller_after_leave(at, (uintptr_t)&context);
        if (index >= 9 && index <= 12)
            assert_caller(caller);
        else
            assert_int_equal(caller.pc, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instruction_of_a_prologue_has_its_caller),
        cmocka_unit_test(each_instruction_of_an_epilogue_has_its_caller),
        cmocka_unit_test(code_is_followed_to_its_return_only_where_its_effect_is_known),
        cmocka_unit_test(a_return_from_the_interpreter_is_recognized_once_its_frame_is_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
