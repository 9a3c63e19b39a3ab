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
    uintptr_t method = peek_slot(at.fp, SLOT_METHOD), sender_sp = peek_slot(at.fp, SLOT_SENDER_SP);
    bool is_near = sender_sp - at.fp < MAX_INTERPRETED_FRAME_BYTES ||
                   (FRAMES_MAY_OVERLAP && at.fp - sender_sp < MAX_INTERPRETED_FRAME_BYTES);
    return is_generated_code(vm, linked_caller(at.fp).pc) && method > UINT16_MAX &&
           method % WORD == 0 && is_near;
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

/* Looks upwards from `from` for the nearest return address that leads somewhere. */
static bool search_stack(const hotspot *vm, frame_registers at, uintptr_t from,
                         frame_registers *caller)
{
    for (uintptr_t distance = from; distance < from + MAX_EXTRA_BYTES; distance += WORD) {
        if (is_generated_code(vm, peek_return_address(at.sp + distance)) &&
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
    *caller = caller_at_entry(frame->at, frame->context);
    return caller->pc > nmethod && caller->pc <= stubs && is_java_caller(vm, *caller);
}

bool find_caller_of_method(const hotspot *vm, uintptr_t nmethod, const walk_start *frame,
                           frame_registers *caller)
{
    frame_registers at = frame->at;
    uintptr_t size = blob_frame_size(vm, nmethod);
    frame_registers likely;
    if (frame->context && at.pc >= nmethod + vm_unsigned(nmethod, vm->nmethod.stubs))
        likely = caller_at_entry(at, frame->context);
    else if (frame->context && at.pc < blob_frame_complete(vm, nmethod))
        likely = caller_in_prologue(at, frame->context, nmethod_entry(vm, nmethod), size);
    else
        likely = caller_after_prologue(at, frame->context, size);
    if (accept(vm, likely, caller))
        return true;
    if (frame->context && (accept(vm, caller_by_size(at, size), caller) ||
                           accept(vm, caller_at_entry(at, frame->context), caller) ||
                           accept(vm, linked_caller(at.sp), caller)))
        return true;
    return search_stack(vm, at, size, caller);
}

/* While arguments are moved about, the return address is in a register. */
static bool accept_frameless(const hotspot *vm, const walk_start *frame, frame_registers *caller)
{
    frame_registers at = frame->at;
    uintptr_t sender_sp = context_register(frame->context, vm->interpreter.sender_sp_register);
    uintptr_t in_register =
        plain_return_address(context_register(frame->context, REGISTER_MOVED_RETURN));
    frame_registers at_entry = caller_at_entry(at, frame->context);
    if (sender_sp - at.sp >= MAX_INTERPRETED_FRAME_BYTES || sender_sp % WORD != 0)
        return accept(vm, at_entry, caller) ||
               accept(vm, (frame_registers){in_register, at.sp, at.fp}, caller);
    return accept(vm, (frame_registers){at_entry.pc, sender_sp, at.fp}, caller) ||
           accept(vm, at_entry, caller) ||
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
    frame_registers proven = caller_by_instructions(at, frame->context);
    if (proven.pc && (accept(vm, proven, caller) || accept_native(proven, caller)))
        return true;
    frame_registers at_entry = caller_at_entry(at, frame->context);
    /* A link register that points into the stub is left over from a call of its own. */
    if (HAS_LINK_REGISTER && blob_at(vm, at_entry.pc) == blob)
        at_entry.pc = 0;
    bool may_be_linked = at.fp - at.sp < MAX_EXTRA_BYTES && !is_interpreted_frame(vm, at);
    if (at.pc - (vm->code.call_stub_return - CALL_STUB_BYTES / 2) < CALL_STUB_BYTES &&
        (accept_native(at_entry, caller) ||
         (may_be_linked && accept_native(linked_caller(at.fp), caller))))
        return true;
    if (may_be_linked && accept(vm, linked_caller(at.fp), caller))
        return true;
    uintptr_t size = blob_frame_size(vm, blob), complete = blob_frame_complete(vm, blob);
    bool is_built = size && (!frame->context || (complete && at.pc >= complete));
    return (is_built && accept(vm, caller_by_size(at, size), caller)) ||
           accept(vm, at_entry, caller) || (frame->context && accept_native(at_entry, caller)) ||
           search_for_call_of(vm, blob, at, caller) || search_stack(vm, at, WORD, caller) ||
           (may_be_linked && accept_native(linked_caller(at.fp), caller));
}

static interpreter_phase find_entry_phase(const hotspot *vm, const walk_start *frame,
                                          uintptr_t frame_link, frame_registers *caller)
{
    frame_registers at = frame->at;
    if (!frame_link || at.pc <= frame_link)
        return accept_frameless(vm, frame, caller) ? INTERPRETER_ENTERING : INTERPRETER_LOST;
    if (!is_entry_frame_partial(at, frame->context, frame_link, vm->interpreter.bytecode_slot,
                                caller))
        return INTERPRETER_IN_METHOD;
    return is_java_caller(vm, *caller) ? INTERPRETER_ENTERING : INTERPRETER_LOST;
}

interpreter_phase find_interpreter_phase(const hotspot *vm, const walk_start *frame,
                                         frame_registers *caller)
{
    frame_registers at = frame->at;
    const interpreter_codelet *codelet = codelet_at(vm, at.pc);
    if (codelet->is_entry)
        return find_entry_phase(vm, frame, codelet->frame_link, caller);
    if (!codelet->is_return)
        return INTERPRETER_IN_METHOD;
    *caller = caller_after_leave(at, frame->context);
    if (!is_generated_code(vm, caller->pc))
        return INTERPRETER_IN_METHOD;
    return is_java_caller(vm, *caller) ? INTERPRETER_LEAVING : INTERPRETER_LOST;
}
