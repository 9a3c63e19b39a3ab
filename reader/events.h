/* The step from one record to the next, which every way of reading events shares. */
#ifndef JFRKIT_READER_EVENTS_H
#define JFRKIT_READER_EVENTS_H

#include "reader/chunk.h"

/* Notes that no record begins at events->next, and ends the events. */
void jfr_events_fail(jfr_events *events) __attribute__((cold));

static inline bool jfr_events_step(jfr_events *events, jfr_record *record)
{
    if (events->next >= events->stop)
        return false;
    if (JFR_UNLIKELY(!jfr_record_at(events->next, events->chunk->end, record))) {
        jfr_events_fail(events);
        return false;
    }
    events->next += record->size;
    return true;
}

#endif
