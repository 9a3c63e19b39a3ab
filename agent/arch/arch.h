/* All that the agent knows of a processor: registers, instructions, relocations, and HotSpot's
 * frames on it. This file is the interface, and includes one implementation. What reads memory is
 * guarded work. A context is the address of a ucontext_t, or 0 for a frame that is making a call.
 *
 * An implementation also defines these constants:
 *
 *     REGISTER_*         For context_register: PC, SP, FP; METHOD and BYTECODE in the interpreter;
 *                        MOVED_RETURN, the return address while HotSpot moves arguments.
 *     SLOT_BYTECODE      Words from fp to an interpreted frame's bytecode pointer.
 *     SLOT_CALL_WRAPPER  Words from fp to an entry frame's JavaCallWrapper.
 *     DWARF_*            The numbers of FP, SP and RETURN_ADDRESS, and the count of REGISTERS.
 *     RELOCATION_*       JUMP_SLOT, GLOBAL_DATA and ADDRESS.
 *     PLT_HEADER_BYTES, INSTRUCTION_ALIGNMENT, SIGNAL_CONTEXT_OFFSET (from a handler's caller's sp)
 *     HAS_LINK_REGISTER  Calls leave the return address in a register. A native function may then
 *                        save it and fp anywhere in its frame.
 *     FRAMES_MAY_OVERLAP An interpreted frame may lie in its caller's unused operand stack.
 *
 * and these macros:
 *
 *     CALLER_FRAME()     Where the current function will return to.
 *     DEFINE_TAGGED_HANDLER_(name, tag, data, target)
 *         The signal handler `name` jumps to `target` with &data as a fourth argument.
 *     DEFINE_TRANSPARENT_HOOK(name, before)
 *         `name` calls `before` with its own arguments (up to three), and jumps to the function
 *         which that returns. For functions that care who calls them.
 *     DEFINE_THUNKS_(name, count, find)
 *         Each of `count` thunks calls find(its index), which returns a function and a pointer. It
 *         jumps to the function with its own four arguments, and the pointer as the fifth. */
#ifndef JFRKIT_AGENT_ARCH_ARCH_H
#define JFRKIT_AGENT_ARCH_ARCH_H

#include "agent/arch/peek.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

typedef struct {
    uintptr_t pc, sp, fp;
} frame_registers;

enum {
    WORD = 8,
    STACK_ALIGNMENT = 16,
    HANDLER_TAG_BYTES = 16,
    THUNK_BYTES = 16,

    /* Words from fp. */
    SLOT_RETURN = 1,
    SLOT_LINK = 0,
    SLOT_SENDER_SP = -1,
    SLOT_METHOD = -3,
    SLOT_BYTECODE_JDK8 = -7,
};

/* ---- Signals ---- */

static inline uintptr_t context_register(uintptr_t context, int which);
static inline uintptr_t context_dwarf_register(uintptr_t context, unsigned number);
static inline bool is_interrupted_system_call(uintptr_t context);

/* What the kernel puts on the stack for one signal. */
static inline size_t signal_frame_bytes(const ucontext_t *context);

/* Whether a handler returns here, where .eh_frame does not say so. */
static inline bool is_signal_return(uintptr_t pc);

/* ---- Calls. A caller that cannot be told has a pc of 0. ---- */

/* Without the bits of pointer authentication. */
static inline uintptr_t plain_return_address(uintptr_t saved);

static inline bool is_after_call(uintptr_t pc);
static inline bool is_return_to_entry_point(uintptr_t pc, uintptr_t entry_point);

/* 0 if the instruction before this return address is not a direct call. */
static inline uintptr_t direct_call_target(uintptr_t pc);

/* The caller if the function has not touched the stack yet. */
static inline frame_registers caller_at_entry(frame_registers at, uintptr_t context);

/* The caller of an interrupted function, if its next instructions prove it. */
static inline frame_registers caller_by_instructions(frame_registers at, uintptr_t context);

/* A guess at the caller of an interrupted native function that has no .eh_frame. */
static inline frame_registers caller_without_rule(frame_registers at, uintptr_t context);

/* Where a search for the fp of a sleeping function begins; 0 if no search can be trusted. `start`
 * is the function's, or 0, and `saved` counts the registers that it has saved beside fp. */
static inline uintptr_t lowest_possible_fp(frame_registers at, uintptr_t start, unsigned saved);

