/* Schedules work whose items come in lanes, such as the chunks of files. A lane gives its items one
 * at a time, any number are worked on at once, and they are finished in order: lane by lane. */
#ifndef JFRKIT_DATASET_SCHEDULER_H
#define JFRKIT_DATASET_SCHEDULER_H

#include <stdbool.h>
#include <stddef.h>

/* The start of the caller's own struct for an item. */
typedef struct lane_item {
    struct lane_item *next;
    bool worked;
} lane_item;

typedef struct {
    lane_item *(*produce)(void *context, size_t lane); /* NULL ends the lane. */
    /* is_alone: no other item is under way. */
    void (*work)(void *context, lane_item *item, unsigned worker, bool is_alone);
    bool (*finish)(void *context, lane_item *item, unsigned worker); /* False stops everything. */
    void (*release)(void *context, lane_item *item);                 /* Finished or not. */
    void *context;
} lane_steps;

/* At most 2 * workers + 1 items exist at a time. False when memory runs out. */
bool run_lanes(const lane_steps *steps, size_t lane_count, unsigned workers);

#endif
