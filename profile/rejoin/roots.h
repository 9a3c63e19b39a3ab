/* Draws the missing frames of a truncated stack. It takes the callers from a witness that overlaps
 * its bottom frames; if that witness is truncated too, it goes on from there. */
#ifndef JFRKIT_PROFILE_REJOIN_ROOTS_H
#define JFRKIT_PROFILE_REJOIN_ROOTS_H

#include "profile/rejoin/overlaps.h"

enum {
    MAX_INFERRED_FRAMES = 4096
};

typedef struct root_finder root_finder;

/* The index is borrowed, and its overlaps have been found. NULL when memory runs out; a later lack
 * of it sets index->failed. */
root_finder *root_finder_new(overlap_index *index, unsigned jobs);
void root_finder_free(root_finder *finder);

/* Writes the frames that go below `stack`, so that they end just before `end`, and gives their
 * number; or JFR_ABSENT if the evidence leads to no root. Repeated draws choose among the possible
 * callers in proportion to their weight. */
uint32_t draw_root(root_finder *finder, const witness *stack, profile_frame *end);

#endif
