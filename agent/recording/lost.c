#include "agent/recording/lost.h"

#include <stdatomic.h>
#include <stdbool.h>

enum {
    MAX_COUNTERS = 128
};

typedef struct {
    _Atomic(const char *) kind, reason; /* Each is set once, kind first. */
    atomic_uint_fast64_t count;
} counter;

static counter counters[MAX_COUNTERS + 1] = {[MAX_COUNTERS] = {"other", "other reasons", 0}};

/* Sets an empty field. No caller waits for another, which a signal may have interrupted. */
static bool claim(_Atomic(const char *) *field, const char *text)
{
    const char *found = *field;
    return (!found && atomic_compare_exchange_strong(field, &found, text)) || found == text;
}

void agent_count_lost(const char *kind, const char *reason, uint64_t count)
{
    if (count == 0)
        return;
    counter *at = counters;
    while (at < counters + MAX_COUNTERS && !(claim(&at->kind, kind) && claim(&at->reason, reason)))
        at++;
    at->count += count;
}

void agent_take_lost(void (*take)(void *context, const char *kind, const char *reason,
                                  uint64_t count),
                     void *context)
{
    for (counter *at = counters; at <= counters + MAX_COUNTERS && at->kind; at++) {
        uint64_t count = atomic_exchange(&at->count, 0);
        if (count > 0 && take)
            take(context, at->kind, at->reason, count);
    }
}
