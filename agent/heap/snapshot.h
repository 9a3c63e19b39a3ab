/* The survivors as events. Only here do their stack traces become constants of the chunk. */
#ifndef JFRKIT_AGENT_HEAP_SNAPSHOT_H
#define JFRKIT_AGENT_HEAP_SNAPSHOT_H

#include "agent/heap/live.h"

void heap_write_snapshot(heap_live *live, agent_recording *recording, const char *reason,
                         bool with_roots);

#endif
