/* A sample and its path from a GC root as constants, in the shape that HotSpot gives them. */
#ifndef JFRKIT_AGENT_HEAP_CHAINS_H
#define JFRKIT_AGENT_HEAP_CHAINS_H

#include "agent/heap/candidates.h"
#include "agent/heap/paths.h"

typedef struct {
    uint64_t object; /* A jdk.types.OldObject. */
    uint64_t root;   /* A jdk.types.OldObjectGcRoot, or 0. */
} heap_chain;

/* A sample with no path stands alone. */
heap_chain heap_write_chain(heap_paths *paths, agent_recording *recording,
                            const heap_candidate *sample);

#endif
