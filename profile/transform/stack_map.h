/* Gives every sample a new stack, which is worked out once for each old one. */
#ifndef JFRKIT_PROFILE_TRANSFORM_STACK_MAP_H
#define JFRKIT_PROFILE_TRANSFORM_STACK_MAP_H

#include "profile/profile.h"

/* Writes the new frames, for which there is room for one more than the old, and gives their
 * number, which is not 0. */
typedef uint32_t stack_mapper(void *context, profile_stack old, profile_frame *frames);

void map_stacks(profile *model, stack_mapper *mapper, void *context);

/* Applies profile_rewrite() to every kind. */
void rewrite_samples(profile *model, bool (*rewrite)(void *context, profile_sample *sample),
                     void *context);

#endif
