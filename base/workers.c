#include "base/workers.h"

#include "base/macros.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

typedef struct {
    void (*task)(void *context, size_t index, unsigned worker);
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_uint next_worker;
} task_list;

unsigned jfr_processor_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return (unsigned)JFR_MIN(CPU_COUNT(&allowed), JFR_MAX_WORKERS);
}

static void *take_tasks(void *argument)
{
    task_list *list = argument;
    unsigned worker = atomic_fetch_add(&list->next_worker, 1);
    for (size_t index; (index = atomic_fetch_add(&list->next_index, 1)) < list->count;)
        list->task(list->context, index, worker);
    return NULL;
}

void jfr_parallel_for(unsigned workers, size_t count,
                      void (*task)(void *context, size_t index, unsigned worker), void *context)
{
    task_list list = {.task = task, .context = context, .count = count};
    pthread_t threads[JFR_MAX_WORKERS];
    size_t wanted = JFR_MIN(JFR_MIN(workers, count), JFR_MAX_WORKERS), started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, take_tasks, &list) == 0)
        started++;
    take_tasks(&list);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
