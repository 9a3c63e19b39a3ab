#include "page/page_reader.h"

enum {
    DIFF_NEW_PROCESS = 1
};

typedef struct {
    page_reader *page;
    const stored_series *series;
    JFR_VEC(profile_frame) numbered, stack;
    jfr_cursor shapes, frames, samples;
} block_reader;

static void read_frame_table(block_reader *block, jfr_cursor *in)
{
    for (size_t left = jfr_cursor_count(in); left > 0 && !in->failed; left--) {
        uint64_t stored = jfr_cursor_varint(in);
        uint32_t location = translate(&block->page->locations, stored >> FRAME_TYPE_BITS, in);
        profile_frame frame = frame_of(location, frame_type_of((profile_frame)stored));
        block->page->model->failed |= !jfr_vec_push(&block->numbered, frame);
    }
}

static jfr_cursor take_column(jfr_cursor *in)
{
    jfr_string bytes = take_text(in);
    return jfr_cursor_over(bytes.data, bytes.size);
}

static profile_frame take_frame(const block_reader *block, jfr_cursor *in)
{
    uint64_t number = jfr_cursor_varint(in);
    if (number > block->numbered.count)
        jfr_cursor_fail(in);
    return number == 0 || in->failed ? NO_FRAME : block->numbered.items[number - 1];
}

static bool read_stack(block_reader *block)
{
    uint64_t dropped = jfr_cursor_varint(&block->shapes), added = jfr_cursor_varint(&block->shapes);
    if (dropped > block->stack.count || added > jfr_cursor_left(&block->frames))
        return false;
    block->stack.count -= dropped;
    for (; added > 0; added--) {
        profile_frame frame = take_frame(block, &block->frames);
        block->page->model->failed |= !jfr_vec_push(&block->stack, frame);
    }
    return block->stack.count > 0 && !block->frames.failed;
}

/* False for a snapshot that a later one replaces. */
static bool find_time(const block_reader *block, uint64_t bucket, int64_t *time_ns)
{
    const page_reader *page = block->page;
    size_t count = block->series->snapshot_count;
    if (count == 0) {
        uint64_t start_ns = (uint64_t)page->origin_ns + (bucket - 1) * (uint64_t)page->bucket_ns;
        *time_ns = bucket == 0 ? 0 : (int64_t)start_ns;
        return true;
    }
    const profile_snapshot *list = page->snapshots.items + block->series->first_snapshot;
    if (bucket > count || !is_latest_snapshot(list, count, bucket))
        return false;
    *time_ns = list[bucket - 1].time_ns;
    return true;
}

static bool read_samples(block_reader *block)
{
    page_reader *page = block->page;
    jfr_cursor *in = &block->samples;
    sample_key key = {0};
    uint64_t bucket = 0;
    uint64_t left = jfr_cursor_varint(&block->shapes);
    uint64_t inferred =
        block->series->fields & SERIES_INFERRED ? jfr_cursor_varint(&block->shapes) : 0;
    if (inferred > JFR_MIN(block->stack.count, UINT16_MAX))
        return false;
    profile_stack stack = {block->stack.items, (uint32_t)block->stack.count, (uint16_t)inferred};
    for (; left > 0 && !in->failed; left--) {
        uint64_t process = jfr_cursor_varint(in);
        key.thread = translate(&page->threads, jfr_cursor_varint(in), in);
        key.object_class = take_frame(block, in);
        if (page->bucket_ns > 0)
            bucket += (uint64_t)take_signed(in);
        if (block->series->fields & SERIES_LABELS)
            key.labels = translate(&page->label_sets, jfr_cursor_varint(in), in);
        int64_t count = take_signed(in), total = take_signed(in);
        if (in->failed || (page->is_diff && process != DIFF_NEW_PROCESS) ||
            !find_time(block, bucket, &key.time_ns))
            continue;
        if (key.stack == 0)
            key.stack = profile_add_inferred_stack(page->model, stack);
        if (page->process_count > 0)
            key.process = page->first_process + (uint32_t)JFR_MIN(process, page->process_count - 1);
        profile_add_sample(page->model, block->series->kind, &key, count, total);
    }
    return !in->failed && !block->shapes.failed;
}

/* A stack is stored as its difference from the one before, so a few bytes can stand for very many
 * frames. This counts them before any takes memory. */
static void charge_frames(const block_reader *block, size_t stack_count)
{
    page_reader *page = block->page;
    jfr_cursor shapes = block->shapes;
    for (uint64_t depth = 0; stack_count > 0 && !page->is_too_large; stack_count--) {
        uint64_t dropped = jfr_cursor_varint(&shapes), added = jfr_cursor_varint(&shapes);
        jfr_cursor_varint(&shapes);
        if (block->series->fields & SERIES_INFERRED)
            jfr_cursor_varint(&shapes);
        if (dropped > depth || added > UINT32_MAX)
            return; /* Reading finds the damage. */
        depth += added - dropped;
        page->is_too_large = depth > page->frames_allowed;
        page->frames_allowed -= JFR_MIN(depth, page->frames_allowed);
    }
}

bool expects_block(page_reader *page)
{
    while (page->current_series < page->series.count &&
           page->series.items[page->current_series].blocks_left == 0)
        page->current_series++;
    return page->current_series < page->series.count;
}

void read_block(page_reader *page, jfr_cursor *in)
{
    if (!expects_block(page)) {
        jfr_cursor_fail(in);
        return;
    }
    stored_series *series = &page->series.items[page->current_series];
    series->blocks_left--;
    if (series->kind == KIND_COUNT)
        return;
    block_reader block = {.page = page, .series = series};
    size_t stack_count = jfr_cursor_count(in);
    jfr_cursor_varint(in); /* How many frames and samples follow, for the page's script. */
    jfr_cursor_varint(in);
    read_frame_table(&block, in);
    block.shapes = take_column(in);
    block.frames = take_column(in);
    block.samples = take_column(in);
    charge_frames(&block, stack_count);
    for (; stack_count > 0 && !in->failed && !page->model->failed; stack_count--) {
        if (page->is_too_large || !read_stack(&block) || !read_samples(&block))
            jfr_cursor_fail(in);
    }
    jfr_vec_free(&block.numbered);
    jfr_vec_free(&block.stack);
}
