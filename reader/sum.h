/* Adds events up for a caller that numbers its groups, and keeps apart those of different times. */
#ifndef JFRKIT_READER_SUM_H
#define JFRKIT_READER_SUM_H

#include "reader/stretches.h"

/* Time since the epoch, cut into cells at each multiple of a width and at both ends of a range. */
typedef struct {
    size_t column;          /* The one that holds an event's time in ticks. */
    int64_t width_ns;       /* Or 0. */
    int64_t from_ns, to_ns; /* Both included. All that lies outside is one cell. */
} jfr_time_cells;

typedef struct {
    int64_t ticks;
    uint32_t value, group;
} jfr_listed_event;

/* Events belong together if they agree in their tag and cell, and in all columns but that of the
 * time and the one that is added up. */
typedef struct {
    uint64_t tags;               /* Bit n: rows with the tag n may be added up. */
    size_t column;               /* The one to add up. */
    const jfr_time_cells *cells; /* NULL: no column is a time. */
    jfr_stretch_list *stretches; /* Is added to, unless it is NULL. */
    /* One event, in the file's order. Gives any number for those that belong with it. */
    uint32_t (*take)(void *context, const jfr_row *row);
    /* Some of those later ones, at any time. */
    void (*add)(void *context, uint32_t group, uint64_t count, int64_t sum);
    /* If not NULL, they come to this in place of `add`, each in its place in the file's order. It
     * needs cells. */
    void (*list)(void *context, const jfr_listed_event *events, size_t count);
    void *context;
} jfr_grouping;

/* Gives every remaining selected event. Fails only with JFR_NOMEM, before the first. */
jfr_status jfr_events_group(jfr_events *events, const jfr_query *query, const jfr_grouping *request,
                            jfr_error *err);

#endif
