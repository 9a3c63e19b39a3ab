#include "agent/recording/queue.h"

#include "agent/os/wakeup.h"

enum {
    WAKE_BYTES = 256 << 10
};

void agent_queue_init(agent_queue *queue, size_t max_bytes)
{
    *queue = (agent_queue){.lock = PTHREAD_MUTEX_INITIALIZER, .max_bytes = max_bytes};
}

void agent_queue_free(agent_queue *queue)
{
    jfr_buffer_free(&queue->filling);
    jfr_buffer_free(&queue->taken);
}

bool agent_queue_push(agent_queue *queue, const void *item, size_t item_size)
{
    pthread_mutex_lock(&queue->lock);
    size_t before = queue->filling.size;
    if (before + item_size < queue->max_bytes)
        jfr_buffer_put(&queue->filling, item, item_size);
    size_t after = queue->filling.size;
    pthread_mutex_unlock(&queue->lock);
    if (before < WAKE_BYTES && after >= WAKE_BYTES)
        agent_wake();
    return after > before;
}

void *agent_queue_take(agent_queue *queue, size_t item_size, size_t *count)
{
    jfr_buffer empty = queue->taken;
    if (empty.failed)
        jfr_buffer_free(&empty);
    empty.size = 0;
    pthread_mutex_lock(&queue->lock);
    queue->taken = queue->filling;
    queue->filling = empty;
    pthread_mutex_unlock(&queue->lock);
    *count = queue->taken.size / item_size;
    return queue->taken.data;
}