/* ---- HotSpot's code ---- */

/* The likely caller of a compiled method whose frame has `size` bytes once it is built. */
static inline frame_registers caller_in_prologue(frame_registers at, uintptr_t context,
                                                 uintptr_t entry, uintptr_t size);
static inline frame_registers caller_after_prologue(frame_registers at, uintptr_t context,
                                                    uintptr_t size);

/* Whether an entry of the interpreter links its frame here. */
static inline bool is_frame_link(uintptr_t pc);

/* The register in which that entry gets its caller's sp. */
static inline int sender_sp_register(uintptr_t frame_link);

/* In that entry and past its frame_link: false if fp is the method's whole frame. */
static inline bool is_entry_frame_partial(frame_registers at, uintptr_t context,
                                          uintptr_t frame_link, int bytecode_slot,
                                          frame_registers *caller);

/* In a return bytecode: the caller if the frame is gone. Otherwise its pc is no generated code. */
static inline frame_registers caller_after_leave(frame_registers at, uintptr_t context);

/* The offset of the JavaThread's field that the code here loads into sp, or 0. */
static inline uintptr_t thread_field_loaded_into_sp(uintptr_t pc);

/* The object that a reference of generational ZGC points to. */
static inline uintptr_t colored_pointer_address(uintptr_t pointer);

/* ---- The PLT ---- */

/* From sp to the caller's sp, in an entry that .eh_frame describes by an expression. */
static inline uintptr_t plt_frame_size(uintptr_t pc);

/* Whether a slot that points here is yet to be bound, and whether call_lazy_stub can do that. */
static inline bool is_lazy_stub(uintptr_t code);
static inline bool can_call_lazy_stub(uintptr_t code);
static inline uintptr_t call_lazy_stub(uintptr_t code, uintptr_t slot,
                                       const uintptr_t arguments[4]);

/* ---- The same on each processor ---- */

static inline uintptr_t peek_return_address(uintptr_t address)
{
    return plain_return_address(peek(address));
}

/* The caller of a frame that begins with the saved fp and the return address. */
static inline frame_registers linked_caller(uintptr_t fp)
{
    return (frame_registers){peek_return_address(fp + SLOT_RETURN * WORD), fp + 2 * WORD,
                             peek_slot(fp, SLOT_LINK)};
}

/* The caller if the return address is `distance` bytes up and fp has not been touched. */
static inline frame_registers unlinked_caller(frame_registers at, uintptr_t distance)
{
    return (frame_registers){peek_return_address(at.sp + distance), at.sp + distance + WORD, at.fp};
}

/* The caller of a frame of HotSpot's that has all of its `size` bytes. */
static inline frame_registers caller_by_size(frame_registers at, uintptr_t size)
{
    return size < 2 * WORD ? unlinked_caller(at, 0) : linked_caller(at.sp + size - 2 * WORD);
}

/* A tagged handler's tag and the distance to its data lie before it, at a multiple of twice their
 * size. */
static inline uintptr_t tagged_handler_data(uintptr_t handler)
{
    return handler + peek(handler - WORD);
}

/* These expand their arguments first. */
#define DEFINE_TAGGED_HANDLER(name, tag, data, target)                                             \
    DEFINE_TAGGED_HANDLER_(name, tag, data, target)
#define DEFINE_THUNKS(name, count, find) DEFINE_THUNKS_(name, count, find)

#define ASSEMBLY_FUNCTION(name, before, body)                                                      \
    __asm__(".pushsection .text\n" before ".globl " #name "\n.hidden " #name "\n"                  \
            ".type " #name ", @function\n" #name ":\n.cfi_startproc\n" body                        \
            ".cfi_endproc\n.size " #name ", . - " #name "\n.popsection")
#define HANDLER_TAG(name, tag, data) ".balign 32\n.quad " #tag "\n.quad " #data " - " #name "\n"

#if defined(__x86_64__)
#include "agent/arch/x86_64.h"
#elif defined(__aarch64__)
#include "agent/arch/aarch64.h"
#else
#error "agent/arch has no implementation for this processor"
#endif

static inline frame_registers context_frame(uintptr_t context)
{
    return (frame_registers){context_register(context, REGISTER_PC),
                             context_register(context, REGISTER_SP),
                             context_register(context, REGISTER_FP)};
}

#endif
