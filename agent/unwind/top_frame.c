#include "agent/unwind/top_frame.h"

#include "agent/hotspot/code_cache.h"
#include "agent/unwind/native_step.h"

enum {
    /* A method has up to 65,535 locals, and as many words of operands. */
    MAX_INTERPRETED_FRAME_BYTES = 1 << 20,
    /* Enough for a stub that saves every register, the vector ones too. */
    MAX_EXTRA_BYTES = 4096,
    MAX_PUSHED_BYTES = 256,
    CALL_STUB_BYTES = 512,
};

bool is_interpreted_frame(const hotspot *vm, frame_registers at)
{
    if (at.fp % WORD != 0 || at.fp - at.sp >= MAX_INTERPRETED_FRAME_BYTES)
        return false;
    uintptr_t method = peek_slot(at.fp, SLOT_METHOD);
    return is_generated_code(vm, peek_slot(at.fp, SLOT_RETURN)) && method > UINT16_MAX &&
           method % WORD == 0 &&
           peek_slot(at.fp, SLOT_SENDER_SP) - at.fp < MAX_INTERPRETED_FRAME_BYTES;
}

/* Gives the frame's size if it is a compiled method's, whose caller has yet to be looked at. */
static bool is_java_return(const hotspot *vm, frame_registers at, uintptr_t *size)
{
    *size = 0;
    if (!is_generated_code(vm, at.pc))
        return false;
    if (at.pc == vm->code.call_stub_return)
        return at.fp - at.sp < MAX_INTERPRETED_FRAME_BYTES;
    if (is_interpreter_code(vm, at.pc))
        return is_interpreted_frame(vm, at);
    uintptr_t blob = blob_at(vm, at.pc);
    if (!blob)
        return false;
    if (!blob_is_method(vm, blob))
        return is_after_call(at.pc) || blob_is_for_continuations(vm, blob);
    *size = blob_frame_size(vm, blob);
    bool is_deoptimized = at.pc >= blob + vm_unsigned(blob, vm->nmethod.stubs);
    return *size && (is_deoptimized || is_after_call(at.pc));
}

/* Stale return addresses abound, but seldom three that fit together. */
bool is_java_caller(const hotspot *vm, frame_registers at)
{
    for (int frames = 0; frames < 3; frames++) {
        uintptr_t size;
        if (!is_java_return(vm, at, &size))
            return false;
        if (!size || frame_exceeds_size(vm, at.sp, size))
            break;
        at = linked_caller(at.sp + size - 2 * WORD);
    }
    return true;
}

static bool accept(const hotspot *vm, frame_registers candidate, frame_registers *caller)
{
    *caller = candidate;
    return is_java_caller(vm, candidate);
}

/* The caller if the return address is `distance` bytes up and fp has not been touched. */
static frame_registers unlinked_caller(frame_registers at, uintptr_t distance)
{
    return (frame_registers){peek(at.sp + distance), at.sp + distance + WORD, at.fp};
}

static frame_registers caller_at(frame_registers at, frame_progress progress, uintptr_t size)
{
    if (progress == FRAME_ABSENT || size < 2 * WORD)
        return unlinked_caller(at, 0);
    if (progress == FRAME_UNLINKED)
        return unlinked_caller(at, size - WORD);
    return linked_caller(progress == FRAME_LINK_ONLY ? at.sp : at.sp + size - 2 * WORD);
}

/* Looks upwards from `from` for the nearest return address that leads somewhere. */
static bool search_stack(const hotspot *vm, frame_registers at, uintptr_t from,
                         frame_registers *caller)
{
    for (uintptr_t distance = from; distance < from + MAX_EXTRA_BYTES; distance += WORD) {
        if (is_generated_code(vm, peek(at.sp + distance)) &&
            (accept(vm, linked_caller(at.sp + distance - WORD), caller) ||
             accept(vm, unlinked_caller(at, distance), caller)))
            return true;
    }
    return false;
}

bool is_in_own_call_stub(const hotspot *vm, uintptr_t nmethod, const walk_start *frame,
                         frame_registers *caller)
{
    uintptr_t stubs = nmethod + vm_unsigned(nmethod, vm->nmethod.stubs);
    if (!frame->context || frame->at.pc < stubs)
        return false;
    *caller = unlinked_caller(frame->at, 0);
    return caller->pc > nmethod && caller->pc <= stubs && is_java_caller(vm, *caller);
}

bool find_caller_of_method(const hotspot *vm, uintptr_t nmethod, const walk_start *frame,
                           frame_registers *caller)
{
    frame_registers at = frame->at;
    uintptr_t size = blob_frame_size(vm, nmethod);
    frame_progress progress = FRAME_BUILT;
    if (frame->context && at.pc >= nmethod + vm_unsigned(nmethod, vm->nmethod.stubs))
        progress = FRAME_ABSENT;
    else if (frame->context && at.pc < blob_frame_complete(vm, nmethod))
        progress = prologue_progress(nmethod_entry(vm, nmethod), at.pc);
    else if (frame->context)
        progress = epilogue_progress(at.pc);
    if (accept(vm, caller_at(at, progress, size), caller))
        return true;
    if (frame->context && (accept(vm, caller_at(at, FRAME_BUILT, size), caller) ||
                           accept(vm, caller_at(at, FRAME_ABSENT, size), caller) ||
                           accept(vm, caller_at(at, FRAME_LINK_ONLY, size), caller)))
        return true;
    return search_stack(vm, at, size, caller);
}

