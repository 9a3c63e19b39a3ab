#include "profile/collect/stack_pool.h"

#include "base/workers.h"
#include "profile/collect/common_roots.h"

enum {
    STACKS_PER_TASK = 256,
    MIN_TASKS_PER_WORKER = 4,
    MAX_BASE_DEPTH_RATIO = 16,
    SLOTS_PER_METHOD = 4,
    MAX_SLOT_BITS = 15,
};

/* A method that was met lately. Each has one place only, so that a hit takes one comparison. */
typedef struct {
    uint64_t id;
    uint32_t location;
} method_slot;

/* One worker's, on cache lines of its own. */
typedef struct {
    _Alignas(64) method_slot *methods;
    root_cache roots;
    stack_frames stack;
    jfr_arena frames, places;
    bool failed;
} decoder;

typedef struct {
    const stack_pool *pool;
    const decode_request *order;
    decoder *decoders;
    unsigned slot_bits; /* Of each decoder's methods. */
    unsigned workers;
} decoding;

bool stack_pool_bind(stack_pool *pool, const jfr_chunk *chunk, const jfr_type *type,
                     const collect_options *options)
{
    *pool = (stack_pool){.layout = stack_layout_of(chunk, type), .options = options};
    pool->methods = jfr_chunk_pool(chunk, jfr_field_type(pool->layout.frame_fields[FRAME_METHOD]));
    /* A chunk cut between its stacks and its methods has only nameless frames. */
    pool->traces = pool->methods ? jfr_chunk_pool(chunk, type) : NULL;
    pool->method_is_used = calloc(jfr_pool_count(pool->methods) + 1, sizeof *pool->method_is_used);
    return pool->method_is_used != NULL;
}

void stack_pool_free(stack_pool *pool)
{
    free(pool->method_is_used);
    jfr_arena_free(&pool->places);
}

static __attribute__((noinline)) method_slot find_method(const decoding *run, uint64_t id)
{
    const stack_pool *pool = run->pool;
    size_t index = JFR_MIN(jfr_pool_find(pool->methods, id), jfr_pool_count(pool->methods));
    atomic_store_explicit(&pool->method_is_used[index], true, memory_order_relaxed);
    return (method_slot){id, run->order->first_method_location + (uint32_t)index};
}

/* Frames are stored leaf first, and kept root first. */
static void convert_frames(const decoding *run, decoder *self, int64_t *const *columns,
                           size_t depth, profile_frame *restrict frames)
{
    const int64_t *methods = columns[FRAME_METHOD], *kinds = columns[FRAME_KIND];
    const stack_layout *layout = &run->pool->layout;
    method_slot *slots = self->methods;
    unsigned shift = 64 - run->slot_bits;
    for (size_t at = 0; at < depth; at++) {
        uint64_t id = (uint64_t)methods[at];
        method_slot *slot = &slots[id * 0x9e3779b97f4a7c15u >> shift];
        if (JFR_UNLIKELY(slot->id != id))
            *slot = find_method(run, id);
        frames[depth - 1 - at] =
            frame_of(slot->location, stack_frame_type(layout, (uint64_t)kinds[at]));
    }
}

/* A name shows the bci only where there is no line. */
static void convert_places(unsigned key_fields, int64_t *const *columns, size_t depth,
                           int32_t *places)
{
    for (size_t at = 0; at < depth; at++) {
        int32_t line = key_fields & KEY_LINE ? (int32_t)columns[FRAME_LINE][at] : 0;
        int32_t bci = key_fields & KEY_BCI ? (int32_t)columns[FRAME_BCI][at] : 0;
        places[depth - 1 - at] = line > 0 ? line : -JFR_MAX(bci, 0);
    }
}

/* The way down a base to the shared frames must not take longer than decoding would. */
static bool can_be_base(const local_stack *base, const local_stack *stack)
{
    return base->frames && base->truncated == stack->truncated &&
           base->depth / MAX_BASE_DEPTH_RATIO <= stack->depth;
}

/* Sets the base and the number of shared frames, of which `roots` are not recorded ones. */
static void find_base(const decoding *run, decoder *self, size_t at, size_t roots,
                      local_stack *stack)
{
    size_t stride = run->pool->layout.varints_per_frame;
    if (stride == 0)
        return;
    jfr_value array = self->stack.array;
    jfr_string frames = {(const char *)array.data, (size_t)(array.limit - array.data)}, earlier;
    uint32_t guess = root_cache_add(&self->roots, frames, (uint32_t)at);
    const local_stack *stacks = run->order->stacks;
    if (guess >= at || !can_be_base(&stacks[guess], stack))
        return;
    earlier.data = (const char *)jfr_pool_entry_bytes(run->pool->traces, run->order->wanted[guess],
                                                      &earlier.size);
    size_t same = roots + common_last_varints(frames, earlier) / stride;
    uint32_t shared = (uint32_t)JFR_MIN(same, stacks[guess].depth);
    if (shared == 0)
        return;
    while (stacks[guess].shared >= shared)
        guess = stacks[guess].base - run->order->first_number;
    if (can_be_base(&stacks[guess], stack)) {
        stack->base = run->order->first_number + guess;
        stack->shared = shared;
    }
}

