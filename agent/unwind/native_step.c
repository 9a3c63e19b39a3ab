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
        unsigned kind : 3, cfa_register : 5;
        signed cfa_words : 13, fp_words : 9;
        unsigned returns_below_cfa : 1, returns_above_fp : 1;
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

static packed_rule pack(const unwind_rule *rule, uint32_t tag)
{
    return (packed_rule){{tag, rule->kind, rule->cfa_register, (int)(rule->cfa_offset / WORD),
                          (int)(rule->fp_slot / WORD), rule->return_slot == -WORD,
                          rule->return_slot != UNWIND_RETURN_IN_REGISTER}};
}

static unwind_rule unpack(packed_rule packed)
{
    unwind_rule rule = {.kind = packed.kind,
                        .cfa_register = packed.cfa_register,
                        .cfa_offset = (int64_t)packed.cfa_words * WORD,
                        .fp_slot = (int64_t)packed.fp_words * WORD};
    if (packed.returns_below_cfa)
        rule.return_slot = -WORD;
    else if (packed.returns_above_fp)
        rule.return_slot = rule.fp_slot + WORD;
    return rule;
}

static unwind_rule cached_rule(const native_library *library, uintptr_t pc)
{
    uint64_t hash = jfr_hash_u64(pc, library ? (uint64_t)library->serial << 47 : 0);
    _Atomic uint64_t *slot = &rule_cache[hash % CACHED_RULES];
    uint32_t tag = (uint32_t)(hash >> 32) | 1;
    packed_rule packed = {.word = atomic_load_explicit(slot, memory_order_relaxed)};
    if (packed.tag == tag)
        return unpack(packed);
    unwind_rule rule = read_rule(library, pc);
    packed = pack(&rule, tag);
    unwind_rule kept = unpack(packed);
    if (kept.cfa_offset == rule.cfa_offset && kept.fp_slot == rule.fp_slot &&
        kept.return_slot == rule.return_slot)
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
    if (!is_above(frame, caller.sp) || caller.sp % WORD != 0)
        return STEP_FAILED;
    frame->at = caller;
    frame->context = 0;
    frame->sp_is_too_low = false;
    return caller.pc ? STEP_TAKEN : STEP_AT_BOTTOM;
}

/* The kernel tells only the pc and sp of a sleeping thread. Its fp is just below a return address.
 */
static bool recover_fp(const hotspot *vm, const native_library *library, walk_start *frame)
{
    unwind_rule rule = read_rule(library, frame->at.pc - 1);
    bool is_described = library && rule.kind == UNWIND_REGISTER;
    uintptr_t lowest =
        lowest_possible_fp(frame->at, is_described ? library->begin + rule.function_start : 0,
                           (unsigned)__builtin_popcount(rule.saved_registers & ~(1u << DWARF_FP)));
    if (!lowest)
        return false;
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
    if (!is_generated_code(vm, caller.pc) && !native_library_at(caller.pc))
        return STEP_FAILED;
    step_outcome outcome = move_to(frame, caller);
    frame->sp_is_too_low |= HAS_LINK_REGISTER && outcome == STEP_TAKEN;
    return outcome;
}

static step_outcome step_without_rule(const hotspot *vm, walk_start *frame)
{
    if (frame->context) {
        frame_registers caller = caller_without_rule(frame->at, frame->context);
        if (is_return_address(vm, caller.pc))
            return move_to(frame, caller);
    }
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
    if (frame->sp_is_too_low && rule->cfa_register == DWARF_SP)
        cfa = rule->fp_slot < 0 ? fp - (uintptr_t)rule->fp_slot : 0;
    bool is_in_register = rule->return_slot == UNWIND_RETURN_IN_REGISTER;
    if (!is_above(frame, cfa) || (is_in_register && !frame->context))
        return STEP_FAILED;
    uintptr_t pc = is_in_register ? caller_at_entry(frame->at, frame->context).pc
                                  : peek_return_address(cfa + (uintptr_t)rule->return_slot);
    if (rule->fp_slot != UNWIND_FP_UNCHANGED) {
        fp = peek(rule->fp_slot == UNWIND_FP_AT_FP ? fp : cfa + (uintptr_t)rule->fp_slot);
        frame->fp_is_unknown = false;
    }
    return move_to(frame, (frame_registers){pc, cfa, fp});
}

step_outcome native_step(const hotspot *vm, const native_library *library, walk_start *frame)
{
    unwind_rule rule = cached_rule(library, frame->at.pc - !frame->context);
    if (rule.kind == UNWIND_UNKNOWN && frame->at.pc && is_signal_return(frame->at.pc))
        rule.kind = UNWIND_SIGNAL;
    switch (rule.kind) {
    case UNWIND_UNKNOWN:
        return step_without_rule(vm, frame);
    case UNWIND_OUTERMOST:
        return STEP_AT_BOTTOM;
    case UNWIND_SIGNAL:
        if (frame->sp_is_too_low)
            return STEP_FAILED;
        frame->context = frame->at.sp + SIGNAL_CONTEXT_OFFSET;
        frame->at = context_frame(frame->context);
        frame->fp_is_unknown = false;
        return STEP_TAKEN;
    default:
        return step_by_rule(vm, library, frame, &rule);
    }
}
