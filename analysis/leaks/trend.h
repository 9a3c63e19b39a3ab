/* Telling a leak from a cache that was filled once, and from objects that come and go. */
#ifndef JFRKIT_ANALYSIS_LEAKS_TREND_H
#define JFRKIT_ANALYSIS_LEAKS_TREND_H

#include <stddef.h>

enum {
    MAX_SNAPSHOTS = 256,
    AGE_BANDS = 8, /* Equal parts of the time from a recording's start to its latest snapshot. */
};

typedef enum {
    TREND_GROWING,
    TREND_STABLE,
    TREND_RECENT,  /* All allocated in the last age band: too early to tell. */
    TREND_UNKNOWN, /* No growth is seen, in too few samples to rule it out. */
} trend_kind;

/* How much of a site's rise over three or more snapshots is steady; 0 if it is not growing. */
double growth_over_snapshots(const double *amounts, size_t count);

/* The same from the survivors' amounts by when they were allocated, over all bands but the first
 * (start-up) and the last (work in progress). */
double growth_over_ages(const double amounts[AGE_BANDS]);

#endif
