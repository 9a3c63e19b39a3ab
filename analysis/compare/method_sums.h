/* Each method's self and total in each run. */
#ifndef JFRKIT_ANALYSIS_COMPARE_METHOD_SUMS_H
#define JFRKIT_ANALYSIS_COMPARE_METHOD_SUMS_H

#include "analysis/compare/estimate.h"

/* Series 2n is the total of method n, and 2n + 1 its self. */
typedef struct {
    const run_set *set;
    bool by_total; /* Samples weigh their totals, not their counts. */
    size_t series_count;
    measurement *cells; /* By series, and then by run. */
    measurement *whole; /* By run. It keeps the samples that are taken out. */
    double *samples;    /* By series: in all runs. */
    double *heights;    /* By method: the sum of its distances from those samples' leaves. */
    bool *is_taken_out; /* By stack. */
} method_sums;

static inline size_t total_series(uint32_t method)
{
    return 2 * (size_t)method;
}

static inline size_t self_series(uint32_t method)
{
    return 2 * (size_t)method + 1;
}

static inline uint32_t method_of_series(size_t series)
{
    return (uint32_t)(series / 2);
}

static inline bool is_self_series(size_t series)
{
    return series % 2;
}

static inline const measurement *series_at(const method_sums *sums, size_t series)
{
    return sums->cells + series * sums->set->runs.count;
}

/* False when memory runs out. Free them either way. */
bool method_sums_build(method_sums *sums, const run_set *set, bool by_total);
void method_sums_free(method_sums *sums);

/* Takes the samples that count for this series out of every series. */
void method_sums_take_out(method_sums *sums, size_t series);

#endif
