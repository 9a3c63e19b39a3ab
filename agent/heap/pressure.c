#include "agent/heap/pressure.h"

#include "agent/os/clock.h"
#include "base/macros.h"

#include <string.h>

#define RESET_NS (600 * AGENT_SECOND)
#define LAST_LEVEL 0.98

void heap_trend_note(heap_trend *trend, uint64_t pauses, int64_t used)
{
    if (trend->count > 0 && pauses <= trend->pauses) {
        trend->lows[0] = JFR_MIN(trend->lows[0], used);
        return;
    }
    memmove(trend->lows + 1, trend->lows, sizeof trend->lows - sizeof *trend->lows);
    trend->lows[0] = used;
    trend->pauses = pauses;
    trend->count = JFR_MIN(trend->count + 1, 2 * trend->pauses_per_cycle);
}

static int64_t lowest_from(const heap_trend *trend, unsigned first)
{
    int64_t lowest = trend->lows[JFR_MIN(first, trend->count - 1)];
    for (unsigned at = first; at < JFR_MIN(first + trend->pauses_per_cycle, trend->count); at++)
        lowest = JFR_MIN(lowest, trend->lows[at]);
    return lowest;
}

int64_t heap_trend_after_collection(const heap_trend *trend)
{
    return trend->count > 1 ? lowest_from(trend, 0) : 0;
}

int64_t heap_trend_after_next_collection(const heap_trend *trend)
{
    int64_t latest = heap_trend_after_collection(trend);
    return latest ? latest + JFR_MAX(latest - lowest_from(trend, trend->pauses_per_cycle), 0) : 0;
}

heap_alarm heap_alarm_at(double level)
{
    return (heap_alarm){level, level, 0};
}

bool heap_alarm_fires(heap_alarm *alarm, double share, int64_t now)
{
    if (share < alarm->first_level && now - alarm->fired_at >= RESET_NS)
        alarm->level = alarm->first_level;
    if (share < alarm->level)
        return false;
    double next = (share + 1) / 2;
    alarm->level = next > LAST_LEVEL ? __builtin_inf() : next;
    alarm->fired_at = now;
    return true;
}
