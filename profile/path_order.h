/* Sorts paths of frames, and tells how much each shares with the one before it. In that order the
 * paths are the depth-first walk of their tree. */
#ifndef JFRKIT_PROFILE_PATH_ORDER_H
#define JFRKIT_PROFILE_PATH_ORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint32_t *steps;
    uint32_t length;
    uint32_t shared;    /* Set by the sort: the length of the prefix in common with the previous. */
    uint32_t owner;     /* The caller's, to find what the path belongs to. */
    uint32_t next_step; /* Scratch. */
} sorted_path;

/* Stable. A prefix comes before its extensions. False when memory runs out. */
bool sort_paths(sorted_path *paths, size_t count, unsigned jobs);

#endif
