#include "agent/sampling/sampler.h"

#include "agent/engine/engine.h"
#include "agent/hotspot/virtual_threads.h"
#include "agent/native/libraries.h"
#include "agent/sampling/location_store.h"
#include "agent/sampling/locations.h"
#include "agent/sampling/sample_writer.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    QUEUE_BYTES = 4 << 20,
    /* A thread can lose its processor while it holds one. Those never used take no memory. */
    SPARE_WORKSPACES = 64,
    TEXT_BYTES = (sizeof(uint16_t) * (MAX_THREAD_NAME_LENGTH + LABELS_MAX_LENGTH) + 7) / 8 * 8,
};

typedef struct {
    atomic_bool is_taken;
    _Alignas(8) uint8_t location_buffer[LOCATION_BUFFER_BYTES];
    sample_record sample; /* And its frames. */
} workspace;

static record_ring queue;
static uint8_t *workspaces;
static size_t workspace_count, workspace_bytes;
static uint32_t max_frames;
static agent_cstack mode;
static const hotspot *_Atomic checked_vm;

const hotspot *sampler_vm(void)
{
    return checked_vm;
}

void sampler_set_vm(const hotspot *vm)
{
    checked_vm = vm;
}

static size_t mapped_bytes(void)
{
    return QUEUE_BYTES + workspace_count * workspace_bytes;
}

jfr_status sampler_open(const agent_options *options, jfr_error *err)
{
    mode = options->cstack;
    max_frames = (uint32_t)options->stack_depth;
    workspace_count = SPARE_WORKSPACES + 2 * (size_t)sysconf(_SC_NPROCESSORS_CONF);
    workspace_bytes = sizeof(workspace) + (max_frames + 2) * sizeof(walk_frame) + TEXT_BYTES;
    uint8_t *memory = mmap(NULL, mapped_bytes(), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return jfr_fail_nomem(err);
    madvise(memory, mapped_bytes(), MADV_NOHUGEPAGE);
    /* Now, since a page fault costs a signal handler as much as its walk. */
    memset(memory, 0, QUEUE_BYTES);
    queue = (record_ring){.data = memory, .size = QUEUE_BYTES};
    workspaces = memory + QUEUE_BYTES;
    locations_next_generation();
    return JFR_OK;
}

void sampler_close(void)
{
    munmap(queue.data, mapped_bytes());
    queue = (record_ring){0};
}

/* Each thread starts at one of its own, whose lines are likely to be in its cache. */
static workspace *take_workspace(void)
{
    size_t first = (size_t)this_thread_id() % workspace_count;
    for (size_t tried = 0; tried < workspace_count; tried++) {
        workspace *space =
            (void *)(workspaces + (first + tried) % workspace_count * workspace_bytes);
        if (!atomic_exchange_explicit(&space->is_taken, true, memory_order_acquire))
            return space;
    }
    return NULL;
}

void sampler_release(sample_record *sample)
{
    workspace *space = (void *)((uint8_t *)sample - offsetof(workspace, sample));
    atomic_store_explicit(&space->is_taken, false, memory_order_release);
}

/* Without the guard, all that can be told safely is where the thread is. */
static void take_top_frame_only(const walk_start *start, walk_result *stack)
{
    const native_library *library = native_library_at(start->at.pc);
    if (library)
        stack->frames[stack->count++] =
            (walk_frame){start->at.pc - library->begin, (int32_t)library->serial, WALK_NATIVE};
    walk_fail(stack, ERROR_NO_GUARD);
    agent_wake();
}

/* It may be that of a library that the recording thread has yet to notice, or never be known. */
static void report_unknown_code(void)
{
    static _Atomic int64_t reported_at;
    int64_t now = agent_now();
    if (now - reported_at >= AGENT_DRAIN_NS) {
        reported_at = now;
        agent_wake();
    }
}

static sample_record *lose(const sample_record *event, const char *reason)
{
    static const char *const kinds[] = {"cpu", "wall", "nativemem", "nativemem"};
    agent_count_lost(kinds[event->kind],
                     event->kind == SAMPLE_FREE ? "queue full at a free" : reason, event->count);
    agent_wake();
    return NULL;
}

typedef struct {
    sample_record *sample;
    uintptr_t carrier;
} name_copy;

static void copy_thread_name(void *context)
{
    name_copy *copy = context;
    copy->sample->name_length = (uint16_t)virtual_thread_name(
        checked_vm, copy->carrier, sample_thread_name(copy->sample), MAX_THREAD_NAME_LENGTH);
}

sample_record *sampler_capture(const sample_record *event, const walk_start *start)
{
    workspace *space = take_workspace();
    if (!space)
        return lose(event, "too many threads sampled at once");
    const hotspot *vm = checked_vm;
    walk_result stack = {.frames = (walk_frame *)(space + 1), .capacity = max_frames};
    if (!guard_is_installed()) {
        take_top_frame_only(start, &stack);
    } else {
        walk_stack(vm, mode, start, &stack);
        if (stack.has_unknown_code)
            report_unknown_code();
        if (!locations_describe(vm, &stack, &queue, space->location_buffer)) {
            sampler_release(&space->sample);
            return lose(event, "queue full");
        }
    }
    space->sample = *event;
    space->sample.frame_count = stack.count;
    space->sample.is_truncated = stack.is_truncated;
    space->sample.error = stack.error;
    space->sample.virtual_thread = stack.virtual_thread;
    if (stack.virtual_thread)
        guard_run(copy_thread_name, &(name_copy){&space->sample, stack.carrier});
    space->sample.labels_length =
        labels_copy(stack.virtual_thread, event->tid, sample_labels(&space->sample));
    return &space->sample;
}

bool sampler_is_congested(void)
{
    return ring_used(&queue) > QUEUE_BYTES / 4;
}

bool sampler_send(const sample_record *sample)
{
    void *record =
        ring_reserve(&queue, sample_size(sample), sample->kind == SAMPLE_FREE ? 0 : ROOM_FOR_FREES);
    if (!record)
        return lose(sample, "queue full");
    ring_commit(memcpy(record, sample, sample_size(sample)));
    if (sampler_is_congested())
        agent_wake();
    return true;
}

bool sampler_take(const sample_record *event, const walk_start *start)
{
    sample_record *sample = sampler_capture(event, start);
    if (!sample)
        return false;
    bool was_sent = sampler_send(sample);
    sampler_release(sample);
    return was_sent;
}

void sampler_send_note(const sample_record *event, walk_note note)
{
    struct {
        sample_record sample;
        walk_frame frame;
    } record = {*event, {.detail = note, .kind = WALK_NOTE}};
    record.sample.frame_count = 1;
    sampler_send((const void *)&record);
}

static void write_record(void *recording, const void *record)
{
    if (*(const uint8_t *)record == RECORD_LOCATION)
        location_store_add(record);
    else
        sample_writer_write(recording, record);
}

void sampler_drain(agent_recording *recording)
{
    ring_read(&queue, write_record, recording);
    if (sampler_is_congested())
        agent_wake();
}
