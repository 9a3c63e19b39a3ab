/* Stores one kind's stacks in sorted order, each as what it adds to the one before it. The blocks
 * are cut by count alone, so they are the same for any number of workers. */
#include "base/workers.h"
#include "page/page_writer.h"
#include "page/payload.h"
#include "profile/path_order.h"

enum {
    MIN_STACKS_PER_BLOCK = 1024,
    MAX_STACKS_PER_BLOCK = 8192,
    BLOCKS_WANTED = 4,
    PREFETCH_DISTANCE = 8,
    PREFETCH_FRAMES = 128,
    FRAMES_PER_CACHE_LINE = 64 / sizeof(profile_frame),
    SAMPLE_FIELDS = 7,
};

typedef struct {
    page_writer *page;
    const profile_series *source;
    const profile_sample *samples;
    uint32_t *next_sample; /* The next with the same stack, or JFR_ABSENT. */
    sorted_path *paths;    /* Each owned by the first sample that has it. */
    size_t path_count, stacks_per_block;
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
        if (JFR_LIKELY(number < 1u << 14)) { /* A varint, without a branch on its length. */
            bool is_long = number >= 0x80;
            to[0] = (uint8_t)(number | (uint32_t)is_long << 7);
            to[1] = (uint8_t)(number >> 7);
            to += 1 + is_long;
        } else {
            to = jfr_varint_put(to, number);
        }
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

/* Returns how many there are. */
static size_t put_samples(const sorted_series *series, block_scratch *scratch, uint32_t index)
{
    const page_writer *page = series->page;
    size_t count = 0;
    uint64_t last_bucket = 0;
    for (; index != JFR_ABSENT; index = series->next_sample[index], count++) {
        const profile_sample *sample = &series->samples[index];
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
static inline void prefetch_path(const sorted_series *series, const sorted_path *path)
{
    uint32_t end = JFR_MIN(path->length, path->shared + PREFETCH_FRAMES);
    for (uint32_t at = path->shared; at < end; at += FRAMES_PER_CACHE_LINE)
        __builtin_prefetch(path->steps + at);
    __builtin_prefetch(path->steps + end);
    __builtin_prefetch(&series->samples[path->owner]);
    __builtin_prefetch(&series->samples[path->owner].total);
    __builtin_prefetch(&series->next_sample[path->owner]);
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

static uint32_t inferred_depth_of(const sorted_series *series, const sorted_path *path)
{
    return profile_stack_at(series->page->model, series->samples[path->owner].key.stack)
        .inferred_depth;
}

static void fill_block(const sorted_series *series, block_scratch *scratch, size_t start,
                       size_t end)
{
    size_t frame_count = 0, sample_count = 0;
    for (size_t at = start; at < end; at++) {
        const sorted_path *path = &series->paths[at];
        if (at + PREFETCH_DISTANCE < end)
            prefetch_path(series, path + PREFETCH_DISTANCE);
        uint32_t shared = at == start ? 0 : path->shared;
        put_frames(scratch, path->steps + shared, path->length - shared);
        size_t samples = put_samples(series, scratch, path->owner);
        jfr_buffer_put_varint(&scratch->shapes, at == start ? 0 : path[-1].length - shared);
        jfr_buffer_put_varint(&scratch->shapes, path->length - shared);
        jfr_buffer_put_varint(&scratch->shapes, samples);
        if (series->fields & SERIES_INFERRED)
            jfr_buffer_put_varint(&scratch->shapes, inferred_depth_of(series, path));
        frame_count += path->length - shared;
        sample_count += samples;
    }
    scratch->block.size = 0;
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
    size_t start = index * series->stacks_per_block;
    fill_block(series, scratch, start,
               JFR_MIN(start + series->stacks_per_block, series->path_count));
    pack_section(&scratch->packer, jfr_string_of("block"), &scratch->block,
                 &series->elements[index]);
}

/* Gives each stack that has samples one path, in the order of the stacks in memory. */
static bool gather_paths(sorted_series *series, size_t sample_count)
{
    const profile *model = series->page->model;
    size_t stack_count = jfr_interner_count(&model->stacks);
    uint32_t *first_sample = jfr_alloc_large(stack_count * sizeof *first_sample);
    series->next_sample = jfr_alloc_large(sample_count * sizeof *series->next_sample);
    series->paths = jfr_alloc_large(JFR_MIN(stack_count, sample_count) * sizeof *series->paths);
    bool has_memory = first_sample && series->next_sample && series->paths;
    if (has_memory) {
        memset(first_sample, 0xff, stack_count * sizeof *first_sample);
        for (uint32_t index = (uint32_t)sample_count; index-- > 0;) {
            uint32_t *first = &first_sample[series->samples[index].key.stack];
            series->next_sample[index] = *first;
            *first = index;
        }
        for (uint32_t index = 0; index < stack_count; index++) {
            if (first_sample[index] == JFR_ABSENT)
                continue;
            profile_stack stack = profile_stack_at(model, index);
            series->fields |= stack.inferred_depth > 0 ? SERIES_INFERRED : 0;
            series->paths[series->path_count++] = (sorted_path){
                .steps = stack.frames, .length = stack.depth, .owner = first_sample[index]};
        }
    }
    free(first_sample);
    return has_memory;
}

/* The script marks a node of its tree as inferred or not, so two stacks share only the frames that
 * are so in both or in neither. Those with inferred frames go last, where they share most. */
static bool sort_series(sorted_series *series)
{
    sorted_path *paths = series->paths;
    size_t count = series->path_count, recorded = count;
    for (size_t at = count; (series->fields & SERIES_INFERRED) && at-- > 0;) {
        sorted_path path = paths[at];
        if (inferred_depth_of(series, &path) > 0) {
            paths[at] = paths[--recorded];
            paths[recorded] = path;
        }
    }
    unsigned jobs = series->page->jobs;
    if (!sort_paths(paths, recorded, jobs) || !sort_paths(paths + recorded, count - recorded, jobs))
        return false;
    for (size_t at = recorded + 1; at < count; at++) {
        uint32_t own = inferred_depth_of(series, &paths[at]);
        uint32_t before = inferred_depth_of(series, &paths[at - 1]);
        if (own != before)
            paths[at].shared = JFR_MIN(paths[at].shared, JFR_MIN(own, before));
    }
    return true;
}

bool write_blocks(page_writer *page, profile_kind kind)
{
    const profile_series *source = &page->model->series[kind];
    sorted_series series = {.page = page,
                            .source = source,
                            .samples = source->samples.items,
                            .fields = page->blocks[kind].fields};
    bool done = gather_paths(&series, source->samples.count);
    done = done && sort_series(&series);
    series.stacks_per_block = JFR_MIN(
        JFR_MAX(series.path_count / BLOCKS_WANTED + 1, MIN_STACKS_PER_BLOCK), MAX_STACKS_PER_BLOCK);
    size_t count = (series.path_count + series.stacks_per_block - 1) / series.stacks_per_block;
    series.elements = done ? calloc(count + 1, sizeof *series.elements) : NULL;
    done = series.elements != NULL;
    if (done) {
        page->blocks[kind] = (stored_blocks){series.elements, count, series.fields};
        jfr_parallel_for(page->jobs, count, make_block, &series);
        for (size_t index = 0; index < count; index++)
            done &= !series.elements[index].failed;
    }
    free(series.paths);
    free(series.next_sample);
    return done;
}

void block_scratch_free(block_scratch *scratch)
{
    free(scratch->number_of);
    jfr_buffer_free(&scratch->numbered);
    jfr_buffer_free(&scratch->shapes);
    jfr_buffer_free(&scratch->frames);
    jfr_buffer_free(&scratch->samples);
    jfr_buffer_free(&scratch->block);
    section_packer_free(&scratch->packer);
}
