#include "profile/collect/stack_pool.h"

#include "base/workers.h"

enum {
    STACKS_PER_TASK = 256,
    MIN_TASKS_PER_WORKER = 4,
};

/* One worker's, on cache lines of its own. */
typedef struct {
    _Alignas(64) jfr_idmap locations; /* By a method's id. */
    JFR_VEC(int64_t) columns;
    jfr_arena frames, places;
    bool failed;
} decoder;

typedef struct {
    const stack_pool *pool;
    const decode_request *order;
    decoder *decoders;
    size_t share_bytes; /* About what one worker's frames will take. */
} decoding;

static frame_type frame_type_of_id(const stack_pool *pool, uint64_t id)
{
    static const struct {
        const char *description;
        frame_type type;
    } known[] = {
        /* HotSpot. */
        {"Interpreted", FRAME_INTERPRETED},
        {"JIT compiled", FRAME_COMPILED},
        {"Inlined", FRAME_INLINED},
        {"Native", FRAME_NATIVE},
        /* Profilers. */
        {"C++", FRAME_CPP},
        {"Kernel", FRAME_KERNEL},
        {"C1 compiled", FRAME_C1},
        /* OpenJ9. */
        {"INTERPRETED", FRAME_INTERPRETED},
        {"JIT", FRAME_COMPILED},
        {"JIT_INLINED", FRAME_INLINED},
        {"NATIVE", FRAME_NATIVE},
        /* GraalVM's native images. */
        {"AOT compiled", FRAME_COMPILED},
    };
    const jfr_type *type = jfr_field_type(pool->frame_fields[FRAME_KIND]);
    jfr_string description = jfr_value_string(jfr_chunk_constant(pool->chunk, type, id));
    for (size_t at = 0; at < JFR_COUNT_OF(known); at++) {
        if (jfr_string_is(description, known[at].description))
            return known[at].type;
    }
    /* Every producer numbers them alike, so a chunk that lost the pool still has its types. */
    return type && !description.data && id < FRAME_PLAIN ? (frame_type)id : FRAME_PLAIN;
}

bool stack_pool_bind(stack_pool *pool, const jfr_chunk *chunk, const jfr_type *type,
                     const collect_options *options)
{
    static const char *const names[] = {[FRAME_METHOD] = "method",
                                        [FRAME_KIND] = "type",
                                        [FRAME_LINE] = "lineNumber",
                                        [FRAME_BCI] = "bytecodeIndex"};
    *pool = (stack_pool){.chunk = chunk,
                         .options = options,
                         .type = type,
                         .truncated = jfr_type_find_field(type, "truncated"),
                         .frames = jfr_type_find_field(type, "frames")};
    for (size_t column = 0; column < FRAME_COLUMNS; column++)
        pool->frame_fields[column] =
            jfr_type_find_field(jfr_field_type(pool->frames), names[column]);
    for (uint64_t id = 0; id < SMALL_FRAME_TYPE_IDS; id++)
        pool->frame_types[id] = (uint8_t)frame_type_of_id(pool, id);
    pool->methods = jfr_chunk_pool(chunk, jfr_field_type(pool->frame_fields[FRAME_METHOD]));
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
    const uint8_t *types = run->pool->frame_types;
    const jfr_idmap locations = self->locations;
    for (size_t at = 0; at < depth; at++) {
        uint64_t id = (uint64_t)methods[at], kind = (uint64_t)kinds[at];
        uint32_t location = jfr_idmap_probe(&locations, id)->value;
        frames[depth - 1 - at] =
            frame_of(JFR_LIKELY(location != JFR_ABSENT) ? location : add_method(run, self, id),
                     JFR_LIKELY(kind < SMALL_FRAME_TYPE_IDS) ? types[kind]
                                                             : frame_type_of_id(run->pool, kind));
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

/* Frames that are constants of their own, which no known producer writes, one by one. */
static bool read_frames_singly(const stack_pool *pool, jfr_value frames, int64_t *const *columns)
{
    size_t at = 0;
    jfr_value frame;
    for (jfr_items items = jfr_value_items(frames); jfr_items_next(&items, &frame); at++) {
        for (size_t column = 0; column < FRAME_COLUMNS; column++) {
            const jfr_field *field = pool->frame_fields[column];
            columns[column][at] = jfr_field_is_constant(field)
                                      ? (int64_t)jfr_value_field_id(frame, field)
                                      : jfr_value_long(jfr_value_field(frame, field));
        }
    }
    return at == jfr_value_count(frames);
}

static bool read_columns(const stack_pool *pool, decoder *self, jfr_value frames, size_t depth,
                         int64_t **columns)
{
    if (!jfr_vec_reserve(&self->columns, FRAME_COLUMNS * depth)) {
        self->failed = true;
        return false;
    }
    for (size_t column = 0; column < FRAME_COLUMNS; column++)
        columns[column] = self->columns.items + column * depth;
    unsigned key_fields = pool->options->key_fields;
    size_t needed = key_fields & KEY_BCI    ? FRAME_COLUMNS
                    : key_fields & KEY_LINE ? FRAME_BCI
                                            : FRAME_LINE;
    return jfr_value_columns(frames, pool->frame_fields, needed, columns) ||
           read_frames_singly(pool, frames, columns);
}

static local_stack decode_stack(const decoding *run, decoder *self, size_t index)
{
    const stack_pool *pool = run->pool;
    jfr_value trace = jfr_pool_value(pool->traces, index);
    jfr_value stored = jfr_value_field(trace, pool->frames);
    size_t depth = stored.kind == JFR_KIND_ARRAY ? jfr_value_count(stored) : 0;
    if (depth == 0 || depth > MAX_STACK_DEPTH)
        return (local_stack){.depth = (uint32_t)depth};
    int64_t *columns[FRAME_COLUMNS];
    if (!read_columns(pool, self, stored, depth, columns))
        return (local_stack){0};

    bool truncated = jfr_value_long(jfr_value_field(trace, pool->truncated));
    size_t roots = truncated && run->order->truncated_root != NO_FRAME;
    unsigned placed = pool->options->key_fields & (KEY_LINE | KEY_BCI);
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
        failed |= done->failed;
        jfr_arena_take(order->memory, &done->frames);
        jfr_arena_take(&pool->places, &done->places);
        jfr_idmap_free(&done->locations);
        jfr_vec_free(&done->columns);
    }
    free(run.decoders);
    return !failed;
}
