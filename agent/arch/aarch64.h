/* arch.h for aarch64. Only that file includes this one. */
#ifndef JFRKIT_AGENT_ARCH_AARCH64_H
#define JFRKIT_AGENT_ARCH_AARCH64_H

#include <sys/auxv.h>

enum {
    /* In a context, sp and pc follow x0 to x30. */
    REGISTER_METHOD = 12,
    REGISTER_OPERANDS = 20,
    REGISTER_BYTECODE = 22,
    REGISTER_FP = 29,
    REGISTER_LINK = 30,
    REGISTER_SP = 31,
    REGISTER_PC = 32,
    REGISTER_MOVED_RETURN = REGISTER_LINK,

    SLOT_BYTECODE = -9,
    SLOT_CALL_WRAPPER = -8,

    DWARF_FP = 29,
    DWARF_RETURN_ADDRESS = 30,
    DWARF_SP = 31,
    DWARF_REGISTERS = 32,

    RELOCATION_JUMP_SLOT = R_AARCH64_JUMP_SLOT,
    RELOCATION_GLOBAL_DATA = R_AARCH64_GLOB_DAT,
    RELOCATION_ADDRESS = R_AARCH64_ABS64,

    PLT_HEADER_BYTES = 32,
    INSTRUCTION_ALIGNMENT = 4,
    SIGNAL_CONTEXT_OFFSET = sizeof(siginfo_t),
    HAS_LINK_REGISTER = true,
    FRAMES_MAY_OVERLAP = true,
};

#define A64_RET 0xd65f03c0u
#define A64_SYSTEM_CALL 0xd4000001u /* svc 0 */
#define A64_BTI_C 0xd503245fu
#define A64_BR_X17 0xd61f0220u     /* The end of an entry of the PLT. */
#define A64_POP_RECORD 0xa8c17bfdu /* ldp x29, x30, [sp], 16 */

static inline uintptr_t context_register(uintptr_t context, int which)
{
    return peek_slot(context + offsetof(ucontext_t, uc_mcontext.regs), which);
}

static inline uintptr_t context_dwarf_register(uintptr_t context, unsigned number)
{
    return context_register(context, number & 31);
}

static inline bool is_interrupted_system_call(uintptr_t context)
{
    uintptr_t pc = context_register(context, REGISTER_PC);
    return peek32(pc) == A64_SYSTEM_CALL ||
           (context_register(context, 0) == (uintptr_t)-EINTR && peek32(pc - 4) == A64_SYSTEM_CALL);
}

/* Kernels that save more than a ucontext_t holds, for SVE, say how much. */
static inline size_t signal_frame_bytes(const ucontext_t *context)
{
    const unsigned long at_minsigstksz = 51; /* Older headers lack it. */
    size_t fixed = sizeof(siginfo_t) + sizeof *context, told = getauxval(at_minsigstksz);
    return told > fixed ? told : fixed;
}

static inline bool is_signal_return(uintptr_t pc) /* mov x8, SYS_rt_sigreturn; svc 0 */
{
    return peek32(pc) == 0xd2801168 && peek32(pc + 4) == A64_SYSTEM_CALL;
}

static inline uintptr_t plain_return_address(uintptr_t saved)
{
    register uintptr_t link __asm__("x30") = saved;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which older processors take for a nop. */
    return link;
}

#define CALLER_FRAME()                                                                             \
    ((frame_registers){plain_return_address((uintptr_t)__builtin_return_address(0)),               \
                       (uintptr_t)__builtin_dwarf_cfa(),                                           \
                       peek((uintptr_t)__builtin_frame_address(0))})

static inline uintptr_t signed_field(uint32_t instruction, unsigned first_bit, unsigned bits)
{
    return (uintptr_t)((int32_t)(instruction << (32 - first_bit - bits)) >> (32 - bits));
}

static inline bool is_direct_call(uint32_t instruction)
{
    return instruction >> 26 == 0x25;
}

static inline bool is_call(uint32_t instruction) /* bl, or blr with or without authentication */
{
    return is_direct_call(instruction) || (instruction & 0xfefff000) == 0xd63f0000;
}

static inline bool is_after_call(uintptr_t pc)
{
    return pc % 4 == 0 && is_call(peek32(pc - 4));
}

static inline bool is_return_to_entry_point(uintptr_t pc, uintptr_t entry_point)
{
    return pc - entry_point < 64 && is_after_call(pc);
}

static inline uintptr_t direct_call_target(uintptr_t pc)
{
    uint32_t instruction = peek32(pc - 4);
    return is_direct_call(instruction) ? pc - 4 + 4 * signed_field(instruction, 0, 26) : 0;
}

