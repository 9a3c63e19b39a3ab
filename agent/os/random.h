/* The agent's random numbers. Signal-safe. */
#ifndef JFRKIT_AGENT_OS_RANDOM_H
#define JFRKIT_AGENT_OS_RANDOM_H

#include "base/hash.h"

/* Uniform in [0, 1). Any state will do, and the draws from two states are independent. */
static inline double agent_random(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15u;
    return (double)(jfr_hash_u64(jfr_hash_u64(*state, 0), 0x2545f4914f6cdd1du) >> 11) * 0x1p-53;
}

#endif
