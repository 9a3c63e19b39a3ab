/* A survivor and its way to a GC root as constants, in the shape that HotSpot gives them. */
#ifndef JFRKIT_AGENT_HEAP_CHAINS_H
#define JFRKIT_AGENT_HEAP_CHAINS_H

#include "agent/heap/roots.h"

typedef struct {
    uint64_t object; /* A jdk.types.OldObject. */
    uint64_t root;   /* A jdk.types.OldObjectGcRoot, or 0. */
} heap_chain;

/* `index` is the survivor's among those searched for. One that was not found stands alone. */
heap_chain heap_write_chain(heap_search *search, agent_recording *recording,
                            const heap_candidate *survivor, size_t index);

#endif
