/* Decodes the wanted ones among a chunk's stack traces, on as many workers as are to spare. It
 * looks no name up: a frame's location is its method's place in the pool, whichever worker meets it
 * first. */
#ifndef JFRKIT_PROFILE_COLLECT_STACK_POOL_H
#define JFRKIT_PROFILE_COLLECT_STACK_POOL_H

#include "dataset/stacks.h"
#include "profile/collect/collect.h"

#include <stdatomic.h>

/* Its lowest `shared` frames are those of an earlier stack, which shares fewer. */
typedef struct {
    profile_frame *frames; /* The others, root first. NULL if it is empty, damaged or too deep. */
    const int32_t *places; /* If asked for, each one's line; or else its bci, negated. */
    uint32_t depth;        /* Of the whole. */
    uint32_t base, shared;
    bool truncated;
} local_stack;

/* Zeroed means unbound. */
typedef struct {
    stack_layout layout;
    const collect_options *options;
    const jfr_pool *traces, *methods;
    /* By index in `methods`, and then one for all the ids that it lacks. */
    atomic_bool *method_is_used;
    jfr_arena places;
} stack_pool;

/* False when memory runs out. Free it either way. */
bool stack_pool_bind(stack_pool *pool, const jfr_chunk *chunk, const jfr_type *type,
                     const collect_options *options);
void stack_pool_free(stack_pool *pool);

typedef struct {
    const uint32_t *wanted; /* Indexes in the pool, rising. */
    size_t count, stored_bytes;
    local_stack *stacks;            /* Gets one for each. */
    uint32_t first_number;          /* Of the first of those among all the chunk's. */
    jfr_arena *memory;              /* Gets their frames. */
    uint32_t first_method_location; /* The others follow, as in method_is_used. */
    profile_frame truncated_root;   /* Put below a truncated stack, unless it is NO_FRAME. */
    /* Work for one of the workers to do first. May be NULL. */
    void (*side_task)(void *context);
    void *context;
} decode_request;

/* False when memory runs out. */
bool stack_pool_decode(stack_pool *pool, const decode_request *order, unsigned jobs);

#endif
