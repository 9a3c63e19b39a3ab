/* Changes to a filled model, which hold for every format. Each acts on all kinds. Those without a
 * status show a lack of memory in model->failed. */
#ifndef JFRKIT_PROFILE_TRANSFORM_TRANSFORM_H
#define JFRKIT_PROFILE_TRANSFORM_TRANSFORM_H

#include "profile/names.h"

typedef struct {
    jfr_text_list include, exclude;
    bool threads;                 /* A sample's thread counts as one of its frames. */
    bool lines;                   /* Names are matched with their line or bytecode index. */
    const jfr_listener *listener; /* For patterns that match nothing. May be NULL. */
    /* May be NULL. For each pattern, those to include first: whether it has matched, now or in an
     * earlier call. */
    bool *has_matched;
} frame_filter;

/* Keeps the samples that have a frame matching any of `include` (if there is one), and no frame
 * matching any of `exclude`. */
jfr_status filter_frames(profile *model, const frame_filter *filter, jfr_error *err);

/* Puts each stack under a frame that names what the JVM was doing, such as [gc] or [c2_comp]. */
void classify_stacks(profile *model);

/* Removes frames at the root, and samples that have no others. With `threads`, a sample's thread
 * is its first frame. */
void skip_frames(profile *model, uint64_t count, bool threads);

/* Keeps one sample in `grain`, spread evenly over the stacks. Totals shrink with the counts. */
void coarsen_samples(profile *model, double grain);

/* Names classes in this style, where they came from text. */
void restyle_classes(profile *model, name_style style);

/* Adds KIND_TEXT to another kind. Text has one value per stack, so the result has too: its totals
 * if `total`, or else its counts. */
void adopt_text(profile *model, profile_kind kind, bool total);

/* Drops the samples of every kind that is not among these KIND_BITs. */
void keep_kinds(profile *model, unsigned kinds);

/* A diff reads both of its sides into one model. Call the first between them and the second after
 * them, and the base is process 0 and the new side process 1. */
void diff_end_base(profile *model);
void diff_end_new(profile *model);

#endif
