/* Stores one kind's stacks in sorted order, each as what it adds to the one before it. The blocks
 * are cut by count alone, so they are the same for any number of workers. */
#include "base/workers.h"
#include "page/page_writer.h"
#include "page/payload.h"
#include "profile/stack_order.h"

enum {
    MIN_STACKS_PER_BLOCK = 1024,
    MAX_STACKS_PER_BLOCK = 8192,
    BLOCKS_WANTED = 4,
    SAMPLES_PER_BLOCK = 1 << 16, /* A heat map has many for each stack. */
    PREFETCH_DISTANCE = 8,
    SAMPLE_FIELDS = 7,
};

#define LAST_OF_STACK (UINT32_C(1) << 31)

typedef struct {
    page_writer *page;
    const profile_series *source;
    const profile_sample *samples;
    uint32_t *by_stack;  /* The samples' indexes. The last of each stack has LAST_OF_STACK. */
    sorted_stack *paths; /* The owner is where its samples begin in by_stack. */
    size_t path_count;
    JFR_VEC(size_t) block_starts; /* Among the paths, and then their end. */
    jfr_buffer *elements;
    unsigned fields; /* SERIES_ bits. */
} sorted_series;

static void mark_used(atomic_bool *used)
{
    if (!atomic_load_explicit(used, memory_order_relaxed))
        atomic_store_explicit(used, true, memory_order_relaxed);
}

static size_t numbered_count(const block_scratch *scratch)
{
    return scratch->numbered.size / sizeof(profile_frame);
}

/* A block numbers its frames anew, which keeps nearly all of them to two bytes. */
static inline uint32_t number_frame(block_scratch *scratch, profile_frame frame)
{
    if (JFR_UNLIKELY(scratch->number_of[frame] == 0)) {
        jfr_buffer_put(&scratch->numbered, &frame, sizeof frame);
        scratch->number_of[frame] = (uint32_t)numbered_count(scratch);
    }
    return scratch->number_of[frame];
}

static void put_frames(block_scratch *scratch, const profile_frame *frames, size_t count)
{
    uint8_t *to = jfr_buffer_reserve(&scratch->frames, count * JFR_VARINT_MAX_BYTES);
    if (!to)
        return;
    const uint32_t *known = scratch->number_of;
    for (size_t at = 0; at < count; at++) {
        uint32_t number =
            JFR_LIKELY(known[frames[at]]) ? known[frames[at]] : number_frame(scratch, frames[at]);
        to = JFR_LIKELY(number < 1u << 14) ? jfr_varint_put_short(to, number)
                                           : jfr_varint_put(to, number);
    }
    scratch->frames.size = (size_t)(to - scratch->frames.data);
}

static uint64_t bucket_of(const sorted_series *series, const sample_key *key)
{
    const page_writer *page = series->page;
    int64_t time_ns = key->time_ns;
    if (series->source->snapshots.count > 0)
        return snapshot_number(series->source, key);
    if (time_ns == 0)
        return 0;
    return ((uint64_t)time_ns - (uint64_t)page->origin_ns) / (uint64_t)page->model->bucket_ns + 1;
}

static const profile_sample *sample_at(const sorted_series *series, size_t position)
{
    return &series->samples[series->by_stack[position] & ~LAST_OF_STACK];
}

JFR_ALWAYS_INLINE void prefetch_sample(const profile_sample *sample)
{
    __builtin_prefetch(sample);
    __builtin_prefetch(&sample->total);
}

/* Returns how many there are. */
static size_t put_samples(const sorted_series *series, block_scratch *scratch, size_t first)
{
    const page_writer *page = series->page;
    size_t count = 0;
    uint64_t last_bucket = 0;
    for (bool is_last = false; !is_last; count++) {
        const profile_sample *sample = sample_at(series, first + count);
        is_last = series->by_stack[first + count] & LAST_OF_STACK;
        if (!is_last)
            prefetch_sample(sample_at(series, first + count + PREFETCH_DISTANCE));
        profile_frame object_class = sample->key.object_class;
        uint8_t *to = jfr_buffer_reserve(&scratch->samples, SAMPLE_FIELDS * JFR_VARINT_MAX_BYTES);
        if (!to)
            break;
        mark_used(&page->thread_used[sample->key.thread]);
        to = jfr_varint_put(to, sample->key.process);
        to = jfr_varint_put(to, sample->key.thread);
        to = jfr_varint_put(to, object_class == NO_FRAME ? 0 : number_frame(scratch, object_class));
        if (page->model->bucket_ns > 0) {
            uint64_t bucket = bucket_of(series, &sample->key);
            to = jfr_varint_put(to, to_zigzag((int64_t)(bucket - last_bucket)));
            last_bucket = bucket;
        }
        if (series->fields & SERIES_LABELS)
            to = jfr_varint_put(to, page->label_numbers[sample->key.labels]);
        to = jfr_varint_put(to, to_zigzag(sample->count));
        to = jfr_varint_put(to, to_zigzag(sample->total));
        scratch->samples.size = (size_t)(to - scratch->samples.data);
    }
    return count;
}

