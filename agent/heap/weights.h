/* The law of the JVM's heap sampler (JEP 331), and the weights that make up for it. */
#ifndef JFRKIT_AGENT_HEAP_WEIGHTS_H
#define JFRKIT_AGENT_HEAP_WEIGHTS_H

#include "base/hash.h"

#include <math.h>
#include <stdbool.h>

/* The chance that an object is sampled, where the distances between samples are exponential. */
static inline double heap_sampling_chance(int64_t size, int64_t interval)
{
    return interval > 0 ? -expm1(-(double)size / (double)interval) : 1;
}

/* What a sample of the JVM's stands for in a profile whose interval is no smaller: the bytes, or 0
 * if that profile leaves it out. `draw` is uniform in [0, 1). */
static inline double heap_sample_weight(int64_t size, int64_t jvm_interval, int64_t interval,
                                        double draw)
{
    double chance = heap_sampling_chance(size, interval);
    bool kept =
        interval == jvm_interval || draw * heap_sampling_chance(size, jvm_interval) < chance;
    return kept && chance > 0 ? (double)size / chance : 0;
}

/* Uniform in [0, 1), and independent for each state. */
static inline double heap_draw(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15u;
    return (double)(jfr_hash_u64(jfr_hash_u64(*state, 0), 0x2545f4914f6cdd1du) >> 11) * 0x1p-53;
}

#endif