static inline frame_registers caller_at_entry(frame_registers at, uintptr_t context)
{
    at.pc = context ? plain_return_address(context_register(context, REGISTER_LINK)) : 0;
    return at;
}

/* What an instruction does to sp and to the frame record, which is the pair of fp and lr. */
typedef struct {
    enum {
        RECORD_UNTOUCHED,
        RECORD_STORED,
        RECORD_LOADED,
        SP_FROM_FP,    /* sp = fp + sp_change */
        FP_CHANGED,    /* In any other way than by loading the record. */
        EFFECT_UNKNOWN /* It changes sp or lr in some other way. */
    } kind;
    uintptr_t sp_change, record_offset; /* Both from sp as it was before. */
} stack_effect;

static inline stack_effect effect_on_register(unsigned number)
{
    if (number == REGISTER_LINK)
        return (stack_effect){.kind = EFFECT_UNKNOWN};
    return (stack_effect){.kind = number == REGISTER_FP ? FP_CHANGED : RECORD_UNTOUCHED};
}

static inline stack_effect effect_of_pair(uint32_t instruction) /* ldp, stp */
{
    unsigned first = instruction & 31, second = instruction >> 10 & 31,
             mode = instruction >> 23 & 3;
    bool is_vector = instruction >> 26 & 1, is_load = instruction >> 22 & 1;
    bool is_on_stack = (instruction >> 5 & 31) == REGISTER_SP, is_post_indexed = mode == 1;
    unsigned scale = 2 + (instruction >> (is_vector ? 30 : 31));
    uintptr_t offset = signed_field(instruction, 15, 7) << scale;
    stack_effect effect = {RECORD_UNTOUCHED, is_on_stack && mode % 2 ? offset : 0,
                           is_post_indexed ? 0 : offset};
    if (!is_vector && is_on_stack && first == REGISTER_FP && second == REGISTER_LINK)
        effect.kind = is_load ? RECORD_LOADED : RECORD_STORED;
    else if (!is_vector && is_load &&
             (effect_on_register(first).kind || effect_on_register(second).kind))
        effect.kind = EFFECT_UNKNOWN;
    return effect;
}

static inline stack_effect effect_of(uint32_t instruction)
{
    const stack_effect unknown = {.kind = EFFECT_UNKNOWN}, none = {.kind = RECORD_UNTOUCHED};
    unsigned target = instruction & 31, source = instruction >> 5 & 31;
    if ((instruction & 0xbf800000) == 0x91000000 && target == REGISTER_SP) { /* add, sub */
        uintptr_t amount = (uintptr_t)(instruction >> 10 & 0xfff) << (instruction >> 22 & 1) * 12;
        if (source != REGISTER_SP && source != REGISTER_FP)
            return unknown;
        return (stack_effect){source == REGISTER_FP ? SP_FROM_FP : RECORD_UNTOUCHED,
                              instruction >> 30 & 1 ? -amount : amount, 0};
    }
    if ((instruction & 0x3a000000) == 0x28000000)
        return effect_of_pair(instruction);
    if ((instruction & 0x0a000000) == 0x08000000) { /* Other loads and stores. */
        bool is_indexed =
            (instruction & 0x3b200400) == 0x38000400 || (instruction & 0xbe800000) == 0x0c800000;
        bool is_integer_load = !(instruction >> 26 & 1) && (instruction >> 22 & 3);
        if (is_indexed && source == REGISTER_SP)
            return unknown;
        return is_integer_load ? effect_on_register(target) : none;
    }
    /* Where 31 is sp and not the zero register: add with an extended register, and with a mask. */
    if (target == REGISTER_SP &&
        ((instruction & 0x3f200000) == 0x0b200000 ||
         ((instruction & 0x1f800000) == 0x12000000 && (instruction >> 29 & 3) != 3)))
        return unknown;
    bool is_arithmetic =
        (instruction & 0x1c000000) == 0x10000000 || (instruction & 0x0e000000) == 0x0a000000;
    if (is_arithmetic)
        return effect_on_register(target);
    bool is_trap = instruction >> 24 == 0xd4 || instruction >> 16 == 0;
    bool is_indirect_branch = instruction >> 25 == 0x6b;
    return is_call(instruction) || is_trap || is_indirect_branch ? unknown : none;
}

