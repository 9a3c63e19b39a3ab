#include "agent/sampling/locations.h"

#include "agent/hotspot/code_cache.h"
#include "agent/hotspot/methods.h"
#include "base/hash.h"
#include "base/macros.h"

#include <string.h>

enum {
    KNOWN_LOCATIONS = 1 << 17,
    MAX_STUB_NAME_BYTES = 128,
    MAX_FRAME_BYTES = sizeof(location_frame) + 3 * LOCATION_MAX_TEXT_BYTES,
    HIGHEST_C1_LEVEL = 3,
};

/* Keys whose description is in the queue or past it. One that is pushed out is sent again. */
static _Atomic uint64_t known[KNOWN_LOCATIONS];
static _Atomic uint32_t generation;

typedef struct {
    const hotspot *vm;
    walk_result *stack;
    record_ring *queue;
    location_record *location;
    size_t location_size;
    uint32_t done;
    bool queue_is_full;
} description;

void locations_next_generation(void)
{
    generation++;
}

uint32_t locations_generation(void)
{
    return generation;
}

static uint64_t identity_of(const hotspot *vm, const walk_frame *frame)
{
    if (frame->kind == WALK_INTERPRETED)
        return method_fingerprint(vm, frame->subject);
    if (frame->kind == WALK_STUB)
        return jfr_hash_u64(frame->subject, blob_name(vm, frame->subject) << 16);
    return jfr_hash_u64(frame->subject, vm_unsigned(frame->subject, vm->nmethod.compile_id) << 32);
}

/* Not memcpy, in which a fault would not be known for ours. */
static uint8_t *copy_text(uint8_t *to, uintptr_t from, size_t size)
{
    size_t at = 0;
    for (; at + WORD <= size; at += WORD) {
        uintptr_t word = peek(from + at);
        memcpy(to + at, &word, WORD);
    }
    for (; at < size; at++)
        to[at] = peek8(from + at);
    return to + size;
}

static void add_location_frame(description *d, location_frame frame, const vm_symbol texts[3])
{
    uint8_t *start = (uint8_t *)d->location + d->location_size, *to = start + sizeof frame;
    for (size_t which = 0; which < 3; which++) {
        frame.text_sizes[which] =
            (uint16_t)JFR_MIN(texts[which].size, (size_t)LOCATION_MAX_TEXT_BYTES);
        to = copy_text(to, texts[which].bytes, frame.text_sizes[which]);
    }
    *(location_frame *)start = frame;
    d->location_size += location_frame_size(&frame);
    d->location->frame_count++;
}

static void add_method(description *d, uintptr_t method, int32_t bci, agent_frame_type type)
{
    method_names names = method_names_of(d->vm, method);
    add_location_frame(
        d, (location_frame){.line = method_line(d->vm, method, bci), .bci = bci, .type = type},
        (vm_symbol[]){names.class_name, names.name, names.descriptor});
}

static void add_compiled_methods(description *d, uintptr_t nmethod, int32_t position)
{
    inlined_scope scope = nmethod_innermost_scope(d->vm, nmethod, position);
    for (; scope.caller; scope_step_out(d->vm, &scope)) {
        if (d->location_size + 2 * MAX_FRAME_BYTES <= LOCATION_BUFFER_BYTES)
            add_method(d, scope.method, scope.bci, AGENT_FRAME_INLINED);
    }
    uintptr_t level = vm_unsigned(nmethod, d->vm->nmethod.level);
    add_method(d, scope.method, scope.bci,
               level >= 1 && level <= HIGHEST_C1_LEVEL ? AGENT_FRAME_C1 : AGENT_FRAME_COMPILED);
}

static void add_stub(description *d, uintptr_t blob, int32_t pc)
{
    vm_symbol name = {blob_name(d->vm, blob), 0};
    while (name.size < MAX_STUB_NAME_BYTES && peek8(name.bytes + name.size))
        name.size++;
    add_location_frame(d, (location_frame){.bci = pc, .type = AGENT_FRAME_C},
                       (vm_symbol[]){{0}, name, {0}});
}

static bool send_description(description *d, const walk_frame *frame, uint64_t key)
{
    *d->location = (location_record){.kind = RECORD_LOCATION, .key = key};
    d->location_size = sizeof *d->location;
    if (frame->kind == WALK_INTERPRETED)
        add_method(d, frame->subject, frame->detail, AGENT_FRAME_INTERPRETED);
    else if (frame->kind == WALK_COMPILED)
        add_compiled_methods(d, frame->subject, frame->detail);
    else
        add_stub(d, frame->subject, frame->detail);
    /* Nothing can fault from here on, which would leave the record unfinished for ever. */
    void *record = ring_reserve(d->queue, d->location_size, ROOM_FOR_FREES);
    if (record)
        ring_commit(memcpy(record, d->location, d->location_size));
    return record;
}

static void describe_frames(void *context)
{
    description *d = context;
    uint64_t now = generation;
    for (; d->done < d->stack->count; d->done++) {
        walk_frame *frame = &d->stack->frames[d->done];
        if (frame->kind == WALK_NATIVE || frame->kind == WALK_NOTE)
            continue;
        uint64_t key = jfr_hash_u64(now << 32 | (uint32_t)frame->detail, identity_of(d->vm, frame));
        key = key << 1 | (now & 1);
        _Atomic uint64_t *slot = &known[(key >> 1) % KNOWN_LOCATIONS];
        if (atomic_load_explicit(slot, memory_order_acquire) != key) {
            d->queue_is_full = !send_description(d, frame, key);
            if (d->queue_is_full)
                return;
            atomic_store_explicit(slot, key, memory_order_release);
        }
        *frame = (walk_frame){.subject = key, .kind = WALK_LOCATION};
    }
}

bool locations_describe(const hotspot *vm, walk_result *stack, record_ring *queue, void *buffer)
{
    description d = {.vm = vm, .stack = stack, .queue = queue, .location = buffer};
    if (vm && !guard_run(describe_frames, &d)) {
        stack->count = d.done;
        stack->is_truncated = false;
        walk_fail(stack, ERROR_FAULT);
    }
    return !d.queue_is_full;
}
