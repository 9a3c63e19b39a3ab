/* A bounded queue from application threads to the recording thread, which takes all of it at once.
 */
#ifndef JFRKIT_AGENT_RECORDING_QUEUE_H
#define JFRKIT_AGENT_RECORDING_QUEUE_H

#include "base/buffer.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    jfr_buffer filling, taken;
    size_t max_bytes;
} agent_queue;

void agent_queue_init(agent_queue *queue, size_t max_bytes);
void agent_queue_free(agent_queue *queue);

/* False if it is full. Wakes the recording thread well before that. */
bool agent_queue_push(agent_queue *queue, const void *item, size_t item_size);

/* The items so far, which are valid until the next call. */
void *agent_queue_take(agent_queue *queue, size_t item_size, size_t *count);

#endif
