/* The stacks, names and threads that a chunk's samples use, each looked up once. They are numbered
 * from 1 within the chunk, borrow from it, and get the model's numbers when they are merged. */
#ifndef JFRKIT_PROFILE_COLLECT_CONSTANTS_H
#define JFRKIT_PROFILE_COLLECT_CONSTANTS_H

#include "profile/collect/request.h"
#include "profile/collect/stack_pool.h"

typedef enum {
    TEXT_PLAIN,
    TEXT_FRAME_CLASS,  /* In the style asked for. */
    TEXT_OBJECT_CLASS, /* The same, but always with dots. */
} text_role;

typedef struct {
    jfr_string text;
    text_role role;
} local_text;

typedef struct {
    JFR_VEC(local_text) texts;
    JFR_VEC(profile_location) locations; /* That of a method which no frame has may be zeroed. */
    JFR_VEC(local_stack) stacks;
    JFR_VEC(profile_thread) threads;
    jfr_arena frames;
} chunk_constants;

void chunk_constants_free(chunk_constants *constants);

/* Walks a stack from its leaf to its root. */
typedef struct {
    const local_stack *all, *holder;
    uint32_t left;
} local_frames;

static inline local_frames local_frames_of(const chunk_constants *constants, uint32_t stack)
{
    const local_stack *all = constants->stacks.items;
    return (local_frames){all, &all[stack], all[stack].depth};
}

static inline bool next_local_frame(local_frames *walk, profile_frame *frame)
{
    if (walk->left == 0)
        return false;
    if (walk->left-- == walk->holder->shared)
        walk->holder = &walk->all[walk->holder->base];
    *frame = walk->holder->frames[walk->left - walk->holder->shared];
    return true;
}

/* Looks things up in one chunk. A failure is kept, and later lookups give 0. */
typedef struct constant_finder constant_finder;

/* NULL when memory runs out. */
constant_finder *finder_new(chunk_constants *found, const jfr_chunk *chunk,
                            const collect_request *request);

/* Frees the finder, and gives its failure. */
jfr_status finder_finish(constant_finder *finder, jfr_error *err);

/* Stacks are read much faster in the order of their pool. So ask for each by the field that holds
 * its id, have them read, and then find each by its index. A missing stack is the frame [no stack].
 */
uint32_t request_stack(constant_finder *finder, const jfr_field *field, uint64_t id);
void decode_requested_stacks(constant_finder *finder, unsigned jobs);
uint32_t find_stack(constant_finder *finder, uint32_t pool_index);

uint32_t find_thread(constant_finder *finder, const jfr_field *field, uint64_t id);

/* The stack with one more frame, that of this method. */
uint32_t find_stack_with_leaf(constant_finder *finder, uint32_t stack, const jfr_field *field,
                              uint64_t method_id);

/* A stack of this one frame. The name is a literal. */
uint32_t find_named_stack(constant_finder *finder, const char *name);

/* A location that stands for a class, by the path from a constant to its name; 0 for a null one. */
uint32_t find_class_location(constant_finder *finder, const jfr_field *field, uint64_t id,
                             const char *path);

/* A location with this bare name, whose text must last as long as the constants. */
uint32_t find_named_location(constant_finder *finder, jfr_string name);

uint32_t find_text(constant_finder *finder, jfr_string text);

/* The model's numbers for a chunk's, by kind. Entry 0 of each is 0. */
typedef struct {
    uint32_t *texts, *locations, *stacks, *threads;
} constant_numbers;

/* Uses up the constants' frames. False when memory runs out. Free the numbers either way. */
bool merge_constants(profile *model, chunk_constants *constants, name_style style,
                     constant_numbers *numbers);
void constant_numbers_free(constant_numbers *numbers);

#endif
