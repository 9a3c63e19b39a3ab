/* When memory counts as nearly full. */
#ifndef JFRKIT_AGENT_HEAP_PRESSURE_H
#define JFRKIT_AGENT_HEAP_PRESSURE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    HEAP_MAX_PAUSES_PER_CYCLE = 4
};

/* The heap's use, garbage aside as far as collections show. It begins zeroed but for the first. */
typedef struct {
    unsigned pauses_per_cycle;
    unsigned count;
    uint64_t pauses;
    int64_t lows[2 * HEAP_MAX_PAUSES_PER_CYCLE]; /* The least use after each pause, latest first. */
} heap_trend;

void heap_trend_note(heap_trend *trend, uint64_t pauses, int64_t used);

/* Both are 0 before the first pause. */
int64_t heap_trend_after_collection(const heap_trend *trend);
/* If it rises as it did last time. A fast leak can exhaust the heap in one more cycle. */
int64_t heap_trend_after_next_collection(const heap_trend *trend);

/* Goes off at a share of a limit, and then each time that half of the rest is gone. It begins anew
 * when ten minutes have passed and the share is below the first level again. */
typedef struct {
    double first_level, level;
    int64_t fired_at;
} heap_alarm;

heap_alarm heap_alarm_at(double level);
bool heap_alarm_fires(heap_alarm *alarm, double share, int64_t now);

#endif
