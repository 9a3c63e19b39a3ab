/* Schedules work whose items come in queues, such as the chunks of files. A queue gives its items
 * one at a time, any number are worked on at once, and they are finished in order: queue by queue.
 */
#ifndef JFRKIT_DATASET_SCHEDULER_H
#define JFRKIT_DATASET_SCHEDULER_H

#include <stdbool.h>
#include <stddef.h>

/* The start of the caller's own struct for an item. */
typedef struct work_item {
    struct work_item *next;
    bool worked;
    bool is_large; /* Set by `produce`: no worker then goes on to a second item of the queue. */
} work_item;

typedef struct {
    work_item *(*produce)(void *context, size_t queue); /* NULL ends the queue. */
    /* is_alone: no other item is under way. */
    void (*work)(void *context, work_item *item, unsigned worker, bool is_alone);
    bool (*finish)(void *context, work_item *item, unsigned worker); /* False stops everything. */
    void (*release)(void *context, work_item *item);                 /* Finished or not. */
    void *context;
} work_steps;

/* At most 2 * workers + 1 items exist at a time. False when memory runs out. */
bool run_in_order(const work_steps *steps, size_t queue_count, unsigned workers);

#endif
