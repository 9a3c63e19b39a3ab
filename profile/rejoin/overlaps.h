/* Finds where the bottom frames of truncated stacks occur within other stacks, above a caller.
 *
 * A context is the lowest 1, 2, 3, 4, 6 ... frames of a truncated stack; each is a child of the
 * next shorter one. Every place in every witness is filed under the longest context that begins
 * there. The overlaps are then put in the depth-first order of the contexts, so that all those
 * which match a context, or a longer one, are one range. */
#ifndef JFRKIT_PROFILE_REJOIN_OVERLAPS_H
#define JFRKIT_PROFILE_REJOIN_OVERLAPS_H

#include "profile/profile.h"

/* A stack that serves as evidence. */
typedef struct {
    const profile_frame *frames; /* Root first, without [truncated]. */
    uint32_t depth;
    uint32_t thread;
    uint32_t context; /* Its own longest if it is truncated; JFR_ABSENT if it is whole. */
    float weight;
} witness;

typedef struct {
    uint32_t parent;     /* JFR_ABSENT for a single frame. */
    uint32_t first, end; /* Its overlaps. */
    uint16_t length;     /* In frames. */
    bool is_library;     /* It is short and has only the JDK's frames, which any code may call. */
} stack_context;

typedef struct {
    uint32_t witness;
    uint32_t callers; /* The number of its frames below the context: at least 1. */
} overlap;

typedef struct {
    const profile *model;
    JFR_VEC(witness) witnesses;
    JFR_VEC(stack_context) contexts;
    overlap *overlaps;
    uint32_t overlap_count;
    jfr_idmap context_by_hash;
    jfr_arena witness_frames;
    jfr_buffer scratch; /* For the stack that is being looked at. */
    bool failed;
} overlap_index;

/* The longest context of a truncated stack, which has at least one frame. JFR_ABSENT without
 * memory. */
uint32_t overlaps_add_context(overlap_index *index, const profile_frame *frames, uint32_t depth);

/* Call once, when all contexts and witnesses are there. */
void overlaps_find(overlap_index *index, unsigned jobs);

void overlaps_free(overlap_index *index);

/* The overlaps in groups, by some number of their witnesses, for drawing one by weight. */
typedef struct {
    uint32_t *members; /* Indexes of overlaps, rising within a group. */
    uint32_t *starts;  /* Of each group among the members. */
    double *sums;      /* The weight of all members before each. */
} overlap_groups;

/* Among the members. */
typedef struct {
    uint32_t first, end;
} overlap_range;

/* group_of is by witness; NULL puts all in group 0. False when memory runs out. */
bool overlap_groups_build(overlap_groups *groups, const overlap_index *index,
                          const uint32_t *group_of, uint32_t group_count);
void overlap_groups_free(overlap_groups *groups);

overlap_range overlaps_in_group(const overlap_groups *groups, uint32_t group,
                                const stack_context *context);

/* The index of the overlap at this fraction, from 0 up to 1, of the weight of a range that is not
 * empty. */
uint32_t overlap_at(const overlap_groups *groups, overlap_range range, double fraction);

#endif
