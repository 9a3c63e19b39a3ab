#include "agent/os/clock.h"

#include <stdatomic.h>

/* Counted from the first call, because small numbers take fewer bytes. */
int64_t agent_now(void)
{
    static _Atomic int64_t origin;
    int64_t now = agent_read_clock(CLOCK_MONOTONIC);
    int64_t first = atomic_load_explicit(&origin, memory_order_relaxed);
    if (first == 0 && atomic_compare_exchange_strong(&origin, &first, now - 1))
        first = now - 1;
    return now - first;
}
