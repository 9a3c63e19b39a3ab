#include "base/workers.h"

#include "base/macros.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    void (*task)(void *context, size_t index, unsigned worker);
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_uint next_worker;
    cpu_set_t allowed;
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

static void *worker_main(void *argument)
{
    task_list *list = argument;
    sched_setaffinity(0, sizeof list->allowed, &list->allowed);
    return take_tasks(list);
}

/* Linux often queues a new thread behind its creator while another processor idles, which costs a
 * short task all its gain. So a thread starts elsewhere, and is then free to move. */
static bool start_worker(pthread_t *thread, task_list *list)
{
    cpu_set_t elsewhere = list->allowed;
    int here = sched_getcpu();
    if (here >= 0)
        CPU_CLR(here, &elsewhere);
    pthread_attr_t attributes;
    bool started = false;
    if (CPU_COUNT(&elsewhere) > 0 && pthread_attr_init(&attributes) == 0) {
        started = pthread_attr_setaffinity_np(&attributes, sizeof elsewhere, &elsewhere) == 0 &&
                  pthread_create(thread, &attributes, worker_main, list) == 0;
        pthread_attr_destroy(&attributes);
    }
    return started || pthread_create(thread, NULL, take_tasks, list) == 0;
}

void jfr_parallel_for(unsigned workers, size_t count,
                      void (*task)(void *context, size_t index, unsigned worker), void *context)
{
    task_list list = {.task = task, .context = context, .count = count};
    pthread_t threads[JFR_MAX_WORKERS];
    size_t wanted = JFR_MIN(JFR_MIN(workers, count), JFR_MAX_WORKERS), started = 0;
    if (wanted > 1)
        sched_getaffinity(0, sizeof list.allowed, &list.allowed);
    while (started + 1 < wanted && start_worker(&threads[started], &list))
        started++;
    take_tasks(&list);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