static local_stack decode_stack(const decoding *run, decoder *self, size_t at, jfr_arena *memory)
{
    const stack_pool *pool = run->pool;
    stack_frames *stored = &self->stack;
    if (!stack_open(&pool->layout, jfr_pool_value(pool->traces, run->order->wanted[at]), stored))
        return (local_stack){.depth = (uint32_t)stored->depth};
    size_t roots = stored->truncated && run->order->truncated_root != NO_FRAME;
    local_stack stack = {.depth = (uint32_t)(roots + stored->depth),
                         .truncated = stored->truncated};
    find_base(run, self, at, roots, &stack);

    unsigned placed = pool->options->key_fields & (KEY_LINE | KEY_BCI);
    size_t columns = placed & KEY_BCI ? FRAME_COLUMNS : placed ? FRAME_BCI : FRAME_LINE;
    size_t own = stack.depth - stack.shared, recorded = JFR_MIN(own, stored->depth);
    if (!stack_read_top(&pool->layout, recorded, columns, stored))
        return (local_stack){0};
    stack.frames = jfr_arena_alloc(memory, own * sizeof *stack.frames);
    int32_t *places = placed ? jfr_arena_zeroed(&self->places, own, sizeof *places) : NULL;
    if (!stack.frames || (placed && !places)) {
        self->failed = true;
        return (local_stack){0};
    }
    if (own > recorded)
        stack.frames[0] = run->order->truncated_root;
    convert_frames(run, self, stored->columns, recorded, stack.frames + own - recorded);
    if (places)
        convert_places(placed, stored->columns, recorded, places + own - recorded);
    stack.places = places;
    return stack;
}

static bool prepare_decoder(const decoding *run, decoder *self)
{
    self->methods = calloc((size_t)1 << run->slot_bits, sizeof *self->methods);
    if (!self->methods)
        return false;
    self->methods[0].id = 1; /* An empty slot holds an id that does not belong there. */
    return root_cache_init(&self->roots, run->order->count,
                           run->order->stored_bytes / run->workers);
}

static void decode_some(void *context, size_t task, unsigned worker)
{
    const decoding *run = context;
    const decode_request *order = run->order;
    decoder *self = &run->decoders[worker];
    if (task == 0) {
        if (order->side_task)
            order->side_task(order->context);
        return;
    }
    self->failed |= !self->methods && !prepare_decoder(run, self);
    /* An arena for each task has small blocks, which malloc uses again for the next chunk. */
    jfr_arena frames = {0};
    size_t end = JFR_MIN(task * STACKS_PER_TASK, order->count);
    for (size_t at = (task - 1) * STACKS_PER_TASK; at < end && !self->failed; at++)
        order->stacks[at] = decode_stack(run, self, at, &frames);
    jfr_arena_take(&self->frames, &frames);
}

bool stack_pool_decode(stack_pool *pool, const decode_request *order, unsigned jobs)
{
    size_t tasks = (order->count + STACKS_PER_TASK - 1) / STACKS_PER_TASK;
    unsigned workers = (unsigned)JFR_MIN(jobs, JFR_MAX(tasks / MIN_TASKS_PER_WORKER, 1));
    decoding run = {pool, order, aligned_alloc(_Alignof(decoder), workers * sizeof(decoder)), 1,
                    workers};
    while (run.slot_bits < MAX_SLOT_BITS &&
           (size_t)1 << run.slot_bits < SLOTS_PER_METHOD * jfr_pool_count(pool->methods))
        run.slot_bits++;
    if (!run.decoders)
        return false;
    memset(run.decoders, 0, workers * sizeof(decoder));
    jfr_parallel_for(workers, 1 + tasks, decode_some, &run);
    bool failed = false;
    for (decoder *done = run.decoders; done < run.decoders + workers; done++) {
        failed |= done->failed || done->stack.failed;
        jfr_arena_take(order->memory, &done->frames);
        jfr_arena_take(&pool->places, &done->places);
        free(done->methods);
        root_cache_free(&done->roots);
        stack_frames_free(&done->stack);
    }
    free(run.decoders);
    return !failed;
}
