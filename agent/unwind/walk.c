/* The stack walker. It runs in a signal handler, on a thread that may be at any instruction, so it
 * calls nothing in the JVM. It reads HotSpot's memory at the offsets in `hotspot`, under the guard,
 * which turns a fault into an error.
 *
 * A thread's stack alternates between native and Java frames. From the leaf to the root:
 *
 *     native frames     The JVM, JNI code, libc: unwound by .eh_frame (native_step.c).
 *     Java frames       The JavaThread's anchor holds the youngest, while it is not in Java code.
 *     entry frame       Where native code called Java. It holds the anchor of the next Java frames.
 *     native frames     And so on.
 *
 * The state is one frame's pc, sp and fp. step() tells the frame's kind by where the pc lies, adds
 * it to the result, and finds its caller:
 *
 *     interpreted       fp links it to its caller. Slots below fp hold the Method and the bytecode.
 *     compiled          Its nmethod gives its size. It is kept as the nmethod and a position;
 *                       sampling/locations.c expands that to the inlined methods, once.
 *     stub              By its size if it has one, or else like a top frame.
 *     native            If unwinding fails, the anchor leads past the rest of them.
 *
 * These rules hold at calls, where the JVM itself could walk: `is_vouched_for`. The frame that a
 * signal interrupted may be half built or half gone. top_frame.c guesses its caller from the
 * instructions, and accepts a guess only if the frames above fit too.
 *
 * A virtual thread's frames lie above those of its carrier, from Continuation.enterSpecial on, and
 * its stack ends there. If they end at the return barrier, the rest are in the heap: see
 * frozen_frames.h. While frames are being frozen or thawed, the stack is the carrier's.
 *
 * A frame that cannot be proved ends the walk with an error's note, never with a guess. */
#include "agent/unwind/walk.h"

#include "agent/hotspot/code_cache.h"
#include "agent/hotspot/methods.h"
#include "agent/unwind/frozen_frames.h"
#include "agent/unwind/native_step.h"
#include "agent/unwind/top_frame.h"

enum {
    /* Beyond the frames that are kept, since a damaged stack may go round in circles. */
    MAX_HIDDEN_STEPS = 4096,
};

typedef struct {
    const hotspot *vm;
    agent_cstack mode;
    walk_result *result;
    walk_start frame;
    frame_registers anchor; /* The next Java frame below native ones; sp is 0 if there is none. */
    bool is_vouched_for;    /* The JVM itself could walk from this frame. */
    bool has_seen_java, may_be_frozen, is_done;
    uint32_t frames_to_skip;
    virtual_thread mounted; /* Until the frames turn out to be the carrier's. */
} walk;

static void add_frame(walk *w, walk_frame_kind kind, uint64_t subject, int32_t detail)
{
    if (w->result->count < w->result->capacity)
        w->result->frames[w->result->count++] = (walk_frame){subject, detail, kind};
    else
        w->is_done = w->result->is_truncated = true;
}

static void add_java_frame(walk *w, walk_frame_kind kind, uint64_t subject, int32_t detail)
{
    w->has_seen_java = true;
    add_frame(w, kind, subject, detail);
}

void walk_fail(walk_result *result, walk_note error)
{
    result->frames[result->count++] = (walk_frame){0, error, WALK_NOTE};
    result->error = error;
}

static void fail(walk *w, walk_note error)
{
    if (!w->is_done)
        walk_fail(w->result, error);
    w->is_done = true;
}

static bool shows_native_frames(const walk *w)
{
    return w->mode == AGENT_CSTACK_VMX || (w->mode != AGENT_CSTACK_NO && !w->has_seen_java);
}

static void go_to(walk *w, frame_registers at, bool is_vouched_for)
{
    w->frame.at = at;
    w->frame.context = 0;
    w->frame.fp_is_unknown = w->frame.sp_is_too_low = false;
    w->is_vouched_for = is_vouched_for;
}

static void go_to_anchor(walk *w)
{
    frame_registers anchor = w->anchor, at = w->frame.at;
    w->anchor.sp = 0;
    /* Without a pc, the call is still to come, is over, or has left its return address. */
    if (!anchor.pc) {
        bool is_in_call =
            at.sp < anchor.sp && is_generated_code(w->vm, peek_return_address(anchor.sp - WORD));
        anchor.pc = is_in_call ? peek_return_address(anchor.sp - WORD) : at.pc;
    }
    go_to(w, anchor, true);
    if (!is_generated_code(w->vm, anchor.pc))
        fail(w, ERROR_RETURN_ADDRESS);
}

static void leave_native_frames(walk *w, walk_note error)
{
    if (!w->anchor.sp) {
        fail(w, error);
        return;
    }
    if (shows_native_frames(w))
        add_frame(w, WALK_NOTE, 0, NOTE_NATIVE_GAP);
    go_to_anchor(w);
}

