/* arch.h for x86-64. Only that file includes this one. */
#ifndef JFRKIT_AGENT_ARCH_X86_64_H
#define JFRKIT_AGENT_ARCH_X86_64_H

enum {
    REGISTER_PC = REG_RIP,
    REGISTER_SP = REG_RSP,
    REGISTER_FP = REG_RBP,
    REGISTER_METHOD = REG_RBX,
    REGISTER_BYTECODE = REG_R13,
    REGISTER_MOVED_RETURN = REG_RAX,

    SLOT_BYTECODE = -8,
    SLOT_CALL_WRAPPER = -6,

    DWARF_FP = 6,
    DWARF_SP = 7,
    DWARF_RETURN_ADDRESS = 16,
    DWARF_REGISTERS = 16,

    RELOCATION_JUMP_SLOT = R_X86_64_JUMP_SLOT,
    RELOCATION_GLOBAL_DATA = R_X86_64_GLOB_DAT,
    RELOCATION_ADDRESS = R_X86_64_64,

    PLT_HEADER_BYTES = 16,
    INSTRUCTION_ALIGNMENT = 1,
    SIGNAL_CONTEXT_OFFSET = 0,
    HAS_LINK_REGISTER = false,
    FRAMES_MAY_OVERLAP = false,
};

static inline uintptr_t context_register(uintptr_t context, int which)
{
    return peek_slot(context + offsetof(ucontext_t, uc_mcontext.gregs), which);
}

static inline uintptr_t context_dwarf_register(uintptr_t context, unsigned number)
{
    static const uint8_t order[16] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                      REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                      REG_R12, REG_R13, REG_R14, REG_R15};
    return context_register(context, order[number & 15]);
}

static inline size_t signal_frame_bytes(const ucontext_t *context)
{
    const struct _fpx_sw_bytes *extent =
        (const void *)((const char *)(context->uc_mcontext.fpregs + 1) - sizeof *extent);
    return sizeof *context + extent->extended_size;
}

/* The C library describes its own. */
static inline bool is_signal_return(uintptr_t pc)
{
    (void)pc;
    return false;
}

static inline uintptr_t plain_return_address(uintptr_t saved)
{
    return saved;
}

static inline frame_registers caller_at_entry(frame_registers at, uintptr_t context)
{
    (void)context;
    return unlinked_caller(at, 0);
}

/* Instructions of any length are not worth decoding. */
static inline frame_registers caller_by_instructions(frame_registers at, uintptr_t context)
{
    (void)at, (void)context;
    return (frame_registers){0};
}

static inline frame_registers caller_without_rule(frame_registers at, uintptr_t context)
{
    return caller_at_entry(at, context);
}

#define CALLER_FRAME() linked_caller((uintptr_t)__builtin_frame_address(0))

static inline uintptr_t plt_frame_size(uintptr_t pc)
{
    return (pc & 15) >= 11 ? 2 * WORD : WORD;
}

static inline bool is_frame_link(uintptr_t pc) /* push rbp; mov rbp, rsp */
{
    return peek32(pc) == 0xec8b4855;
}

/* The length of a `mov byte [r15 + N], value`, a store to the JavaThread, or 0. */
static inline uintptr_t thread_store_length(uintptr_t pc)
{
    uint32_t opcode = peek32(pc) & 0xffffff;
    if (opcode == 0x47c641)
        return 5;
    return opcode == 0x87c641 ? 8 : 0;
}

/* The N of a `mov rsp, [r15 + N]`, a load from the JavaThread, or 0. */
static inline uintptr_t thread_field_loaded_into_sp(uintptr_t pc)
{
    return (peek32(pc) & 0xffffff) == 0xa78b49 ? peek32(pc + 3) : 0;
}

/* Generational ZGC keeps the address just above the one of its four remap bits that is set. */
static inline uintptr_t colored_pointer_address(uintptr_t pointer)
{
    const unsigned first_bit = 12;
    unsigned remapped = pointer >> first_bit & 15;
    return remapped ? pointer >> (first_bit + (unsigned)__builtin_ffs((int)remapped)) : 0;
}

