/* A segment's hash covers all frames from the root, and not its parent's number. So the hashes of a
 * whole batch are known before the first lookup, and their cache misses overlap. */
#include "profile/stack_tree.h"

#include <string.h>

enum {
    PREFETCH_SEGMENTS = 16,
};

/* The segments that must be looked up: those past the last whole one that it shares. */
static size_t own_segment_count(const stack_addition *stack)
{
    return ((size_t)stack->shared % SEGMENT_FRAMES + stack->rest.depth + SEGMENT_FRAMES - 1) /
           SEGMENT_FRAMES;
}

static bool grow_table(stack_tree *tree, size_t segment_count)
{
    jfr_index_table *table = &tree->segment_by_hash;
    if (!jfr_index_table_reset(table, segment_count))
        return false;
    const stack_segment *segments = tree->segments.items;
    for (uint32_t number = 1; number < tree->segments.count; number++) {
        if (number + PREFETCH_SEGMENTS < tree->segments.count)
            jfr_index_table_prefetch(table, segments[number + PREFETCH_SEGMENTS].hash);
        jfr_index_table_add(table, jfr_index_probe_of(segments[number].hash), number);
    }
    return true;
}

static bool make_room(stack_tree *tree, size_t stack_count, size_t segment_count)
{
    size_t total = tree->segments.count + segment_count + 1;
    if ((!jfr_index_table_fits(&tree->segment_by_hash, total) && !grow_table(tree, total)) ||
        !jfr_vec_reserve(&tree->segments, total) ||
        !jfr_vec_reserve(&tree->stack_by_segment, total) ||
        !jfr_vec_reserve(&tree->batch, segment_count + 1) ||
        tree->stacks.count + stack_count >= JFR_ABSENT ||
        !jfr_vec_reserve(&tree->stacks, tree->stacks.count + stack_count))
        return false;
    if (tree->segments.count == 0) {
        tree->seed = jfr_hash_seed();
        tree->segments.items[tree->segments.count++] = (stack_segment){0};
        tree->stack_by_segment.items[tree->stack_by_segment.count++] = JFR_ABSENT;
    }
    return true;
}

/* Fills in the depths and frames of `own`, and gives the parent of the first. */
static uint32_t cut_into_segments(const stack_tree *tree, const stack_addition *stack,
                                  stack_segment *own)
{
    const stack_segment *segments = tree->segments.items;
    uint32_t held = stack->shared % SEGMENT_FRAMES, depth = stack->shared - held;
    uint32_t parent = stack->shared > 0 ? tree->stacks.items[stack->base].segment : 0, parting = 0;
    for (; segments[parent].depth > depth; parent = segments[parent].parent)
        parting = parent;
    uint32_t left = stack->rest.depth;
    for (const profile_frame *next = stack->rest.frames; held + left > 0; held = 0, own++) {
        uint32_t taken = JFR_MIN(left, SEGMENT_FRAMES - held);
        *own = (stack_segment){.depth = depth += held + taken};
        if (taken == SEGMENT_FRAMES) {
            memcpy(own->frames, next, sizeof own->frames);
        } else {
            memcpy(own->frames, segments[parting].frames, held * sizeof *next);
            memcpy(own->frames + held, next, taken * sizeof *next);
        }
        next += taken;
        left -= taken;
    }
    return parent;
}

static void hash_segments(const stack_tree *tree, uint32_t parent, stack_segment *own, size_t count)
{
    uint32_t hash = tree->segments.items[parent].hash;
    for (size_t at = 0; at < count; at++) {
        /* The parent's hash comes in last, so that the frames' need not wait for it. */
        uint64_t of_frames = jfr_hash_bytes(own[at].frames, sizeof own->frames, tree->seed);
        own[at].hash = hash = (uint32_t)jfr_hash_u64(hash, of_frames);
        jfr_index_table_prefetch(&tree->segment_by_hash, hash);
    }
}