/* Sorted order is no order in memory. */
JFR_ALWAYS_INLINE void prefetch_path(const sorted_series *series, const sorted_stack *path)
{
    const stack_segment *last = last_segment_of(&series->page->model->stacks, path->stack);
    segment_prefetch(last);
    segment_prefetch(last - 1); /* Its parent, if the two were added together. */
    prefetch_sample(sample_at(series, path->owner));
}

/* Moves the frames that have numbers to the block, and forgets the numbers. */
static void put_frame_table(page_writer *page, block_scratch *scratch)
{
    jfr_buffer_put_varint(&scratch->block, numbered_count(scratch));
    for (size_t at = 0; at < scratch->numbered.size; at += sizeof(profile_frame)) {
        profile_frame frame;
        memcpy(&frame, scratch->numbered.data + at, sizeof frame);
        jfr_buffer_put_varint(&scratch->block, frame);
        mark_used(&page->location_used[frame_location(frame)]);
        scratch->number_of[frame] = 0;
    }
    scratch->block.failed |= scratch->numbered.failed;
    scratch->numbered.size = 0;
}

static void move_column(jfr_buffer *block, jfr_buffer *column)
{
    jfr_buffer_put_varint(block, column->size);
    jfr_buffer_put(block, column->data, column->size);
    block->failed |= column->failed;
    column->size = 0;
}

static uint32_t inferred_depth_of(const sorted_series *series, const sorted_stack *path)
{
    return profile_inferred_depth(series->page->model, path->stack);
}

static void fill_block(const sorted_series *series, block_scratch *scratch, size_t start,
                       size_t end)
{
    const profile *model = series->page->model;
    size_t frame_count = 0, sample_count = 0;
    uint32_t last_depth = 0;
    for (size_t at = start; at < end; at++) {
        const sorted_stack *path = &series->paths[at];
        if (end - at > 2 * PREFETCH_DISTANCE) {
            __builtin_prefetch(&series->by_stack[path[2 * PREFETCH_DISTANCE].owner]);
            __builtin_prefetch(&model->stacks.stacks.items[path[2 * PREFETCH_DISTANCE].stack]);
        }
        if (end - at > PREFETCH_DISTANCE)
            prefetch_path(series, path + PREFETCH_DISTANCE);
        uint32_t shared = at == start ? 0 : path->shared;
        uint32_t depth = profile_stack_depth(model, path->stack);
        profile_frame *frames = (void *)jfr_buffer_reserve(&scratch->stack, depth * sizeof *frames);
        if (!frames)
            break;
        stack_tree_copy(&model->stacks, path->stack, shared, frames);
        put_frames(scratch, frames + shared, depth - shared);
        size_t samples = put_samples(series, scratch, path->owner);
        jfr_buffer_put_varint(&scratch->shapes, last_depth - shared);
        jfr_buffer_put_varint(&scratch->shapes, depth - shared);
        jfr_buffer_put_varint(&scratch->shapes, samples);
        if (series->fields & SERIES_INFERRED)
            jfr_buffer_put_varint(&scratch->shapes, inferred_depth_of(series, path));
        last_depth = depth;
        frame_count += depth - shared;
        sample_count += samples;
    }
    scratch->block.size = 0;
    scratch->block.failed |= scratch->stack.failed;
    jfr_buffer_put_varint(&scratch->block, end - start);
    jfr_buffer_put_varint(&scratch->block, frame_count);
    jfr_buffer_put_varint(&scratch->block, sample_count);
    put_frame_table(series->page, scratch);
    move_column(&scratch->block, &scratch->shapes);
    move_column(&scratch->block, &scratch->frames);
    move_column(&scratch->block, &scratch->samples);
}

static void make_block(void *context, size_t index, unsigned worker)
{
    const sorted_series *series = context;
    block_scratch *scratch = &series->page->scratch[worker];
    if (!scratch->number_of) {
        size_t location_count = jfr_interner_count(&series->page->model->locations);
        scratch->number_of = calloc(location_count << FRAME_TYPE_BITS, sizeof *scratch->number_of);
    }
    if (!scratch->number_of) {
        series->elements[index].failed = true;
        return;
    }
    fill_block(series, scratch, series->block_starts.items[index],
               series->block_starts.items[index + 1]);
    pack_section(&scratch->packer, jfr_string_of("block"), &scratch->block,
                 &series->elements[index]);
}

/* Gives each stack that has samples one path, in the order of the stacks in memory. `ends` comes
 * with each stack's number of samples, and leaves with where they end in by_stack. */
