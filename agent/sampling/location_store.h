/* The sites that sampled threads have described (see records.h). For the recording thread. */
#ifndef JFRKIT_AGENT_SAMPLING_LOCATION_STORE_H
#define JFRKIT_AGENT_SAMPLING_LOCATION_STORE_H

#include "agent/sampling/records.h"

typedef struct {
    uint32_t texts[3];
    int32_t line, bci;
    uint16_t type;
    bool is_last;
} stored_frame;

void site_store_add(const site_record *site);

/* The site's frames, innermost first, until the next site is added; or NULL. */
const stored_frame *site_store_find(uint64_t key);

/* The class, the name and the descriptor of one of them. Each ends in a NUL. */
void site_store_names(uint64_t key, const stored_frame *frame, jfr_string names[3]);

void site_store_free(void);
void site_store_abandon(void);

#endif