/* Between the interpreter's `leave` and its `pop r13`. From JDK 25 on, JFR has a store there. */
static inline bool is_after_leave(uintptr_t pc)
{
    const uint8_t leave = 0xc9;
    const uint16_t pop_r13 = 0x5d41;
    if (peek8(pc - 1) == leave && peek16(pc + thread_store_length(pc)) == pop_r13)
        return true;
    return peek16(pc) == pop_r13 && ((peek8(pc - 6) == leave && thread_store_length(pc - 5) == 5) ||
                                     (peek8(pc - 9) == leave && thread_store_length(pc - 8) == 8));
}

/* _start is a few instructions, a call that never returns, and `hlt`. */
static inline bool is_return_to_entry_point(uintptr_t pc, uintptr_t entry_point)
{
    return pc - entry_point < 64 && peek8(pc) == 0xf4;
}

static inline bool is_interrupted_system_call(uintptr_t context)
{
    const uint16_t syscall_instruction = 0x050f;
    uintptr_t pc = context_register(context, REGISTER_PC);
    return peek16(pc) == syscall_instruction ||
           (context_register(context, REG_RAX) == (uintptr_t)-EINTR &&
            peek16(pc - 2) == syscall_instruction);
}

static inline bool is_after_call(uintptr_t pc)
{
    if (peek8(pc - 5) == 0xe8)
        return true;
    static const uint8_t indirect_lengths[] = {2, 3, 4, 6, 7};
    for (size_t at = 0; at < sizeof indirect_lengths; at++) {
        if ((peek16(pc - indirect_lengths[at]) & 0x38ff) == 0x10ff)
            return true;
    }
    return false;
}

static inline uintptr_t direct_call_target(uintptr_t pc)
{
    return peek8(pc - 5) == 0xe8 ? pc + (uintptr_t)(int32_t)peek32(pc - 4) : 0;
}

/* The N of the `sub rsp, N` near the start of a function, or 0. */
static inline uintptr_t prologue_reservation(uintptr_t start, uintptr_t pc)
{
    for (uintptr_t at = start; at < pc && at < start + 64; at++) {
        uint32_t opcode = peek32(at) & 0xffffff;
        if (opcode == 0xec8348)
            return peek8(at + 3) & 0x7f;
        if (opcode == 0xec8148)
            return peek32(at + 3);
    }
    return 0;
}

/* fp lies above the locals and the saved registers, which may hold stale return addresses. */
static inline uintptr_t lowest_possible_fp(frame_registers at, uintptr_t start, unsigned saved)
{
    return start ? at.sp + prologue_reservation(start, at.pc) + (uintptr_t)saved * WORD : at.sp;
}

static inline frame_registers caller_in_prologue(frame_registers at, uintptr_t context,
                                                 uintptr_t entry, uintptr_t size)
{
    uintptr_t pc = entry;
    while ((peek32(pc) & 0xffffff) == 0x248489) /* The stack probe: mov [rsp - N], eax */
        pc += 7;
    if (at.pc <= pc || size < 2 * WORD)
        return caller_at_entry(at, context);
    if (peek8(pc) != 0x55) /* sub rsp, N; mov [rsp + N - 8], rbp */
        return at.pc <= pc + 7 ? unlinked_caller(at, size - WORD) : caller_by_size(at, size);
    pc += is_frame_link(pc) ? 4 : 1;
    return at.pc <= pc ? linked_caller(at.sp) : caller_by_size(at, size);
}

static inline frame_registers caller_after_prologue(frame_registers at, uintptr_t context,
                                                    uintptr_t size)
{
    uintptr_t pc = at.pc;
    if (!context || size < 2 * WORD)
        return caller_by_size(at, size);
    if (peek8(pc) == 0x5d) /* pop rbp */
        return linked_caller(at.sp);
    if (peek8(pc) == 0xc3) /* ret */
        return caller_at_entry(at, context);
    /* The safepoint poll between the two is one or two instructions, of these lengths. */
    static const uint8_t polls[][2] = {{6, 0}, {7, 3}, {4, 6}, {7, 6}};
    for (size_t index = 0; index < sizeof polls / sizeof *polls; index++) {
        uintptr_t first = polls[index][0], second = polls[index][1];
        if ((peek8(pc - 1) == 0x5d && peek8(pc + first + second) == 0xc3) ||
            (peek8(pc - first - 1) == 0x5d && peek8(pc + second) == 0xc3))
            return caller_at_entry(at, context);
    }
    return caller_by_size(at, size);
}