static void list_paths(sorted_series *series, uint32_t *ends, size_t stack_count)
{
    uint32_t position = 0;
    for (uint32_t index = 0; index < stack_count; index++) {
        if (ends[index] == 0)
            continue;
        series->fields |=
            profile_inferred_depth(series->page->model, index) > 0 ? SERIES_INFERRED : 0;
        series->paths[series->path_count++] = (sorted_stack){.stack = index, .owner = position};
        ends[index] = position += ends[index];
        series->by_stack[position - 1] = LAST_OF_STACK;
    }
}

/* A counting sort. The model has too few samples for an index to reach LAST_OF_STACK. */
static bool gather_paths(sorted_series *series, size_t sample_count)
{
    size_t stack_count = profile_stack_count(series->page->model);
    uint32_t *ends = calloc(stack_count, sizeof *ends);
    series->by_stack = calloc(sample_count + PREFETCH_DISTANCE, sizeof *series->by_stack);
    series->paths = jfr_alloc_large(JFR_MIN(stack_count, sample_count) * sizeof *series->paths);
    bool has_memory = ends && series->by_stack && series->paths;
    if (has_memory) {
        for (size_t index = 0; index < sample_count; index++)
            ends[series->samples[index].key.stack]++;
        list_paths(series, ends, stack_count);
        for (uint32_t index = (uint32_t)sample_count; index-- > 0;)
            series->by_stack[--ends[series->samples[index].key.stack]] |= index;
    }
    free(ends);
    return has_memory;
}

/* The script marks a node of its tree as inferred or not, so two stacks share only the frames that
 * are so in both or in neither. Those with inferred frames go last, where they share most. */
static bool sort_series(sorted_series *series)
{
    sorted_stack *paths = series->paths;
    size_t count = series->path_count, recorded = count;
    for (size_t at = count; (series->fields & SERIES_INFERRED) && at-- > 0;) {
        sorted_stack path = paths[at];
        if (inferred_depth_of(series, &path) > 0) {
            paths[at] = paths[--recorded];
            paths[recorded] = path;
        }
    }
    unsigned jobs = series->page->jobs;
    const stack_tree *tree = &series->page->model->stacks;
    if (!sort_stacks(tree, paths, recorded, jobs) ||
        !sort_stacks(tree, paths + recorded, count - recorded, jobs))
        return false;
    for (size_t at = recorded + 1; at < count; at++) {
        uint32_t own = inferred_depth_of(series, &paths[at]);
        uint32_t before = inferred_depth_of(series, &paths[at - 1]);
        if (own != before)
            paths[at].shared = JFR_MIN(paths[at].shared, JFR_MIN(own, before));
    }
    return true;
}

static bool cut_into_blocks(sorted_series *series)
{
    size_t stacks_wanted =
        JFR_MIN(JFR_MAX(series->path_count / BLOCKS_WANTED + 1, MIN_STACKS_PER_BLOCK),
                MAX_STACKS_PER_BLOCK);
    /* Counting takes a cache miss for each stack. */
    bool counts_samples =
        series->source->samples.count * stacks_wanted > series->path_count * SAMPLES_PER_BLOCK;
    for (size_t at = 0; at < series->path_count;) {
        if (!jfr_vec_push(&series->block_starts, at))
            return false;
        size_t end = JFR_MIN(at + stacks_wanted, series->path_count);
        for (size_t samples = 0; at < end && samples < SAMPLES_PER_BLOCK; at++) {
            const uint32_t *next = &series->by_stack[series->paths[at].owner];
            for (bool is_last = !counts_samples; !is_last; samples++)
                is_last = *next++ & LAST_OF_STACK;
        }
    }
    return jfr_vec_push(&series->block_starts, series->path_count);
}

bool write_blocks(page_writer *page, profile_kind kind)
{
    const profile_series *source = &page->model->series[kind];
    sorted_series series = {.page = page,
                            .source = source,
                            .samples = source->samples.items,
                            .fields = page->blocks[kind].fields};
    bool done = gather_paths(&series, source->samples.count);
    done = done && sort_series(&series) && cut_into_blocks(&series);
    size_t count = series.block_starts.count - 1;
    series.elements = done ? calloc(count + 1, sizeof *series.elements) : NULL;
    done = series.elements != NULL;
    if (done) {
        page->blocks[kind] = (stored_blocks){series.elements, count, series.fields};
        jfr_parallel_for(page->jobs, count, make_block, &series);
        for (size_t index = 0; index < count; index++)
            done &= !series.elements[index].failed;
    }
    jfr_vec_free(&series.block_starts);
    free(series.paths);
    free(series.by_stack);
    return done;
}

void block_scratch_free(block_scratch *scratch)
{
    free(scratch->number_of);
    jfr_buffer_free(&scratch->numbered);
    jfr_buffer_free(&scratch->stack);
    jfr_buffer_free(&scratch->shapes);
    jfr_buffer_free(&scratch->frames);
    jfr_buffer_free(&scratch->samples);
    jfr_buffer_free(&scratch->block);
    section_packer_free(&scratch->packer);
}
