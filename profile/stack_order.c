/* The tree has done most of the sorting: only the children of one segment are left to compare. With
 * the number of stacks above each, their order gives each stack its place, and no walk is needed. A
 * parent has a lower number than its children, so one pass down the numbers adds up, and one pass
 * up them hands out. */
#include "profile/stack_order.h"

#include "base/arena.h"
#include "base/macros.h"
#include "base/workers.h"
#include "profile/path_order.h"

#include <stdatomic.h>
#include <string.h>

enum {
    PARENTS_PER_TASK = 2048,
    PREFETCH_CHILDREN = 8,
};

/* By segment. */
typedef struct {
    uint32_t own;     /* The stacks that end with it. */
    uint32_t subtree; /* Those that have it at all. */
    uint32_t place;   /* Of the first of those, */
    uint32_t shared;  /* and what that shares with the one before. */
} segment_places;

typedef struct {
    const stack_tree *tree;
    segment_places *places;
    uint32_t *children; /* Those that some stack has, by parent. */
    uint32_t *starts;   /* By segment, and one more: where its children begin. */
    atomic_bool failed;
} stack_sort;

static void list_children(const stack_sort *run)
{
    const stack_segment *segments = run->tree->segments.items;
    uint32_t count = (uint32_t)run->tree->segments.count;
    for (uint32_t at = count; --at > 0;) {
        if (run->places[at].subtree == 0)
            continue;
        run->places[segments[at].parent].subtree += run->places[at].subtree;
        run->places[at].place = segments[at].parent; /* Spares the next pass a cache miss. */
        run->starts[segments[at].parent]++;
    }
    for (uint32_t at = 0; at < count; at++)
        run->starts[at + 1] += run->starts[at];
    for (uint32_t at = count; --at > 0;) {
        if (run->places[at].subtree > 0)
            run->children[--run->starts[run->places[at].place]] = at;
    }
}

/* Leaves in each child's `shared` what it has in common with the child before it. */
static bool sort_siblings(const stack_sort *run, uint32_t *siblings, size_t count,
                          sorted_path *paths)
{
    for (size_t at = 0; at < count; at++) {
        const stack_segment *segment = &run->tree->segments.items[siblings[at]];
        paths[at] = (sorted_path){
            .steps = segment->frames, .length = segment_length(segment), .owner = siblings[at]};
    }
    if (!sort_paths(paths, count, 1))
        return false;
    uint32_t below = run->tree->segments.items[paths->owner].depth - paths->length;
    for (size_t at = 0; at < count; at++) {
        siblings[at] = paths[at].owner;
        run->places[siblings[at]].shared = below + paths[at].shared;
    }
    return true;
}

static void sort_children(void *context, size_t task, unsigned worker)
{
    (void)worker;
    stack_sort *run = context;
    JFR_VEC(sorted_path) paths = {0};
    size_t end = JFR_MIN((task + 1) * PARENTS_PER_TASK, run->tree->segments.count);
    uint32_t fetched = run->starts[task * PARENTS_PER_TASK];
    for (size_t parent = task * PARENTS_PER_TASK; parent < end; parent++) {
        uint32_t first = run->starts[parent], count = run->starts[parent + 1] - first;
        for (; fetched < JFR_MIN(first + count + PREFETCH_CHILDREN, run->starts[end]); fetched++)
            segment_prefetch(&run->tree->segments.items[run->children[fetched]]);
        if (count == 1)
            run->places[run->children[first]].shared = run->tree->segments.items[parent].depth;
        else if (count > 1 && !(jfr_vec_reserve(&paths, count) &&
                                sort_siblings(run, run->children + first, count, paths.items)))
            run->failed = true;
    }
    jfr_vec_free(&paths);
}

static void hand_out_places(const stack_sort *run)
{
    for (size_t parent = 0; parent < run->tree->segments.count; parent++) {
        segment_places above = run->places[parent];
        uint32_t place = above.place + above.own;
        for (uint32_t at = run->starts[parent]; at < run->starts[parent + 1]; at++) {
            segment_places *child = &run->places[run->children[at]];
            child->place = place;
            if (place == above.place)
                child->shared = above.shared;
            place += child->subtree;
        }
    }
}

static segment_places *places_of(const stack_sort *run, uint32_t stack)
{
    return &run->places[run->tree->stacks.items[stack].segment];
}

static void move_stacks(const stack_sort *run, const sorted_stack *from, size_t count,
                        sorted_stack *to)
{
    for (const sorted_stack *stack = from; stack < from + count; stack++) {
        segment_places *places = places_of(run, stack->stack);
        to[places->place++] = (sorted_stack){stack->stack, places->shared, stack->owner};
        if (places->own > 1)
            places->shared = last_segment_of(run->tree, stack->stack)->depth;
    }
}

bool sort_stacks(const stack_tree *tree, sorted_stack *stacks, size_t count, unsigned jobs)
{
    if (count == 0)
        return true;
    size_t segment_count = tree->segments.count;
    jfr_arena memory = {0};
    stack_sort run = {
        .tree = tree,
        .places = jfr_arena_zeroed(&memory, segment_count, sizeof *run.places),
        .children = jfr_arena_alloc(&memory, segment_count * sizeof *run.children),
        .starts = jfr_arena_zeroed(&memory, segment_count + 1, sizeof *run.starts),
    };
    sorted_stack *unsorted = (void *)jfr_arena_copy(&memory, stacks, count * sizeof *stacks);
    bool ok = run.places && run.children && run.starts && unsorted;
    if (ok) {
        for (size_t at = 0; at < count; at++) {
            segment_places *places = places_of(&run, stacks[at].stack);
            places->subtree = ++places->own;
        }
        list_children(&run);
        jfr_parallel_for(jobs, (segment_count + PARENTS_PER_TASK - 1) / PARENTS_PER_TASK,
                         sort_children, &run);
        hand_out_places(&run);
        move_stacks(&run, unsorted, count, stacks);
    }
    jfr_arena_free(&memory);
    return ok && !run.failed;
}