static uint32_t find_segment(stack_tree *tree, const stack_segment *wanted, uint32_t parent)
{
    jfr_index_probe probe = jfr_index_probe_of(wanted->hash);
    uint32_t number;
    while ((number = jfr_index_table_next(&tree->segment_by_hash, &probe)) != JFR_ABSENT) {
        const stack_segment *known = &tree->segments.items[number];
        if (known->parent == parent && known->depth == wanted->depth &&
            memcmp(known->frames, wanted->frames, sizeof known->frames) == 0)
            return number;
    }
    number = (uint32_t)tree->segments.count++;
    jfr_index_table_add(&tree->segment_by_hash, probe, number);
    tree->segments.items[number] = *wanted;
    tree->segments.items[number].parent = parent;
    tree->stack_by_segment.items[tree->stack_by_segment.count++] = JFR_ABSENT;
    return number;
}

/* JFR_ABSENT when memory runs out. */
static uint32_t number_stack(stack_tree *tree, tree_stack stack)
{
    uint64_t key = (uint64_t)stack.segment << 16 | stack.inferred_depth;
    uint32_t *recorded = &tree->stack_by_segment.items[stack.segment];
    uint32_t number = stack.inferred_depth ? jfr_idmap_get(&tree->inferred_stacks, key) : *recorded;
    if (number != JFR_ABSENT)
        return number;
    number = (uint32_t)tree->stacks.count;
    if (stack.inferred_depth == 0)
        *recorded = number;
    else if (!jfr_idmap_put(&tree->inferred_stacks, key, number))
        return JFR_ABSENT;
    tree->stacks.items[tree->stacks.count++] = stack;
    return number;
}

bool stack_tree_add(stack_tree *tree, const stack_addition *stacks, size_t count, uint32_t *numbers)
{
    size_t starts[STACKS_PER_BATCH + 1] = {0};
    for (size_t at = 0; at < count; at++) {
        starts[at + 1] = starts[at] + own_segment_count(&stacks[at]);
        if (stacks[at].shared > 0)
            segment_prefetch(last_segment_of(tree, stacks[at].base));
    }
    if (!make_room(tree, count, starts[count]))
        return false;
    stack_segment *batch = tree->batch.items;
    uint32_t parents[STACKS_PER_BATCH];
    for (size_t at = 0; at < count; at++)
        parents[at] = cut_into_segments(tree, &stacks[at], batch + starts[at]);
    for (size_t at = 0; at < count; at++)
        hash_segments(tree, parents[at], batch + starts[at], starts[at + 1] - starts[at]);
    for (size_t at = 0; at < starts[count]; at++)
        segment_prefetch(
            &tree->segments.items[jfr_index_table_guess(&tree->segment_by_hash, batch[at].hash)]);
    for (size_t at = 0; at < count; at++) {
        uint32_t segment = parents[at];
        for (size_t own = starts[at]; own < starts[at + 1]; own++)
            segment = find_segment(tree, &batch[own], segment);
        uint32_t number = number_stack(tree, (tree_stack){segment, stacks[at].rest.inferred_depth});
        if (number == JFR_ABSENT)
            return false;
        numbers[at] = number;
    }
    return true;
}

void stack_tree_copy(const stack_tree *tree, uint32_t stack, uint32_t from, profile_frame *frames)
{
    const stack_segment *segment = last_segment_of(tree, stack);
    if (segment->depth <= from)
        return;
    uint32_t length = segment_length(segment), at = segment->depth - length;
    memcpy(frames + at, segment->frames, length * sizeof *frames);
    while (at > from) {
        segment = &tree->segments.items[segment->parent];
        at -= SEGMENT_FRAMES;
        memcpy(frames + at, segment->frames, sizeof segment->frames);
    }
}

size_t stack_tree_bytes(const stack_tree *tree)
{
    return tree->segments.count * sizeof(stack_segment);
}

void stack_tree_free(stack_tree *tree)
{
    jfr_vec_free(&tree->segments);
    jfr_vec_free(&tree->stacks);
    jfr_vec_free(&tree->stack_by_segment);
    jfr_idmap_free(&tree->inferred_stacks);
    jfr_index_table_free(&tree->segment_by_hash);
    jfr_vec_free(&tree->batch);
}
