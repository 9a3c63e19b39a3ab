#include "dataset/scheduler.h"

#include "base/workers.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    work_item *first, *last;
    size_t item_count; /* With the one being produced, and the one being finished. */
    bool producing, ended;
    bool has_large_items; /* As its latest was. */
} queue;

typedef struct {
    const work_steps *steps;
    queue *queues;
    size_t queue_count, head; /* The head is the first queue that is not yet finished. */
    size_t item_count;
    unsigned workers;
    bool finishing, stopped;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} schedule;

/* The lock is held on entry to each step and on return, but not while the caller's code runs. */

static bool finish_one(schedule *plan, unsigned worker)
{
    queue *head = &plan->queues[plan->head];
    work_item *item = head->first;
    if (plan->finishing || !item || !item->worked)
        return false;
    head->first = item->next;
    plan->finishing = true;
    pthread_mutex_unlock(&plan->lock);
    bool go_on = plan->steps->finish(plan->steps->context, item, worker);
    plan->steps->release(plan->steps->context, item);
    pthread_mutex_lock(&plan->lock);
    plan->finishing = false;
    plan->stopped |= !go_on;
    head->item_count--;
    plan->item_count--;
    return true;
}

/* The head has an allowance of its own, so that queues which run ahead cannot starve it. */
static queue *choose_queue(schedule *plan)
{
    queue *head = &plan->queues[plan->head];
    if (!head->producing && !head->ended)
        return head->item_count < plan->workers + !head->has_large_items ? head : NULL;
    if (plan->item_count - head->item_count >= plan->workers)
        return NULL;
    for (queue *later = head + 1; later < plan->queues + plan->queue_count; later++) {
        if (!later->producing && !later->ended)
            return later;
    }
    return NULL;
}

static bool start_one(schedule *plan, unsigned worker)
{
    queue *chosen = choose_queue(plan);
    if (!chosen)
        return false;
    chosen->producing = true;
    chosen->item_count++;
    plan->item_count++;
    pthread_mutex_unlock(&plan->lock);
    work_item *item = plan->steps->produce(plan->steps->context, (size_t)(chosen - plan->queues));
    pthread_mutex_lock(&plan->lock);
    chosen->producing = false;
    if (!item) {
        chosen->ended = true;
        chosen->item_count--;
        plan->item_count--;
        return true;
    }
    *item = (work_item){.is_large = item->is_large};
    chosen->has_large_items = item->is_large;
    *(chosen->first ? &chosen->last->next : &chosen->first) = item;
    chosen->last = item;
    bool is_alone = plan->item_count == 1;
    pthread_cond_broadcast(&plan->changed);
    pthread_mutex_unlock(&plan->lock);
    plan->steps->work(plan->steps->context, item, worker, is_alone);
    pthread_mutex_lock(&plan->lock);
    item->worked = true;
    return true;
}

static bool advance_head(schedule *plan)
{
    const queue *head = &plan->queues[plan->head];
    bool is_finished = head->ended && head->item_count == 0;
    plan->head += is_finished;
    return is_finished;
}

static void run_worker(void *context, size_t index, unsigned worker)
{
    (void)index;
    schedule *plan = context;
    pthread_mutex_lock(&plan->lock);
    while (!plan->stopped && plan->head < plan->queue_count) {
        if (advance_head(plan) || finish_one(plan, worker) || start_one(plan, worker))
            pthread_cond_broadcast(&plan->changed);
        else
            pthread_cond_wait(&plan->changed, &plan->lock);
    }
    pthread_mutex_unlock(&plan->lock);
}

bool run_in_order(const work_steps *steps, size_t queue_count, unsigned workers)
{
    schedule plan = {.steps = steps,
                     .queues = calloc(queue_count + 1, sizeof *plan.queues),
                     .queue_count = queue_count,
                     .workers = workers,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    if (!plan.queues)
        return false;
    jfr_parallel_for(workers, workers, run_worker, &plan);
    for (queue *left = plan.queues; left < plan.queues + queue_count; left++) {
        while (left->first) {
            work_item *item = left->first;
            left->first = item->next;
            steps->release(steps->context, item);
        }
    }
    free(plan.queues);
    return true;
}
