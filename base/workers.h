/* Running work on several threads. If a thread cannot be started, the others do its share. */
#ifndef JFRKIT_BASE_WORKERS_H
#define JFRKIT_BASE_WORKERS_H

#include <stddef.h>

enum {
    JFR_MAX_WORKERS = 256
};

/* The processors that this process may run on. */
unsigned jfr_processor_count(void);

/* Calls task(context, index, worker) once for each index below count, starting them in order, on
 * up to `workers` threads of which the caller's is one. worker is below `workers`. */
void jfr_parallel_for(unsigned workers, size_t count,
                      void (*task)(void *context, size_t index, unsigned worker), void *context);

#endif
