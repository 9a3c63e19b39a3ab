/* Rules ask only where a sample was, and in which of the application's methods. Summing by those
 * here turns a million samples into a few thousand rows before SQLite sorts any. */
#ifndef JFRKIT_ANALYSIS_ANALYZE_SHORT_STACKS_H
#define JFRKIT_ANALYSIS_ANALYZE_SHORT_STACKS_H

#include "profile/profile.h"

/* A new model of the samples of these kinds, keyed by process, class and a stack of at most two
 * frames: the top one, under it the first of the application. NULL when memory runs out. */
profile *with_short_stacks(const profile *whole, unsigned kinds);

#endif
