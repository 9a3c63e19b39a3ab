/* The law of the JVM's heap sampler (JEP 331), and the weights that make up for it. */
#ifndef JFRKIT_AGENT_HEAP_WEIGHTS_H
#define JFRKIT_AGENT_HEAP_WEIGHTS_H

#include "agent/os/random.h"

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

#endif
