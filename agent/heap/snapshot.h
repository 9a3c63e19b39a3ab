/* The survivors as events. Only here do their stack traces become constants of the chunk. */
#ifndef JFRKIT_AGENT_HEAP_SNAPSHOT_H
#define JFRKIT_AGENT_HEAP_SNAPSHOT_H

#include "agent/heap/roots.h"

/* Without a search it repeats the paths of the latest one, so that they outlast rotation. */
void heap_write_snapshot(heap_live *live, agent_recording *recording, const char *reason,
                         heap_search_scope scope);

#endif
