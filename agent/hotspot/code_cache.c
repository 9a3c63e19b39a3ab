#include "agent/hotspot/code_cache.h"

enum {
    FREE_SEGMENT = 0xff,
    MAX_SEGMENT_HOPS = 1 << 14, /* The map changes under us. */
};

const interpreter_codelet *codelet_at(const hotspot *vm, uintptr_t pc)
{
    size_t low = 0, high = vm->interpreter.codelet_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(vm->interpreter.codelets[middle].begin <= pc ? &low : &high) = middle;
    }
    return &vm->interpreter.codelets[low];
}

static uintptr_t blob_in_heap(const hotspot *vm, const code_heap *heap, uintptr_t pc)
{
    uintptr_t segment = (pc - heap->low) >> heap->segment_shift;
    for (int hops = 0; hops < MAX_SEGMENT_HOPS; hops++) {
        uint8_t back = peek8(heap->segment_map + segment);
        if (back == FREE_SEGMENT || back > segment)
            return 0;
        if (back == 0) {
            uintptr_t block = heap->low + (segment << heap->segment_shift);
            return peek8(block + vm->code.block_used) ? block + vm->code.block_size : 0;
        }
        segment -= back;
    }
    return 0;
}

uintptr_t blob_at(const hotspot *vm, uintptr_t pc)
{
    for (size_t at = 0; at < vm->code.heap_count; at++) {
        const code_heap *heap = &vm->code.heaps[at];
        if (pc >= heap->low && pc < heap->limit)
            return pc < peek(heap->high_address) ? blob_in_heap(vm, heap, pc) : 0;
    }
    return 0;
}

uintptr_t blob_resolve(uintptr_t blob, const blob_address *address)
{
    uintptr_t base = address->base.exists ? vm_unsigned(blob, address->base) : 0;
    if (address->base.width != WORD)
        base += blob;
    return address->distance.exists ? base + vm_unsigned(blob, address->distance) : base;
}

uintptr_t blob_frame_complete(const hotspot *vm, uintptr_t blob)
{
    intptr_t offset = vm_signed(blob, vm->blob.frame_complete);
    return offset < 0 ? 0 : blob_code(vm, blob) + (uintptr_t)offset;
}

uintptr_t nmethod_entry(const hotspot *vm, uintptr_t nmethod)
{
    uintptr_t entry = vm_unsigned(nmethod, vm->nmethod.entry);
    return vm->nmethod.entry_is_distance ? blob_code(vm, nmethod) + entry : entry;
}

/* The first PcDesc at or after the offset, or 0. */
static uintptr_t description_from(const hotspot *vm, uintptr_t nmethod, int32_t offset)
{
    uintptr_t first = blob_resolve(nmethod, &vm->nmethod.pcs);
    uintptr_t end = blob_resolve(nmethod, &vm->nmethod.pcs_end);
    uint32_t count = end > first ? (uint32_t)(end - first) / (uint32_t)vm->nmethod.pc_size : 0;
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if ((int32_t)peek32(first + middle * vm->nmethod.pc_size + vm->nmethod.pc_offset) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count ? first + low * vm->nmethod.pc_size : 0;
}

int32_t nmethod_described_position(const hotspot *vm, uintptr_t nmethod, int32_t offset)
{
    uintptr_t description = description_from(vm, nmethod, offset);
    return description ? (int32_t)peek32(description + vm->nmethod.pc_offset) : NO_POSITION;
}

uint32_t read_compressed(const hotspot *vm, uintptr_t *address)
{
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 30; shift += 6) {
        uint32_t byte = peek8((*address)++);
        value += (byte - vm->method.number_excess) << shift;
        if (byte < 192)
            break;
    }
    return value;
}

static void read_scope(const hotspot *vm, inlined_scope *scope, uint32_t offset)
{
    uintptr_t address = scope->scopes + offset;
    uint32_t caller = read_compressed(vm, &address);
    scope->caller = caller < offset ? caller : 0; /* Callers are written first, so chains end. */
    scope->method = peek_slot(scope->methods, (intptr_t)read_compressed(vm, &address) - 1);
    uint32_t bci_from_one = read_compressed(vm, &address);
    scope->bci = bci_from_one ? (int32_t)(bci_from_one - 1) : 0;
}

inlined_scope nmethod_innermost_scope(const hotspot *vm, uintptr_t nmethod, int32_t position)
{
    inlined_scope scope = {.method = peek(nmethod + vm->nmethod.method)};
    uintptr_t description = position == NO_POSITION ? 0 : description_from(vm, nmethod, position);
    uint32_t offset = description ? peek32(description + vm->nmethod.pc_scope) : 0;
    if (offset) {
        scope.scopes = blob_resolve(nmethod, &vm->nmethod.scopes);
        scope.methods = blob_resolve(nmethod, &vm->nmethod.methods);
        read_scope(vm, &scope, offset);
    }
    return scope;
}

bool scope_step_out(const hotspot *vm, inlined_scope *scope)
{
    if (!scope->caller)
        return false;
    read_scope(vm, scope, scope->caller);
    return true;
}