static void step_native(walk *w)
{
    if (w->anchor.sp && !shows_native_frames(w)) {
        go_to_anchor(w);
        return;
    }
    w->is_vouched_for = false;
    uintptr_t pc = w->frame.at.pc - !w->frame.context;
    const native_library *library = native_library_at(pc);
    w->result->has_unknown_code |= !library;
    if (shows_native_frames(w) && library)
        add_frame(w, WALK_NATIVE, pc - library->begin, (int32_t)library->serial);
    else if (shows_native_frames(w))
        add_frame(w, WALK_NOTE, 0, NOTE_UNKNOWN_CODE);

    step_outcome outcome = w->mode == AGENT_CSTACK_FP ? native_step_by_fp(w->vm, &w->frame)
                                                      : native_step(w->vm, library, &w->frame);
    /* The C library starts threads without a frame pointer. */
    if (outcome == STEP_FAILED && w->mode == AGENT_CSTACK_FP && !w->anchor.sp)
        outcome = native_step(w->vm, library, &w->frame);
    if (outcome == STEP_AT_BOTTOM && !w->anchor.sp)
        w->is_done = true;
    else if (outcome != STEP_TAKEN)
        leave_native_frames(w, ERROR_NATIVE_FRAME);
}

static void return_to_java(walk *w, frame_registers caller)
{
    if (!is_above(&w->frame, caller.sp) || !is_generated_code(w->vm, caller.pc))
        fail(w, ERROR_RETURN_ADDRESS);
    go_to(w, caller, true);
}

/* Where native code has called Java. */
static void step_entry(walk *w)
{
    const hotspot *vm = w->vm;
    uintptr_t fp = w->frame.at.fp, wrapper = peek_slot(fp, vm->thread.wrapper_slot);
    w->anchor = anchored_frame(vm, wrapper + vm->thread.wrapper_anchor);
    if (wrapper <= fp || (w->anchor.sp && w->anchor.sp <= fp))
        fail(w, ERROR_RETURN_ADDRESS);
    else if (shows_native_frames(w))
        go_to(w, linked_caller(fp), false);
    else if (w->anchor.sp)
        go_to_anchor(w);
    else
        w->is_done = true;
}

/* Deoptimization pushes empty frames, and only then fills them in. */
static void skip_unfinished_frames(walk *w)
{
    const hotspot *vm = w->vm;
    uintptr_t thread = w->frame.java_thread;
    uintptr_t rebuilt = thread ? peek(thread + vm->thread.deoptimization) : 0;
    if (rebuilt) {
        w->frames_to_skip = (uint32_t)vm_unsigned(rebuilt, vm->thread.deoptimized_frames);
        add_java_frame(w, WALK_NOTE, 0, NOTE_DEOPTIMIZING);
    }
}

static void add_interpreted_frame(walk *w)
{
    const hotspot *vm = w->vm;
    uintptr_t fp = w->frame.at.fp, method = peek_slot(fp, SLOT_METHOD);
    int32_t bci = -1;
    if (w->frame.context)
        bci = method_bci(vm, method, context_register(w->frame.context, REGISTER_BYTECODE));
    if (bci < 0)
        bci = method_bci(vm, method, peek_slot(fp, vm->interpreter.bytecode_slot));
    if (bci < 0 && !method_is_native(vm, method))
        fail(w, ERROR_INTERPRETED_FRAME);
    else
        add_java_frame(w, WALK_INTERPRETED, method, bci < 0 ? 0 : bci);
}

/* True if the interpreter was between two frames, and that has been dealt with. */
static bool step_between_interpreted_frames(walk *w)
{
    frame_registers caller;
    interpreter_phase phase = find_interpreter_phase(w->vm, &w->frame, &caller);
    if (phase == INTERPRETER_LOST)
        fail(w, ERROR_INTERPRETED_FRAME);
    if (phase == INTERPRETER_ENTERING || phase == INTERPRETER_LEAVING) {
        /* An entry without a frame, such as that of Math.sqrt, may have used the register. */
        if (phase == INTERPRETER_ENTERING && codelet_at(w->vm, w->frame.at.pc)->frame_link)
            add_java_frame(w, WALK_INTERPRETED, context_register(w->frame.context, REGISTER_METHOD),
                           0);
        go_to(w, caller, true);
    }
    return phase != INTERPRETER_IN_METHOD;
}

