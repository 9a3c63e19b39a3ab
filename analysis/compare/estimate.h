/* The difference between the two sides' means of one quantity, and how well it is known. */
#ifndef JFRKIT_ANALYSIS_COMPARE_ESTIMATE_H
#define JFRKIT_ANALYSIS_COMPARE_ESTIMATE_H

#include "analysis/compare/runs.h"

/* A quantity in one run. A series has one for each run of the set. */
typedef struct {
    double value;
    double variance; /* From sampling alone. */
} measurement;

/* What makes runs differ, beside sampling. Zeroed means nothing known. */
typedef struct {
    /* By run, around 1: how fast the machine was. Values are divided by it. May be NULL. */
    const measurement *scales;
    /* The variance between runs that a typical method has, over its mean squared. */
    double dispersion;
    unsigned prior_degrees; /* What knowing that is worth. */
} noise_model;

typedef struct {
    double means[SIDE_COUNT];
    double error;                  /* The standard error of their difference. */
    unsigned degrees;              /* Of freedom, up to STUDENT_NORMAL_DEGREES. */
    double between_runs, sampling; /* The variances of one run: seen, and due to sampling. */
} estimate;

estimate estimate_series(const run_set *set, const measurement *series, const noise_model *noise);

static inline double estimate_change(const estimate *of)
{
    return of->means[SIDE_NEW] - of->means[SIDE_BASE];
}

#endif
