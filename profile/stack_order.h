/* Sorts the model's stacks by their frames, as path_order.h does paths. */
#ifndef JFRKIT_PROFILE_STACK_ORDER_H
#define JFRKIT_PROFILE_STACK_ORDER_H

#include "profile/stack_tree.h"

typedef struct {
    uint32_t stack;
    uint32_t shared; /* Set by the sort: the number of frames in common with the previous. */
    uint32_t owner;  /* The caller's. */
} sorted_stack;

/* Stable. A stack comes before those that it calls. False when memory runs out. */
bool sort_stacks(const stack_tree *tree, sorted_stack *stacks, size_t count, unsigned jobs);

#endif
