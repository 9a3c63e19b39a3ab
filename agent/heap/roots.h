/* The search for roots: tags the samples, walks the heap, and gives each sample its path. The same
 * walk picks the direct buffers and, if asked, samples the objects that are already there. */
#ifndef JFRKIT_AGENT_HEAP_ROOTS_H
#define JFRKIT_AGENT_HEAP_ROOTS_H

#include "agent/heap/live.h"

typedef enum {
    HEAP_NO_SEARCH,
    HEAP_SEARCH_SURVIVORS,
    HEAP_SEARCH_YOUNG_TOO, /* Candidates that it reaches need not await a collection. */
    HEAP_SEARCH_EXISTING,  /* Its own samples replace all earlier ones. */
} heap_search_scope;

/* Replaces live->paths, live->buffers and live->search. */
void heap_search_roots(heap_live *live, agent_recording *recording, heap_search_scope scope);

#endif
