#include "profile/collect/stack_pool.h"

#include "base/workers.h"

enum {
    STACKS_PER_TASK = 256,
    MIN_TASKS_PER_WORKER = 4,
};

/* One worker's, on cache lines of its own. */
typedef struct {
    _Alignas(64) jfr_idmap locations; /* By a method's id. */
    stack_frames stack;
    jfr_arena frames, places;
    bool failed;
} decoder;

typedef struct {
    const stack_pool *pool;
    const decode_request *order;
    decoder *decoders;
    size_t share_bytes; /* About what one worker's frames will take. */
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

static __attribute__((noinline)) uint32_t add_method(const decoding *run, decoder *self,
                                                     uint64_t id)
{
    const stack_pool *pool = run->pool;
    size_t index = jfr_pool_find(pool->methods, id);
    bool is_defined = index != JFR_NOT_FOUND;
    index = is_defined ? index : jfr_pool_count(pool->methods);
    atomic_store_explicit(&pool->method_is_used[index], true, memory_order_relaxed);
    uint32_t location = run->order->first_method_location + (uint32_t)index;
    /* There is room for all that are defined, so the map never moves under its user. */
    if (is_defined)
        jfr_idmap_put(&self->locations, id, location);
    return location;
}

/* Frames are stored leaf first, and kept root first. */
static void convert_frames(const decoding *run, decoder *self, int64_t *const *columns,
                           size_t depth, profile_frame *frames)
{
    const int64_t *methods = columns[FRAME_METHOD], *kinds = columns[FRAME_KIND];
    const stack_layout *layout = &run->pool->layout;
    const jfr_idmap locations = self->locations;
    for (size_t at = 0; at < depth; at++) {
        uint64_t id = (uint64_t)methods[at], kind = (uint64_t)kinds[at];
        uint32_t location = jfr_idmap_probe(&locations, id)->value;
        frames[depth - 1 - at] =
            frame_of(JFR_LIKELY(location != JFR_ABSENT) ? location : add_method(run, self, id),
                     stack_frame_type(layout, kind));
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

static local_stack decode_stack(const decoding *run, decoder *self, size_t index)
{
    const stack_pool *pool = run->pool;
    unsigned key_fields = pool->options->key_fields;
    size_t needed = key_fields & KEY_BCI    ? FRAME_COLUMNS
                    : key_fields & KEY_LINE ? FRAME_BCI
                                            : FRAME_LINE;
    if (!stack_read(&pool->layout, jfr_pool_value(pool->traces, index), needed, &self->stack))
        return (local_stack){.depth = (uint32_t)self->stack.depth};

    int64_t *const *columns = self->stack.columns;
    size_t depth = self->stack.depth;
    bool truncated = self->stack.truncated;
    size_t roots = truncated && run->order->truncated_root != NO_FRAME;
    unsigned placed = key_fields & (KEY_LINE | KEY_BCI);
    profile_frame *frames = jfr_arena_alloc(&self->frames, (roots + depth) * sizeof *frames);
    int32_t *places =
        placed ? jfr_arena_zeroed(&self->places, roots + depth, sizeof *places) : NULL;
    if (!frames || (placed && !places)) {
        self->failed = true;
        return (local_stack){0};
    }
    frames[0] = run->order->truncated_root;
    convert_frames(run, self, columns, depth, frames + roots);
    if (places)
        convert_places(placed, columns, depth, places + roots);
    return (local_stack){frames, places, (uint32_t)(roots + depth), truncated};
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
    if (!self->locations.slots)
        self->failed |=
            !jfr_idmap_reserve(&self->locations, jfr_pool_count(run->pool->methods) + 1) ||
            !jfr_arena_reserve(&self->frames, run->share_bytes);
    size_t end = JFR_MIN(task * STACKS_PER_TASK, order->count);
    for (size_t at = (task - 1) * STACKS_PER_TASK; at < end && !self->failed; at++)
        order->stacks[at] = decode_stack(run, self, order->wanted[at]);
}

bool stack_pool_decode(stack_pool *pool, const decode_request *order, unsigned jobs)
{
    size_t tasks = (order->count + STACKS_PER_TASK - 1) / STACKS_PER_TASK;
    unsigned workers = (unsigned)JFR_MIN(jobs, JFR_MAX(tasks / MIN_TASKS_PER_WORKER, 1));
    /* A frame takes about twice as many bytes in the file. */
    decoding run = {pool, order, aligned_alloc(_Alignof(decoder), workers * sizeof(decoder)),
                    order->stored_bytes / 3 * 2 / workers};
    if (!run.decoders)
        return false;
    memset(run.decoders, 0, workers * sizeof(decoder));
    jfr_parallel_for(workers, 1 + tasks, decode_some, &run);
    bool failed = false;
    for (decoder *done = run.decoders; done < run.decoders + workers; done++) {
        failed |= done->failed || done->stack.failed;
        jfr_arena_take(order->memory, &done->frames);
        jfr_arena_take(&pool->places, &done->places);
        jfr_idmap_free(&done->locations);
        stack_frames_free(&done->stack);
    }
    free(run.decoders);
    return !failed;
}
