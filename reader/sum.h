/* Sums that keep apart the events of different times. */
#ifndef JFRKIT_READER_SUM_H
#define JFRKIT_READER_SUM_H

#include "reader/stretches.h"

/* Time since the epoch, cut into cells. */
typedef struct {
    size_t column;    /* The one that holds an event's time in ticks. */
    int64_t width_ns; /* 0: the column is like any other. */
} jfr_time_cells;

/* As jfr_events_sum(), but events count as agreeing in time if they lie in one cell. A row has the
 * time of one of its events. Adds to `stretches`, unless that is NULL. */
jfr_status jfr_events_sum_by_time(jfr_events *events, const jfr_query *query,
                                  const jfr_sum_request *request, jfr_time_cells cells,
                                  jfr_stretch_list *stretches, jfr_error *err);

#endif
