/* Turns the Java and stub frames of a walk into locations (see records.h). Signal-safe. */
#ifndef JFRKIT_AGENT_SAMPLING_LOCATIONS_H
#define JFRKIT_AGENT_SAMPLING_LOCATIONS_H

#include "agent/sampling/records.h"
#include "agent/sampling/ring.h"

enum {
    LOCATION_BUFFER_BYTES = 64 << 10,
    LOCATION_MAX_TEXT_BYTES = 2048,
    /* So that a full queue does not make freed blocks look leaked. */
    ROOM_FOR_FREES = 256 << 10,
};

/* The frames must still be on their stack. False if the queue had no room for a description. */
bool locations_describe(const hotspot *vm, walk_result *stack, record_ring *queue, void *buffer);

/* Has every location described again, under a new key, so that the reader can forget older ones. */
void locations_next_generation(void);
uint32_t locations_generation(void);

#endif
