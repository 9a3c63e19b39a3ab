/* Chooses the stacks that serve as evidence. Where there are very many, a sample of them tells as
 * much in a fraction of the time. */
#ifndef JFRKIT_PROFILE_REJOIN_WITNESSES_H
#define JFRKIT_PROFILE_REJOIN_WITNESSES_H

#include "profile/rejoin/evidence.h"
#include "profile/rejoin/overlaps.h"

#define TRUNCATED_ROOT "[truncated]"

/* Whether it has recorded frames under the root [truncated]. */
bool stack_is_truncated(const profile *model, profile_stack stack);

/* Adds a truncated stack's context to the index. It borrows the frames, and has no weight. */
witness witness_of(overlap_index *index, profile_stack stack, uint32_t thread);

/* Fills index->witnesses from candidates with positive counts, which may repeat. */
void choose_witnesses(overlap_index *index, const thread_stacks *candidates);

#endif