static void step_interpreted(walk *w)
{
    if (!w->has_seen_java && w->is_vouched_for)
        skip_unfinished_frames(w);
    if (w->frame.context && step_between_interpreted_frames(w))
        return;
    if (w->frames_to_skip)
        w->frames_to_skip--;
    else if (is_interpreted_frame(w->vm, w->frame.at))
        add_interpreted_frame(w);
    else
        fail(w, ERROR_INTERPRETED_FRAME);
    if (w->is_done)
        return;
    frame_registers caller = linked_caller(w->frame.at.fp);
    uintptr_t sender_sp = peek_slot(w->frame.at.fp, SLOT_SENDER_SP);
    if (!FRAMES_MAY_OVERLAP || sender_sp > caller.sp)
        caller.sp = sender_sp;
    return_to_java(w, caller);
}

static int32_t position_in(const walk *w, uintptr_t nmethod)
{
    const hotspot *vm = w->vm;
    uintptr_t pc = w->frame.at.pc, code = blob_code(vm, nmethod);
    uintptr_t stubs = nmethod + vm_unsigned(nmethod, vm->nmethod.stubs);
    if (w->frame.context && (pc < blob_frame_complete(vm, nmethod) || pc >= stubs))
        return NO_POSITION;
    if (w->frame.context)
        return nmethod_described_position(vm, nmethod, (int32_t)(pc + 1 - code));
    /* A deoptimized frame returns to a handler among the stubs, and keeps its pc in a slot. */
    if (pc >= stubs)
        pc = peek(w->frame.at.sp + vm_unsigned(nmethod, vm->nmethod.original_pc));
    return pc >= code && pc <= stubs ? (int32_t)(pc - code) : NO_POSITION;
}

/* An extended frame hides its caller's sp. An interpreted caller is found by its fp. */
static bool hides_compiled_caller(const walk *w, uintptr_t nmethod)
{
    uintptr_t sp = w->frame.at.sp, size = blob_frame_size(w->vm, nmethod);
    return frame_exceeds_size(w->vm, sp, size) &&
           !is_interpreter_code(w->vm, peek_return_address(sp + size - WORD));
}

static bool is_continuation_method(const walk *w, uintptr_t nmethod, const char *name)
{
    return blob_is_native_method(w->vm, nmethod) &&
           method_is(w->vm, peek(nmethod + w->vm->nmethod.method), CONTINUATION_CLASS, name);
}

static void end_virtual_thread(walk *w)
{
    w->result->virtual_thread = w->mounted.id;
    w->is_done = true;
}

/* True if the walk ends here. */
static bool step_at_edge_of_virtual_thread(walk *w, uintptr_t nmethod)
{
    /* Its frames may be frozen already, and so be both on the stack and in the heap. */
    if (w->frame.context && is_continuation_method(w, nmethod, "doYield"))
        w->may_be_frozen = true;
    if (w->mounted.is_nested || !is_continuation_method(w, nmethod, "enterSpecial"))
        return false;
    if (w->has_seen_java)
        end_virtual_thread(w);
    else
        w->mounted.id = 0;
    return w->is_done;
}

static void step_compiled(walk *w, uintptr_t nmethod)
{
    frame_registers caller;
    if (w->mounted.id && step_at_edge_of_virtual_thread(w, nmethod))
        return;
    if (is_in_own_call_stub(w->vm, nmethod, &w->frame, &caller)) {
        return_to_java(w, caller);
        return;
    }
    /* Under another Java frame, a wrong size may be an extension that we did not recognize. */
    bool may_search = !(w->vm->nmethod.may_extend_frame && w->has_seen_java && w->is_vouched_for);
    add_java_frame(w, WALK_COMPILED, nmethod, position_in(w, nmethod));
    if (hides_compiled_caller(w, nmethod)) {
        fail(w, ERROR_COMPILED_FRAME);
        return;
    }
    if (w->is_vouched_for) {
        caller = linked_caller(w->frame.at.sp + blob_frame_size(w->vm, nmethod) - 2 * WORD);
        if (is_generated_code(w->vm, caller.pc)) {
            return_to_java(w, caller);
            return;
        }
    }
    if (may_search && find_caller_of_method(w->vm, nmethod, &w->frame, &caller))
        return_to_java(w, caller);
    else
        fail(w, ERROR_COMPILED_FRAME);
}

static void add_frozen_frames(void *context)
{
    walk *w = context;
    frozen_frames frames = frozen_frames_begin(w->vm, w->frame.java_thread);
    frozen_frame frame;
    while (!w->is_done && frozen_frames_next(&frames, &frame)) {
        go_to(w, frame.at, true);
        if (frame.nmethod)
            add_java_frame(w, WALK_COMPILED, frame.nmethod, position_in(w, frame.nmethod));
        else
            add_interpreted_frame(w);
    }
    if ((w->result->is_truncated || frozen_frames_reached_root(&frames)) && !w->result->error &&
        frozen_frames_are_sure(&frames))
        end_virtual_thread(w);
}

