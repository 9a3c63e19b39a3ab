#include "agent/hotspot/objects.h"

#include "agent/arch/arch.h"

#include <stdatomic.h>

enum {
    MARK_FORWARDED = 3,
    MARK_FLAGS = 7,
};

static uintptr_t zgc_variable(vm_structs *t, const char *globals, const char *pointer)
{
    return peek(peek(vm_require_offset(t, globals)) + vm_require_offset(t, pointer));
}

void heap_layout_read(heap_layout *heap, vm_structs *t)
{
    uintptr_t collected = peek(vm_require_offset(t, "Universe::_collectedHeap"));
    heap->collections = collected + vm_require_offset(t, "CollectedHeap::_total_collections");
    heap->is_in_pause =
        collected +
        vm_require_offset(t, "CollectedHeap::_is_stw_gc_active CollectedHeap::_is_gc_active");
    heap->is_compressed = vm_flag_is_on(t, "UseCompressedOops");
    heap->base =
        peek(vm_require_offset(t, "CompressedOops::_base CompressedOops::_narrow_oop._base"));
    heap->shift =
        peek32(vm_require_offset(t, "CompressedOops::_shift CompressedOops::_narrow_oop._shift"));
    heap->is_forwarded = vm_flag_is_on(t, "UseShenandoahGC");
    if (!vm_flag_is_on(t, "UseZGC"))
        return;
    /* Up to JDK 23 there is also a ZGC without generations, whose references are addresses. */
    heap->is_colored = !vm_find_flag(t, "ZGenerational").value || vm_flag_is_on(t, "ZGenerational");
    heap->bad_mask = heap->is_colored ? zgc_variable(t, "ZGlobalsForVMStructs::_instance_p",
                                                     "ZGlobalsForVMStructs::_ZPointerLoadBadMask")
                                      : zgc_variable(t, "XGlobalsForVMStructs::_instance_p",
                                                     "XGlobalsForVMStructs::_XAddressBadMask");
}

/* Changes whenever objects begin to move, except under Shenandoah. */
static uint64_t epoch_of(const heap_layout *heap)
{
    return heap->bad_mask ? peek(heap->bad_mask) : peek32(heap->collections);
}

object_reader object_reader_begin(const heap_layout *heap)
{
    object_reader reader = {.heap = heap, .epoch = epoch_of(heap)};
    atomic_thread_fence(memory_order_acquire);
    reader.is_doubtful = peek8(heap->is_in_pause);
    atomic_thread_fence(memory_order_acquire);
    return reader;
}

bool object_reader_is_sure(const object_reader *reader)
{
    atomic_thread_fence(memory_order_acquire);
    if (reader->is_doubtful || peek8(reader->heap->is_in_pause))
        return false;
    atomic_thread_fence(memory_order_acquire);
    return epoch_of(reader->heap) == reader->epoch;
}

static uintptr_t resolve(object_reader *reader, uintptr_t reference)
{
    const heap_layout *heap = reader->heap;
    uintptr_t object = heap->is_colored ? colored_pointer_address(reference) : reference;
    if (object && heap->bad_mask && (reference & reader->epoch))
        reader->is_doubtful = true;
    uintptr_t mark = object && heap->is_forwarded ? peek(object) : 0;
    return (mark & MARK_FORWARDED) == MARK_FORWARDED ? mark & ~(uintptr_t)MARK_FLAGS : object;
}

uintptr_t object_in_handle(object_reader *reader, uintptr_t handle)
{
    uintptr_t slot = peek(handle);
    return slot ? resolve(reader, peek(slot)) : 0;
}

uintptr_t object_in_field(object_reader *reader, uintptr_t field)
{
    const heap_layout *heap = reader->heap;
    if (!heap->is_compressed)
        return resolve(reader, peek(field));
    uintptr_t narrow = peek32(field);
    return narrow ? resolve(reader, heap->base + (narrow << heap->shift)) : 0;
}