/* Follows the code to its `ret`. Every way there leaves the same frame, so no condition matters. */
static inline frame_registers caller_by_instructions(frame_registers at, uintptr_t context)
{
    const int max_instructions = 24;
    frame_registers caller = caller_at_entry(at, context);
    uintptr_t pc = at.pc;
    bool knows_fp = true;
    for (int count = 0; context && count < max_instructions; count++) {
        uint32_t instruction = peek32(pc);
        if ((instruction == A64_RET || instruction == A64_BR_X17) && knows_fp)
            return caller;
        stack_effect effect = effect_of(instruction);
        if (effect.kind == EFFECT_UNKNOWN || effect.kind == RECORD_STORED ||
            (effect.kind == SP_FROM_FP && !knows_fp))
            break;
        if (effect.kind == RECORD_LOADED) {
            frame_registers record = linked_caller(caller.sp + effect.record_offset);
            caller.pc = record.pc;
            caller.fp = record.fp;
        }
        knows_fp = effect.kind == RECORD_LOADED || (knows_fp && effect.kind != FP_CHANGED);
        caller.sp = (effect.kind == SP_FROM_FP ? caller.fp : caller.sp) + effect.sp_change;
        bool is_jump = instruction >> 26 == 0x05;
        pc += is_jump ? 4 * signed_field(instruction, 0, 26) : 4;
    }
    return (frame_registers){0};
}

static inline frame_registers caller_without_rule(frame_registers at, uintptr_t context)
{
    return caller_by_instructions(at, context);
}

/* The frame record may lie below the locals, among which stale ones cannot be told from it. */
static inline uintptr_t lowest_possible_fp(frame_registers at, uintptr_t start, unsigned saved)
{
    (void)at, (void)start, (void)saved;
    return 0;
}

static inline frame_registers caller_in_prologue(frame_registers at, uintptr_t context,
                                                 uintptr_t entry, uintptr_t size)
{
    uintptr_t moved = 0;
    bool has_stored_record = false;
    for (uintptr_t pc = entry; pc < at.pc; pc += 4) {
        stack_effect effect = effect_of(peek32(pc));
        if (effect.kind == EFFECT_UNKNOWN && has_stored_record)
            return caller_by_size(at, size);
        has_stored_record |= effect.kind == RECORD_STORED;
        moved += effect.sp_change;
    }
    at.sp -= moved;
    return has_stored_record ? linked_caller(at.sp - 2 * WORD) : caller_at_entry(at, context);
}

static inline frame_registers caller_after_prologue(frame_registers at, uintptr_t context,
                                                    uintptr_t size)
{
    /* Around a call of a C function, C2 has its return address on the stack: add sp, sp, 16 */
    if (peek32(at.pc) == 0x910043ff && is_after_call(at.pc))
        return caller_by_size(at, size + 2 * WORD);
    frame_registers caller = caller_by_instructions(at, context);
    return caller.pc ? caller : caller_by_size(at, size);
}

/* Where the entry stores its caller's sp, just after the link: stp xzr, xN, [sp, M]. Or 0. */
static inline uintptr_t sender_sp_store(uintptr_t frame_link)
{
    uint32_t words = (peek32(frame_link) >> 10 & 0xfff) / WORD - 2;
    for (uintptr_t pc = frame_link + 4; pc < frame_link + 32; pc += 4) {
        if ((peek32(pc) & ~(31u << 10)) == (0xa90003ff | words << 15))
            return pc;
    }
    return 0;
}

static inline bool is_frame_link(uintptr_t pc) /* add x29, sp, N */
{
    return (peek32(pc) & 0xffc003ff) == 0x910003fd && sender_sp_store(pc);
}

/* x13, and x19 from JDK 20 on. */
static inline int sender_sp_register(uintptr_t frame_link)
{
    return peek32(sender_sp_store(frame_link)) >> 10 & 31;
}

static inline frame_registers caller_after_leave(frame_registers at, uintptr_t context)
{
    const uintptr_t max_bytes = 24;
    uintptr_t after_pop = at.pc;
    for (; peek32(after_pop - 4) != A64_POP_RECORD; after_pop -= 4) {
        if (at.pc - after_pop == max_bytes || peek32(after_pop - 4) == A64_RET)
            return (frame_registers){0};
    }
    /* sp comes from the operand stack's register, which may be yet to get it: mov x20, xN */
    int source = REGISTER_OPERANDS;
    for (uintptr_t pc = at.pc; peek32(pc) != A64_RET; pc += 4) {
        if (pc - after_pop == max_bytes)
            return (frame_registers){0};
        if ((peek32(pc) & 0xffe0ffff) == 0xaa0003f4)
            source = peek32(pc) >> 16 & 31;
    }
    at.sp = context_register(context, source) & -(uintptr_t)STACK_ALIGNMENT;
    return caller_at_entry(at, context);
}

