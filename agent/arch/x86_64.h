/* What the walker knows of the processor: registers, HotSpot's frame slots, and instructions. */
#ifndef JFRKIT_AGENT_ARCH_X86_64_H
#define JFRKIT_AGENT_ARCH_X86_64_H

#include "agent/os/guard.h"

#include <errno.h>
#include <stddef.h>
#include <ucontext.h>

typedef struct {
    uintptr_t pc, sp, fp;
} frame_registers;

enum {
    WORD = 8,
    STACK_ALIGNMENT = 16,

    REGISTER_PC = REG_RIP,
    REGISTER_SP = REG_RSP,
    REGISTER_FP = REG_RBP,
    REGISTER_RESULT = REG_RAX, /* Also the return address, while HotSpot moves arguments. */
    REGISTER_METHOD = REG_RBX,
    REGISTER_RETURN_SP = REG_RBX,
    REGISTER_SENDER_SP = REG_R13,
    REGISTER_BYTECODE = REG_R13,
    REGISTER_RETURN_PC = REG_R13,

    /* Slots from fp. That of the bytecode pointer differs between releases. */
    SLOT_RETURN = 1,
    SLOT_LINK = 0,
    SLOT_SENDER_SP = -1,
    SLOT_METHOD = -3,
    SLOT_BYTECODE = -8,
    SLOT_BYTECODE_JDK8 = -7,
};

/* A context is the address of a ucontext_t. */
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

static inline frame_registers context_frame(uintptr_t context)
{
    return (frame_registers){context_register(context, REGISTER_PC),
                             context_register(context, REGISTER_SP),
                             context_register(context, REGISTER_FP)};
}

/* The caller of a frame that begins with the usual saved fp. */
static inline frame_registers linked_caller(uintptr_t fp)
{
    return (frame_registers){peek_slot(fp, SLOT_RETURN), fp + 2 * WORD, peek_slot(fp, SLOT_LINK)};
}

/* Where the current function will return to. A macro, as it must not have a frame of its own. */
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
           (context_register(context, REGISTER_RESULT) == (uintptr_t)-EINTR &&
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

/* 0 if the instruction before this return address is not a direct call. */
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

/* How much of a compiled Java method's frame is on the stack. */
typedef enum {
    FRAME_ABSENT,
    FRAME_LINK_ONLY,
    FRAME_UNLINKED, /* Its full size, but fp has not been stored yet. */
    FRAME_BUILT,
} frame_progress;

static inline frame_progress prologue_progress(uintptr_t entry, uintptr_t pc)
{
    uintptr_t at = entry;
    while ((peek32(at) & 0xffffff) == 0x248489) /* The stack probe: mov [rsp - N], eax */
        at += 7;
    if (pc <= at)
        return FRAME_ABSENT;
    if (peek8(at) != 0x55) /* sub rsp, N; mov [rsp + N - 8], rbp */
        return pc <= at + 7 ? FRAME_UNLINKED : FRAME_BUILT;
    at += is_frame_link(at) ? 4 : 1;
    return pc <= at ? FRAME_LINK_ONLY : FRAME_BUILT;
}

static inline frame_progress epilogue_progress(uintptr_t pc)
{
    if (peek8(pc) == 0x5d) /* pop rbp */
        return FRAME_LINK_ONLY;
    if (peek8(pc) == 0xc3) /* ret */
        return FRAME_ABSENT;
    /* The safepoint poll between the two is one or two instructions, of these lengths. */
    static const uint8_t polls[][2] = {{6, 0}, {7, 3}, {4, 6}, {7, 6}};
    for (size_t at = 0; at < sizeof polls / sizeof *polls; at++) {
        uintptr_t first = polls[at][0], second = polls[at][1];
        if ((peek8(pc - 1) == 0x5d && peek8(pc + first + second) == 0xc3) ||
            (peek8(pc - first - 1) == 0x5d && peek8(pc + second) == 0xc3))
            return FRAME_ABSENT;
    }
    return FRAME_BUILT;
}

/* A method that takes value objects may move sp down before it builds its frame, and copy the
 * return address there. The slot below the saved fp then holds the distance from sp to the first
 * return address or, in later builds, to the word below it. */
static inline bool is_extended_frame(uintptr_t sp, uintptr_t size)
{
    const uintptr_t max_extension = 1 << 14;
    uintptr_t distance = peek(sp + size - 3 * WORD), copy = peek(sp + size - WORD);
    if (distance % WORD != 0 || distance - size >= max_extension)
        return false;
    return peek(sp + distance) == copy || peek(sp + distance + WORD) == copy;
}

enum {
    HANDLER_TAG_BYTES = 16
};

/* Defines the signal handler `name`, which jumps to `target` with &data as a fourth argument. The
 * tag and the distance to `data` lie before it, at a multiple of twice their size. */
#define DEFINE_TAGGED_HANDLER(name, tag, data, target)                                             \
    DEFINE_TAGGED_HANDLER_(name, tag, data, target)
#define DEFINE_TAGGED_HANDLER_(name, tag, data, target)                                            \
    __attribute__((visibility("hidden"))) void name(int, siginfo_t *, void *);                     \
    __asm__(".pushsection .text\n.balign 32\n.quad " #tag "\n.quad " #data " - " #name "\n"        \
            ".globl " #name "\n.hidden " #name "\n"                                                \
            ".type " #name ", @function\n" #name ":\n.cfi_startproc\n"                             \
            "endbr64\n"                                                                            \
            "lea " #data "(%rip), %rcx\n"                                                          \
            "jmp " #target "\n.cfi_endproc\n.size " #name ", . - " #name "\n.popsection")

static inline uintptr_t tagged_handler_data(uintptr_t handler)
{
    return handler + peek(handler - WORD);
}

/* Defines `name`, which calls `before` with its own arguments (up to three), and jumps to the
 * function which that returns. For functions that care who calls them. */
#define DEFINE_TRANSPARENT_HOOK(name, before)                                                      \
    __attribute__((visibility("hidden"))) void name(void);                                         \
    __asm__(".pushsection .text\n.globl " #name "\n.hidden " #name "\n"                            \
            ".type " #name ", @function\n" #name ":\n.cfi_startproc\n"                             \
            "endbr64\n"                                                                            \
            "push %rdi\n.cfi_adjust_cfa_offset 8\n"                                                \
            "push %rsi\n.cfi_adjust_cfa_offset 8\n"                                                \
            "push %rdx\n.cfi_adjust_cfa_offset 8\n"                                                \
            "call " #before "\n"                                                                   \
            "pop %rdx\n.cfi_adjust_cfa_offset -8\n"                                                \
            "pop %rsi\n.cfi_adjust_cfa_offset -8\n"                                                \
            "pop %rdi\n.cfi_adjust_cfa_offset -8\n"                                                \
            "jmp *%rax\n.cfi_endproc\n.size " #name ", . - " #name "\n.popsection")

#endif
