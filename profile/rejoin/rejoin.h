/* Infers the missing roots of truncated stacks from the other stacks of the input. The method is in
 * docs/converting.md: witnesses.c chooses the evidence, overlaps.c indexes it, and roots.c draws
 * from it. */
#ifndef JFRKIT_PROFILE_REJOIN_REJOIN_H
#define JFRKIT_PROFILE_REJOIN_REJOIN_H

#include "profile/rejoin/evidence.h"

typedef struct {
    bool is_diff; /* Each side is then rejoined from its own stacks. */
    /* Beside the model's samples. The second is that of a diff's new side. */
    const thread_stacks *evidence[2];
    unsigned jobs;
    const jfr_listener *listener;
} rejoin_options;

/* Moves samples from under the root [truncated] to stacks with an inferred_depth, sharing one among
 * several where its callers are in doubt, and notes how many. Sums and leaves do not change. A lack
 * of memory shows in model->failed. */
void rejoin_stacks(profile *model, const rejoin_options *options);

#endif