/* All of the frozen frames or none, since the collector may have moved them at any point. */
static void step_return_barrier(walk *w)
{
    walk_result thawed = *w->result;
    if (w->mounted.id && !w->may_be_frozen)
        guard_run(add_frozen_frames, w);
    if (w->result->virtual_thread)
        return;
    *w->result = thawed;
    w->is_done = false;
    fail(w, ERROR_VIRTUAL_THREAD);
}

/* The stubs that thaw frames move sp about, but the carrier knows where its own frames begin. */
static void step_thaw(walk *w, uintptr_t blob)
{
    uintptr_t carrier = w->frame.java_thread;
    uintptr_t fp = carrier ? continuation_entry_fp(w->vm, carrier, blob) : 0;
    if (!fp || !is_java_caller(w->vm, linked_caller(fp))) {
        fail(w, ERROR_VIRTUAL_THREAD);
        return;
    }
    if (!w->mounted.is_nested)
        w->mounted.id = 0;
    return_to_java(w, linked_caller(fp));
}

static void step_stub(walk *w, uintptr_t blob)
{
    const hotspot *vm = w->vm;
    frame_registers at = w->frame.at, caller;
    bool is_thaw = blob_is_for_continuations(vm, blob);
    if (is_thaw && !w->frame.context && (w->has_seen_java || !is_after_call(at.pc))) {
        step_return_barrier(w);
        return;
    }
    if (shows_native_frames(w))
        add_frame(w, WALK_STUB, blob, (int32_t)(at.pc - vm->code.begin));
    uintptr_t size = blob_frame_size(vm, blob);
    if (is_thaw)
        step_thaw(w, blob);
    else if (w->is_vouched_for && size &&
             is_generated_code(vm, peek_return_address(at.sp + size - WORD)))
        return_to_java(w, linked_caller(at.sp + size - 2 * WORD));
    else if (w->has_seen_java && !size && at.fp > at.sp) /* A foreign function's call of Java. */
        go_to(w, linked_caller(at.fp), false);
    else if (find_caller_of_stub(vm, blob, &w->frame, &caller))
        go_to(w, caller, false);
    else
        fail(w, ERROR_STUB_FRAME);
}

static void step(walk *w)
{
    uintptr_t pc = w->frame.at.pc, blob;
    if (!is_generated_code(w->vm, pc))
        step_native(w);
    else if (w->anchor.sp)
        go_to_anchor(w);
    else if (is_interpreter_code(w->vm, pc))
        step_interpreted(w);
    else if (pc == w->vm->code.call_stub_return)
        step_entry(w);
    else if (!(blob = blob_at(w->vm, pc)))
        fail(w, ERROR_RETURN_ADDRESS);
    else if (blob_is_method(w->vm, blob))
        step_compiled(w, blob);
    else
        step_stub(w, blob);
}

static void run(void *context)
{
    walk *w = context;
    for (uint32_t steps = w->result->capacity + MAX_HIDDEN_STEPS; steps > 0 && !w->is_done; steps--)
        step(w);
    fail(w, ERROR_RETURN_ADDRESS);
}

static void find_virtual_thread(void *context)
{
    walk *w = context;
    w->mounted = virtual_thread_on(w->vm, w->frame.java_thread);
}

static void begin_and_run(void *context)
{
    walk *w = context;
    if (w->vm && !w->frame.is_elsewhere)
        w->frame.java_thread = hotspot_current_thread(w->vm);
    if (w->vm && w->frame.java_thread)
        w->anchor = anchored_frame(w->vm, w->frame.java_thread + w->vm->thread.anchor);
    if (w->vm && w->frame.java_thread && virtual_thread_may_be_on(w->vm, w->frame.java_thread))
        guard_run(find_virtual_thread, w);
    w->is_done = !w->frame.at.pc && !w->anchor.sp;
    run(w);
}

static void resume_at_anchor(void *context)
{
    leave_native_frames(context, ERROR_FAULT);
    run(context);
}

void walk_stack(const hotspot *vm, agent_cstack mode, const walk_start *start, walk_result *result)
{
    walk w = {.vm = vm, .mode = mode, .result = result, .frame = *start};
    result->count = 0;
    result->is_truncated = result->has_unknown_code = false;
    result->error = NOTE_NONE;
    result->virtual_thread = 0;
    if (!guard_run(begin_and_run, &w) && (w.is_done || !guard_run(resume_at_anchor, &w)))
        fail(&w, ERROR_FAULT);
    /* A stack that has reached its carrier's root is the carrier's. */
    if (result->error || result->is_truncated || w.mounted.is_nested)
        result->virtual_thread = w.mounted.id;
    result->carrier = w.frame.java_thread;
    if (result->count == 0)
        result->frames[result->count++] = (walk_frame){0, NOTE_NO_JAVA_FRAMES, WALK_NOTE};
}
