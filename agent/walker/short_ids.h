/* Nearly all of a CPU profile's bytes are frames, and most frames are of a few methods. Those get a
 * second constant, under one of the ids that take a single byte. For the recording thread. */
#ifndef JFRKIT_AGENT_WALKER_SHORT_IDS_H
#define JFRKIT_AGENT_WALKER_SHORT_IDS_H

#include "agent/recording/recording.h"

/* Before the recording's first method is written. Later calls do nothing. */
void short_ids_reserve(agent_recording *recording);

/* The short id of the method with this class, name and descriptor, or 0. If it has none, it gets
 * one if it has been in enough stacks, and any is left. */
agent_id short_id_of(agent_recording *recording, const jfr_string names[3], uint32_t uses);

void short_ids_forget(void);

#endif
