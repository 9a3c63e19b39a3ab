/* HotSpot's generated code: blobs, and what compiled methods say about themselves. All of it is
 * guarded work. */
#ifndef JFRKIT_AGENT_HOTSPOT_CODE_CACHE_H
#define JFRKIT_AGENT_HOTSPOT_CODE_CACHE_H

#include "agent/arch/arch.h"
#include "agent/hotspot/hotspot.h"

#include <stdatomic.h>

static inline bool is_generated_code(const hotspot *vm, uintptr_t pc)
{
    return vm && pc >= vm->code.begin && pc < vm->code.end;
}

static inline bool is_interpreter_code(const hotspot *vm, uintptr_t pc)
{
    return pc >= vm->interpreter.begin && pc < vm->interpreter.end;
}

/* The youngest Java frame that a JavaFrameAnchor holds. Its sp is 0 if there is none. */
static inline frame_registers anchored_frame(const hotspot *vm, uintptr_t anchor)
{
    uintptr_t sp = peek(anchor + vm->thread.anchor_sp);
    atomic_thread_fence(memory_order_acquire); /* The thread stores sp last. */
    return (frame_registers){peek_return_address(anchor + vm->thread.anchor_pc), sp,
                             peek(anchor + vm->thread.anchor_fp)};
}

const interpreter_codelet *codelet_at(const hotspot *vm, uintptr_t pc);

/* 0 if there is none. */
uintptr_t blob_at(const hotspot *vm, uintptr_t pc);

static inline uintptr_t blob_name(const hotspot *vm, uintptr_t blob)
{
    return peek(blob + vm->blob.name);
}

static inline bool blob_is_native_method(const hotspot *vm, uintptr_t blob)
{
    return peek_starts_with(blob_name(vm, blob), "native nmethod");
}

static inline bool blob_is_method(const hotspot *vm, uintptr_t blob)
{
    return peek_starts_with(blob_name(vm, blob), "nmethod") || blob_is_native_method(vm, blob);
}

static inline bool blob_is_for_continuations(const hotspot *vm, uintptr_t blob)
{
    return peek_starts_with(blob_name(vm, blob), "StubRoutines (continuation");
}

/* In bytes, with the return address; 0 where it has no fixed size. */
static inline uintptr_t blob_frame_size(const hotspot *vm, uintptr_t blob)
{
    intptr_t words = vm_signed(blob, vm->blob.frame_size);
    return words > 0 ? (uintptr_t)words * WORD : 0;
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

/* Whether the compiled frame at sp, whose blob gives this size, is larger than that. */
static inline bool frame_exceeds_size(const hotspot *vm, uintptr_t sp, uintptr_t size)
{
    return vm->nmethod.may_extend_frame && size > 2 * WORD && is_extended_frame(sp, size);
}

uintptr_t blob_resolve(uintptr_t blob, const blob_address *address);

static inline uintptr_t blob_code(const hotspot *vm, uintptr_t blob)
{
    return blob_resolve(blob, &vm->blob.code);
}

/* 0 if the blob does not say. */
uintptr_t blob_frame_complete(const hotspot *vm, uintptr_t blob);

uintptr_t nmethod_entry(const hotspot *vm, uintptr_t nmethod);

enum {
    NO_POSITION = -1
};

/* The first position from `offset` on, counted from the code's start, that has a description. */
int32_t nmethod_described_position(const hotspot *vm, uintptr_t nmethod, int32_t offset);

/* The Java methods at a position, innermost first. */
typedef struct {
    uintptr_t method;
    int32_t bci;
    uint32_t caller; /* 0 for the outermost. */
    uintptr_t scopes, methods;
} inlined_scope;

inlined_scope nmethod_innermost_scope(const hotspot *vm, uintptr_t nmethod, int32_t position);
bool scope_step_out(const hotspot *vm, inlined_scope *scope);

/* Reads one of HotSpot's compressed numbers, and moves *address past it. */
uint32_t read_compressed(const hotspot *vm, uintptr_t *address);

#endif