static inline int sender_sp_register(uintptr_t frame_link)
{
    (void)frame_link;
    return REG_R13;
}

/* The entry links its frame, and then pushes one slot after another. */
static inline bool is_entry_frame_partial(frame_registers at, uintptr_t context,
                                          uintptr_t frame_link, int bytecode_slot,
                                          frame_registers *caller)
{
    bool has_set_fp = at.pc > frame_link + 1;
    if (has_set_fp && at.fp - at.sp > (uintptr_t)-bytecode_slot * WORD)
        return false;
    *caller = linked_caller(has_set_fp ? at.fp : at.sp);
    caller->sp = has_set_fp && at.sp < at.fp ? peek_slot(at.fp, SLOT_SENDER_SP)
                                             : context_register(context, REG_R13);
    return true;
}

static inline frame_registers caller_after_leave(frame_registers at, uintptr_t context)
{
    uintptr_t pc = is_after_leave(at.pc) ? peek(at.sp) : context_register(context, REG_R13);
    return (frame_registers){pc, context_register(context, REG_RBX), at.fp};
}

static inline uintptr_t after_endbr64(uintptr_t code)
{
    return code + (peek32(code) == 0xfa1e0ff3 ? 4 : 0);
}

/* A stub pushes the slot's number. What mold links has that in r11, which a call does not keep. */
static inline bool can_call_lazy_stub(uintptr_t code)
{
    return peek8(after_endbr64(code)) == 0x68;
}

static inline bool is_lazy_stub(uintptr_t code)
{
    return can_call_lazy_stub(code) || peek16(after_endbr64(code)) == 0x5341; /* push r11 */
}

static inline uintptr_t call_lazy_stub(uintptr_t code, uintptr_t slot, const uintptr_t arguments[4])
{
    (void)slot;
    return ((uintptr_t(*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t))code)(
        arguments[0], arguments[1], arguments[2], arguments[3]);
}

/* clang-format off */
#define DEFINE_TAGGED_HANDLER_(name, tag, data, target)                                            \
    __attribute__((visibility("hidden"))) void name(int, siginfo_t *, void *);                     \
    ASSEMBLY_FUNCTION(name, HANDLER_TAG(name, tag, data),                                          \
        "endbr64\n"                                                                                \
        "lea " #data "(%rip), %rcx\n"                                                              \
        "jmp " #target "\n")

#define PUSH(name) "push %" #name "\n.cfi_adjust_cfa_offset 8\n"
#define POP(name) "pop %" #name "\n.cfi_adjust_cfa_offset -8\n"

#define DEFINE_TRANSPARENT_HOOK(name, before)                                                      \
    __attribute__((visibility("hidden"))) void name(void);                                         \
    ASSEMBLY_FUNCTION(name, "",                                                                    \
        "endbr64\n" PUSH(rdi) PUSH(rsi) PUSH(rdx)                                                  \
        "call " #before "\n" POP(rdx) POP(rsi) POP(rdi)                                            \
        "jmp *%rax\n")

#define DEFINE_THUNKS_(name, count, find)                                                          \
    extern const char(name)[] __attribute__((visibility("hidden")));                                \
    ASSEMBLY_FUNCTION(name, ".balign 16\n",                                                        \
        ".set .Lthunk_index, 0\n"                                                                  \
        ".rept " #count "\n"                                                                       \
        "endbr64\n"                                                                                \
        "mov $.Lthunk_index, %r8d\n"                                                               \
        "jmp 1f\n"                                                                                 \
        ".balign 16\n"                                                                             \
        ".set .Lthunk_index, .Lthunk_index + 1\n"                                                  \
        ".endr\n"                                                                                  \
        "1:\n" PUSH(rdi) PUSH(rsi) PUSH(rdx) PUSH(rcx) PUSH(r8)                                    \
        "mov %r8, %rdi\n"                                                                          \
        "call " #find "\n" POP(r8)                                                                 \
        "mov %rdx, %r8\n" POP(rcx) POP(rdx) POP(rsi) POP(rdi)                                      \
        "jmp *%rax\n")
/* clang-format on */

#endif
