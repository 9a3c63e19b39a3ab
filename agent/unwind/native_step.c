#include "agent/unwind/native_step.h"

#include "agent/hotspot/code_cache.h"
#include "agent/unwind/eh_frame.h"
#include "base/hash.h"

#include <stdatomic.h>
#include <sys/auxv.h>

enum {
    CACHED_RULES = 1 << 14,
    MAX_LINKED_FRAME_BYTES = 1 << 20,
    MAX_FP_SEARCH_BYTES = 1 << 16,
};

/* A rule and the tag of its address in one word, so that the cache needs no lock. */
typedef union {
    struct {
        uint32_t tag;
        unsigned kind : 3, cfa_register : 4;
        signed cfa_offset : 16, fp_slot : 9;
    };
    uint64_t word;
} packed_rule;

static _Atomic uint64_t rule_cache[CACHED_RULES];

static unwind_rule read_rule(const native_library *library, uintptr_t pc)
{
    if (!library || !library->eh_frame_header)
        return (unwind_rule){.kind = UNWIND_UNKNOWN};
    return eh_frame_find((const uint8_t *)library->begin, library->end - library->begin,
                         library->eh_frame_header, pc - library->begin);
}

static unwind_rule cached_rule(const native_library *library, uintptr_t pc)
{
    uint64_t hash = jfr_hash_u64(pc, library ? (uint64_t)library->serial << 47 : 0);
    _Atomic uint64_t *slot = &rule_cache[hash % CACHED_RULES];
    uint32_t tag = (uint32_t)(hash >> 32) | 1;
    packed_rule packed = {.word = atomic_load_explicit(slot, memory_order_relaxed)};
    if (packed.tag == tag)
        return (unwind_rule){.kind = packed.kind,
                             .cfa_register = packed.cfa_register,
                             .cfa_offset = packed.cfa_offset,
                             .fp_slot = packed.fp_slot};
    unwind_rule rule = read_rule(library, pc);
    packed =
        (packed_rule){{tag, rule.kind, rule.cfa_register, (int)rule.cfa_offset, (int)rule.fp_slot}};
    if (packed.cfa_offset == rule.cfa_offset && packed.fp_slot == rule.fp_slot)
        atomic_store_explicit(slot, packed.word, memory_order_relaxed);
    return rule;
}

bool is_native_return_address(uintptr_t pc)
{
    const native_library *library = native_library_at(pc);
    return library && pc >= library->code_begin + WORD && is_after_call(pc);
}

static bool is_return_address(const hotspot *vm, uintptr_t pc)
{
    return is_generated_code(vm, pc) || is_native_return_address(pc);
}

static step_outcome move_to(walk_start *frame, frame_registers caller)
{
    if (caller.sp <= frame->at.sp || caller.sp % WORD != 0)
        return STEP_FAILED;
    frame->at = caller;
    frame->context = 0;
    return caller.pc ? STEP_TAKEN : STEP_AT_BOTTOM;
}

/* The kernel tells only the pc and sp of a sleeping thread. The function's fp lies above its locals
 * and its saved registers, which may hold stale return addresses, just below its own. */
static bool recover_fp(const hotspot *vm, const native_library *library, walk_start *frame)
{
    unwind_rule rule = read_rule(library, frame->at.pc - 1);
    uintptr_t lowest = frame->at.sp;
    if (library && rule.kind == UNWIND_REGISTER)
        lowest += prologue_reservation(library->begin + rule.function_start, frame->at.pc) +
                  WORD * (uintptr_t)__builtin_popcount(rule.saved_registers & ~(1u << DWARF_FP));
    lowest = (lowest + STACK_ALIGNMENT - 1) & ~(uintptr_t)(STACK_ALIGNMENT - 1);
    for (uintptr_t fp = lowest; fp < lowest + MAX_FP_SEARCH_BYTES; fp += STACK_ALIGNMENT) {
        if (is_return_address(vm, peek_slot(fp, SLOT_RETURN))) {
            frame->at.fp = fp;
            frame->fp_is_unknown = false;
            return true;
        }
    }
    return false;
}

step_outcome native_step_by_fp(const hotspot *vm, walk_start *frame)
{
    /* Programs linked with an old C library, as some JDKs' launchers are, have no rule for it. */
    if (is_return_to_entry_point(frame->at.pc, getauxval(AT_ENTRY)))
        return STEP_AT_BOTTOM;
    if (frame->fp_is_unknown && !recover_fp(vm, NULL, frame))
        return STEP_FAILED;
    if (frame->at.fp - frame->at.sp >= MAX_LINKED_FRAME_BYTES)
        return STEP_FAILED;
    frame_registers caller = linked_caller(frame->at.fp);
    return is_generated_code(vm, caller.pc) || native_library_at(caller.pc) ? move_to(frame, caller)
                                                                            : STEP_FAILED;
}

static step_outcome step_without_rule(const hotspot *vm, walk_start *frame)
{
    frame_registers at = frame->at;
    if (frame->context && is_return_address(vm, peek(at.sp)))
        return move_to(frame, (frame_registers){peek(at.sp), at.sp + WORD, at.fp});
    return native_step_by_fp(vm, frame);
}

/* 0 if the register's value is not known in this frame. */
static uintptr_t register_value(const hotspot *vm, const native_library *library, walk_start *frame,
                                unsigned number)
{
    if (number == DWARF_SP)
        return frame->at.sp;
    if (number == DWARF_FP)
        return !frame->fp_is_unknown || recover_fp(vm, library, frame) ? frame->at.fp : 0;
    return frame->context ? context_dwarf_register(frame->context, number) : 0;
}

static step_outcome step_by_rule(const hotspot *vm, const native_library *library,
                                 walk_start *frame, const unwind_rule *rule)
{
    uintptr_t base = register_value(vm, library, frame, rule->cfa_register);
    if (!base)
        return step_without_rule(vm, frame);
    uintptr_t cfa = base + (uintptr_t)rule->cfa_offset, fp = frame->at.fp;
    if (rule->kind == UNWIND_PLT)
        cfa = base + plt_frame_size(frame->at.pc);
    else if (rule->kind != UNWIND_REGISTER)
        cfa = peek(cfa) + (rule->kind == UNWIND_STORED_SP ? WORD : 0);
    if (cfa <= frame->at.sp)
        return STEP_FAILED;
    if (rule->fp_slot != UNWIND_FP_UNCHANGED) {
        fp = peek(rule->fp_slot == UNWIND_FP_AT_FP ? fp : cfa + (uintptr_t)rule->fp_slot);
        frame->fp_is_unknown = false;
    }
    return move_to(frame, (frame_registers){peek(cfa - WORD), cfa, fp});
}

step_outcome native_step(const hotspot *vm, const native_library *library, walk_start *frame)
{
    unwind_rule rule = cached_rule(library, frame->at.pc - !frame->context);
    switch (rule.kind) {
    case UNWIND_UNKNOWN:
        return step_without_rule(vm, frame);
    case UNWIND_OUTERMOST:
        return STEP_AT_BOTTOM;
    case UNWIND_SIGNAL:
        frame->context = frame->at.sp;
        frame->at = context_frame(frame->context);
        frame->fp_is_unknown = false;
        return STEP_TAKEN;
    default:
        return step_by_rule(vm, library, frame, &rule);
    }
}
