#include "agent/unwind/frozen_frames.h"

#include "agent/hotspot/code_cache.h"
#include "agent/hotspot/methods.h"

enum {
    MAX_EMPTY_CHUNKS = 16,
};

frozen_frames frozen_frames_begin(const hotspot *vm, uintptr_t carrier)
{
    frozen_frames f = {vm, object_reader_begin(&vm->virtual_threads.heap), .carrier = carrier};
    f.chunk.parent = f.first_chunk = stack_chunk_first(vm, &f.reader, carrier);
    return f;
}

static bool find_chunk_with_frames(frozen_frames *f)
{
    for (int empty = 0; f->chunk.sp >= f->chunk.end; empty++) {
        if (!f->chunk.parent || f->reader.is_doubtful || empty == MAX_EMPTY_CHUNKS)
            return false;
        f->chunk = stack_chunk_read(f->vm, &f->reader, f->chunk.parent);
        f->unextended_sp = f->chunk.sp;
    }
    return true;
}

static bool step_interpreted(frozen_frames *f, frozen_frame *frame)
{
    uintptr_t link = f->chunk.sp - 2 * WORD, fp = link + peek(link) * WORD;
    if (fp <= link || fp >= f->chunk.end || !codelet_at(f->vm, frame->at.pc)->follows_call)
        return false;
    frame->at.fp = fp;
    f->last_method = peek_slot(fp, SLOT_METHOD);
    /* The pointer to the locals lies just above that to the bytecode. */
    uintptr_t locals = fp + peek_slot(fp, f->vm->interpreter.bytecode_slot + 1) * WORD;
    f->unextended_sp = fp + peek_slot(fp, SLOT_SENDER_SP) * WORD;
    f->chunk.sp = locals + WORD >= f->chunk.end ? f->chunk.end : fp + 2 * WORD;
    return true;
}

static bool step_compiled(frozen_frames *f, frozen_frame *frame)
{
    uintptr_t blob = blob_at(f->vm, frame->at.pc);
    if (!blob || !blob_is_method(f->vm, blob) || blob_is_native_method(f->vm, blob))
        return false;
    frame->nmethod = blob;
    f->last_method = peek(blob + f->vm->nmethod.method);
    uintptr_t sp = f->unextended_sp + blob_frame_size(f->vm, blob);
    if (sp <= f->chunk.sp)
        return false;
    f->unextended_sp = f->chunk.sp = sp + 2 * WORD >= f->chunk.end ? f->chunk.end : sp;
    return true;
}

bool frozen_frames_next(frozen_frames *f, frozen_frame *frame)
{
    if (!find_chunk_with_frames(f))
        return false;
    f->last_method = 0;
    *frame = (frozen_frame){
        .at = {.pc = peek_return_address(f->chunk.sp - WORD), .sp = f->unextended_sp}};
    return is_interpreter_code(f->vm, frame->at.pc) ? step_interpreted(f, frame)
                                                    : step_compiled(f, frame);
}

bool frozen_frames_reached_root(const frozen_frames *f)
{
    return f->last_method && method_is(f->vm, f->last_method, CONTINUATION_CLASS, "enter");
}

/* Shenandoah has no epoch. But before it reuses a chunk's memory, the way leads to the new copy. */
bool frozen_frames_are_sure(frozen_frames *f)
{
    return stack_chunk_first(f->vm, &f->reader, f->carrier) == f->first_chunk &&
           object_reader_is_sure(&f->reader);
}