/* The entry fills its frame before it links it. That of a native method also removes it. */
static inline bool is_entry_frame_partial(frame_registers at, uintptr_t context,
                                          uintptr_t frame_link, int bytecode_slot,
                                          frame_registers *caller)
{
    (void)bytecode_slot;
    if (at.pc > sender_sp_store(frame_link)) {
        *caller = caller_after_leave(at, context);
        return caller->pc;
    }
    *caller = linked_caller(at.fp);
    caller->sp = context_register(context, sender_sp_register(frame_link));
    return true;
}

static inline uintptr_t thread_field_loaded_into_sp(uintptr_t pc) /* ldr x8, [x28, N]; mov sp, x8 */
{
    bool matches = (peek32(pc) & 0xffc003ff) == 0xf9400388 && peek32(pc + 4) == 0x9100011f;
    return matches ? (uintptr_t)(peek32(pc) >> 10 & 0xfff) * WORD : 0;
}

static inline uintptr_t colored_pointer_address(uintptr_t pointer)
{
    return pointer >> 16;
}

static inline uintptr_t plt_frame_size(uintptr_t pc)
{
    (void)pc;
    return 0;
}

/* All unbound slots point to the PLT's header: stp x16, x30, [sp, -16]! */
static inline bool is_lazy_stub(uintptr_t code)
{
    return peek32(code + (peek32(code) == A64_BTI_C ? 4 : 0)) == 0xa9bf7bf0;
}

static inline bool can_call_lazy_stub(uintptr_t code)
{
    return is_lazy_stub(code);
}

/* The header expects the slot's address in x16. `bti c` is "hint 34". */
__attribute__((visibility("hidden"))) uintptr_t
enter_plt_header(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t code, uintptr_t slot);

static inline uintptr_t call_lazy_stub(uintptr_t code, uintptr_t slot, const uintptr_t arguments[4])
{
    return enter_plt_header(arguments[0], arguments[1], arguments[2], arguments[3], code, slot);
}

/* clang-format off */
#define DEFINE_TAGGED_HANDLER_(name, tag, data, target)                                            \
    __attribute__((visibility("hidden"))) void name(int, siginfo_t *, void *);                     \
    ASSEMBLY_FUNCTION(name, HANDLER_TAG(name, tag, data),                                          \
        "hint 34\n"                                                                                \
        "adrp x3, " #data "\n"                                                                     \
        "add x3, x3, :lo12:" #data "\n"                                                            \
        "b " #target "\n")

#define SAVE_ARGUMENTS                                                                             \
    "stp x29, x30, [sp, -48]!\n.cfi_def_cfa_offset 48\n.cfi_offset 29, -48\n.cfi_offset 30, -40\n" \
    "mov x29, sp\n"                                                                                \
    "stp x0, x1, [sp, 16]\n"                                                                       \
    "stp x2, x3, [sp, 32]\n"

#define JUMP_TO_RESULT_WITH_ARGUMENTS                                                              \
    "mov x16, x0\n"                                                                                \
    "ldp x0, x1, [sp, 16]\n"                                                                       \
    "ldp x2, x3, [sp, 32]\n"                                                                       \
    "ldp x29, x30, [sp], 48\n.cfi_def_cfa_offset 0\n.cfi_restore 29\n.cfi_restore 30\n"            \
    "br x16\n"

#define DEFINE_TRANSPARENT_HOOK(name, before)                                                      \
    __attribute__((visibility("hidden"))) void name(void);                                         \
    ASSEMBLY_FUNCTION(name, ".balign 4\n",                                                         \
        "hint 34\n" SAVE_ARGUMENTS "bl " #before "\n" JUMP_TO_RESULT_WITH_ARGUMENTS)

#define DEFINE_THUNKS_(name, count, find)                                                          \
    extern const char(name)[] __attribute__((visibility("hidden")));                                \
    ASSEMBLY_FUNCTION(enter_plt_header, ".balign 4\n", "mov x17, x4\nmov x16, x5\nbr x17\n");      \
    ASSEMBLY_FUNCTION(name, ".balign 16\n",                                                        \
        ".set .Lthunk_index, 0\n"                                                                  \
        ".rept " #count "\n"                                                                       \
        "hint 34\n"                                                                                \
        "mov x4, .Lthunk_index\n"                                                                  \
        "b 1f\n"                                                                                   \
        "nop\n"                                                                                    \
        ".set .Lthunk_index, .Lthunk_index + 1\n"                                                  \
        ".endr\n"                                                                                  \
        "1:\n" SAVE_ARGUMENTS                                                                      \
        "mov x0, x4\n"                                                                             \
        "bl " #find "\n"                                                                           \
        "mov x4, x1\n" JUMP_TO_RESULT_WITH_ARGUMENTS)
/* clang-format on */

#endif
