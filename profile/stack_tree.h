/* The model's stacks, numbered as they are first seen. Zeroed means empty.
 *
 * Stacks share most of their frames, from the root up. So each is cut into segments of a fixed
 * number of frames, and a segment is stored once for all stacks that begin alike up to its end. A
 * node for every frame would share a little more, but take a lookup for every frame. */
#ifndef JFRKIT_PROFILE_STACK_TREE_H
#define JFRKIT_PROFILE_STACK_TREE_H

#include "base/index_table.h"
#include "base/vec.h"

/* A location's number above a frame_type. Masking the type off compares frames by location. */
typedef uint32_t profile_frame;

typedef struct {
    const profile_frame *frames; /* Root first. */
    uint32_t depth;              /* At least 1, except in stack 0, which no sample has. */
    uint16_t inferred_depth;     /* That many frames at the root were inferred, not recorded. */
} profile_stack;

enum {
    SEGMENT_FRAMES = 13, /* A segment then has the size of a cache line. */
    STACKS_PER_BATCH = 16,
};

typedef struct {
    uint32_t parent; /* An earlier segment, which is full. Segment 0 is the root, and is empty. */
    uint32_t depth;  /* Of a stack that ends with this one. */
    uint32_t hash;   /* Of all frames from the root. */
    profile_frame frames[SEGMENT_FRAMES]; /* Filled up with 0. */
} stack_segment;

typedef struct {
    uint32_t segment; /* Its last. */
    uint16_t inferred_depth;
} tree_stack;

typedef struct {
    JFR_VEC(stack_segment) segments;
    JFR_VEC(tree_stack) stacks;
    JFR_VEC(uint32_t) stack_by_segment; /* The one without inferred frames, or JFR_ABSENT. */
    jfr_idmap inferred_stacks;          /* By segment and inferred_depth. */
    jfr_index_table segment_by_hash;
    JFR_VEC(stack_segment) batch; /* Of the stacks that are being added. */
    uint64_t seed;
} stack_tree;

/* A stack that begins with `shared` frames of `base`. It need not have any. */
typedef struct {
    uint32_t base, shared;
    profile_stack rest; /* Its inferred_depth is that of the whole. */
} stack_addition;

/* Numbers up to STACKS_PER_BATCH stacks, which is faster than one at a time. Stacks that differ
 * only in inferred_depth get different numbers. False when memory runs out. */
bool stack_tree_add(stack_tree *tree, const stack_addition *stacks, size_t count,
                    uint32_t *numbers);

/* Sets frames[from] to frames[depth - 1], and may set some before them. */
void stack_tree_copy(const stack_tree *tree, uint32_t stack, uint32_t from, profile_frame *frames);

size_t stack_tree_bytes(const stack_tree *tree);
void stack_tree_free(stack_tree *tree);

static inline const stack_segment *last_segment_of(const stack_tree *tree, uint32_t stack)
{
    return &tree->segments.items[tree->stacks.items[stack].segment];
}

/* Not for the root. */
static inline uint32_t segment_length(const stack_segment *segment)
{
    return (segment->depth - 1) % SEGMENT_FRAMES + 1;
}

/* Reads a stack from its top down, without a copy. Adding to the tree ends it. */
typedef struct {
    const stack_segment *all, *segment;
    uint32_t left; /* In the segment. */
} stack_walk;

static inline stack_walk stack_walk_of(const stack_tree *tree, uint32_t stack)
{
    const stack_segment *last = last_segment_of(tree, stack);
    return (stack_walk){tree->segments.items, last, last->depth > 0 ? segment_length(last) : 0};
}

JFR_ALWAYS_INLINE bool stack_walk_next(stack_walk *walk, profile_frame *frame)
{
    if (walk->left == 0) {
        if (walk->segment->parent == 0)
            return false;
        walk->segment = &walk->all[walk->segment->parent];
        walk->left = SEGMENT_FRAMES;
    }
    *frame = walk->segment->frames[--walk->left];
    return true;
}

JFR_ALWAYS_INLINE void segment_prefetch(const stack_segment *segment)
{
    __builtin_prefetch(segment);
    __builtin_prefetch(&segment->frames[SEGMENT_FRAMES - 1]);
}

#endif