/* While arguments are moved about, the return address is in a register. */
static bool accept_frameless(const hotspot *vm, const walk_start *frame, frame_registers *caller)
{
    frame_registers at = frame->at;
    uintptr_t sender_sp = context_register(frame->context, REGISTER_SENDER_SP);
    uintptr_t in_register = context_register(frame->context, REGISTER_RESULT);
    if (sender_sp - at.sp >= MAX_INTERPRETED_FRAME_BYTES || sender_sp % WORD != 0)
        return accept(vm, unlinked_caller(at, 0), caller) ||
               accept(vm, (frame_registers){in_register, at.sp, at.fp}, caller);
    return accept(vm, (frame_registers){peek(at.sp), sender_sp, at.fp}, caller) ||
           accept(vm, unlinked_caller(at, 0), caller) ||
           accept(vm, (frame_registers){in_register, sender_sp, at.fp}, caller) ||
           accept(vm, (frame_registers){in_register, at.sp, at.fp}, caller);
}

static bool is_adapter(const hotspot *vm, uintptr_t blob)
{
    uintptr_t name = blob_name(vm, blob);
    return peek_starts_with(name, "I2C/C2I") || peek_starts_with(name, "MethodHandles");
}

static bool accept_native(frame_registers candidate, frame_registers *caller)
{
    *caller = candidate;
    return is_native_return_address(candidate.pc);
}

/* Its caller may have pushed arguments, and so not look like a frame yet. */
static bool search_for_call_of(const hotspot *vm, uintptr_t blob, frame_registers at,
                               frame_registers *caller)
{
    for (uintptr_t distance = 0; distance < MAX_PUSHED_BYTES; distance += WORD) {
        *caller = unlinked_caller(at, distance);
        uintptr_t calling = is_generated_code(vm, caller->pc) ? blob_at(vm, caller->pc) : 0;
        if (calling && blob_is_method(vm, calling) &&
            blob_at(vm, direct_call_target(caller->pc)) == blob)
            return true;
    }
    return false;
}

bool find_caller_of_stub(const hotspot *vm, uintptr_t blob, const walk_start *frame,
                         frame_registers *caller)
{
    frame_registers at = frame->at;
    if (frame->context && is_adapter(vm, blob) && accept_frameless(vm, frame, caller))
        return true;
    bool may_be_linked = at.fp - at.sp < MAX_EXTRA_BYTES && !is_interpreted_frame(vm, at);
    if (at.pc - (vm->code.call_stub_return - CALL_STUB_BYTES / 2) < CALL_STUB_BYTES &&
        (accept_native(unlinked_caller(at, 0), caller) ||
         (may_be_linked && accept_native(linked_caller(at.fp), caller))))
        return true;
    if (may_be_linked && accept(vm, linked_caller(at.fp), caller))
        return true;
    uintptr_t size = blob_frame_size(vm, blob), complete = blob_frame_complete(vm, blob);
    bool is_built = size && (!frame->context || (complete && at.pc >= complete));
    return (is_built && accept(vm, caller_at(at, FRAME_BUILT, size), caller)) ||
           accept(vm, unlinked_caller(at, 0), caller) ||
           (frame->context && accept_native(unlinked_caller(at, 0), caller)) ||
           search_for_call_of(vm, blob, at, caller) || search_stack(vm, at, WORD, caller) ||
           (may_be_linked && accept_native(linked_caller(at.fp), caller));
}

static interpreter_phase find_entry_phase(const hotspot *vm, const walk_start *frame,
                                          uintptr_t frame_link, frame_registers *caller)
{
    frame_registers at = frame->at;
    uintptr_t sender_sp = context_register(frame->context, REGISTER_SENDER_SP);
    if (!frame_link || at.pc <= frame_link)
        return accept_frameless(vm, frame, caller) ? INTERPRETER_ENTERING : INTERPRETER_LOST;
    bool has_set_fp = at.pc > frame_link + 1;
    if (has_set_fp && at.fp - at.sp > (uintptr_t)-vm->interpreter.bytecode_slot * WORD)
        return INTERPRETER_IN_METHOD;
    *caller = linked_caller(has_set_fp ? at.fp : at.sp);
    caller->sp = has_set_fp && at.sp < at.fp ? peek_slot(at.fp, SLOT_SENDER_SP) : sender_sp;
    return is_java_caller(vm, *caller) ? INTERPRETER_ENTERING : INTERPRETER_LOST;
}

interpreter_phase find_interpreter_phase(const hotspot *vm, const walk_start *frame,
                                         frame_registers *caller)
{
    frame_registers at = frame->at;
    const interpreter_codelet *codelet = codelet_at(vm, at.pc);
    if (codelet->is_entry)
        return find_entry_phase(vm, frame, codelet->frame_link, caller);
    uintptr_t pc = context_register(frame->context, REGISTER_RETURN_PC);
    if (codelet->is_return && is_after_leave(at.pc))
        pc = peek(at.sp);
    if (!codelet->is_return || !is_generated_code(vm, pc))
        return INTERPRETER_IN_METHOD;
    uintptr_t sp = context_register(frame->context, REGISTER_RETURN_SP);
    return accept(vm, (frame_registers){pc, sp, at.fp}, caller) ? INTERPRETER_LEAVING
                                                                : INTERPRETER_LOST;
}
