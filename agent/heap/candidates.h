/* Sampled objects that may turn out to be long-lived, and how to keep fewer without bias. */
#ifndef JFRKIT_AGENT_HEAP_CANDIDATES_H
#define JFRKIT_AGENT_HEAP_CANDIDATES_H

#include "agent/recording/traces.h"
#include "base/vec.h"

typedef struct {
    jweak object;
    agent_site site; /* Only the class, if the object was found by a heap walk. */
    double weight;   /* The bytes that it stands for. */
    int64_t size, allocated_at, heap_used;
    uint64_t id;
    uint64_t pauses; /* How many the collector had made when it was allocated. */
    int32_t length;  /* INT32_MIN unless it is an array. */
    uint32_t tag;    /* During a search. */
    uint32_t path;   /* The last step of its path in the latest search, or 0. */
} heap_candidate;

typedef JFR_VEC(heap_candidate) heap_candidates;

void heap_release_candidates(heap_candidate *candidates, size_t count, JNIEnv *jni);

/* Moves `wanted` of them, which are fewer than `count`, to the front, and raises their weights to
 * stand for the rest. Returns the threshold: a candidate that weighed less stayed with a chance of
 * weight / threshold, and now weighs the threshold. So the expected weight of each is unchanged.
 *
 * One draw, uniform in [0, 1), picks at even steps along the candidates in order of stack trace and
 * age. That keeps the total exact, and each trace's total to within one threshold.
 * *kept is `wanted`, or one less through rounding. */
double heap_thin(heap_candidate *candidates, size_t count, size_t wanted, double draw,
                 size_t *kept);

#endif
