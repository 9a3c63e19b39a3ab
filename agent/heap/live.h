/* The candidates for old objects. Newcomers wait in a nursery, so that short-lived garbage takes no
 * room from the survivors. Both are bounded by thinning. */
#ifndef JFRKIT_AGENT_HEAP_LIVE_H
#define JFRKIT_AGENT_HEAP_LIVE_H

#include "agent/heap/candidates.h"
#include "agent/heap/collections.h"
#include "agent/heap/direct.h"
#include "agent/heap/paths.h"
#include "agent/heap/walk.h"
#include "agent/os/container.h"

typedef struct {
    /* For all threads. */
    agent_table traces; /* The candidates' own repository. */
    agent_queue arriving;
    heap_collections collections;
    _Atomic double threshold; /* A lighter newcomer gets in with a chance of weight / threshold. */

    /* For the recording thread. */
    heap_candidates nursery, survivors;
    size_t max_young, max_survivors;
    double highest_threshold; /* Since the last snapshot. */
    uint64_t last_id, random;
    int64_t used_after_collection;
    heap_direct_memory direct;
    container container;

    /* What searches have found. */
    heap_candidates existing; /* Older than the recording. */
    heap_candidates buffers;  /* Weighted by their native bytes. */
    heap_paths paths;
    heap_walk_result search;
    int64_t searched_at; /* The time of that snapshot. */
} heap_live;

jfr_status heap_live_new(heap_live **out, agent_recording *recording, jfr_error *err);
void heap_live_free(heap_live *live, JNIEnv *jni);

/* These two are for the thread that has been sampled. The first gives the weight with which a
 * newcomer gets in, or 0. */
double heap_live_admit(const heap_live *live, double weight, double draw);
void heap_live_add(heap_live *live, agent_recording *recording, JNIEnv *jni,
                   const agent_capture *capture, jobject object, int64_t size, double weight);

/* Takes in the newcomers and, after a collection, lets the dead go. With `thorough` it looks for
 * the dead in any case. */
void heap_live_update(heap_live *live, agent_recording *recording, bool thorough);

/* The rest is for a search. */

/* The threshold, or 0 if there were few enough. */
double heap_live_thin(heap_live *live, heap_candidates *list, size_t wanted, JNIEnv *jni);
/* Makes survivors of the young candidates that pass. */
void heap_live_promote(heap_live *live, JNIEnv *jni,
                       bool (*passes)(const heap_candidate *candidate, void *context),
                       void *context);
/* Drops the candidates that were allocated before that time. */
void heap_live_forget_before(heap_live *live, agent_recording *recording, int64_t time);
/* Drops the latest search's paths and direct buffers. */
void heap_live_forget_paths(heap_live *live, JNIEnv *jni);

#endif
