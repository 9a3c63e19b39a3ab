/* The locations that sampled threads have described (see records.h). For the recording thread. */
#ifndef JFRKIT_AGENT_SAMPLING_LOCATION_STORE_H
#define JFRKIT_AGENT_SAMPLING_LOCATION_STORE_H

#include "agent/sampling/records.h"

typedef struct {
    uint32_t texts[3];
    int32_t line, bci;
    uint16_t type;
    bool is_last;
} stored_frame;

void location_store_add(const location_record *location);

/* The location's frames, innermost first, until the next location is added; or NULL. */
const stored_frame *location_store_find(uint64_t key);

/* The class, the name and the descriptor of one of them. Each ends in a NUL. */
void location_store_names(uint64_t key, const stored_frame *frame, jfr_string names[3]);

/* At the end of a chunk: begins again if the chunk has used under half of the locations. The rest
 * are mostly in code that has been recompiled or unloaded. */
void location_store_trim(void);

void location_store_free(void);
void location_store_abandon(void);

#endif
