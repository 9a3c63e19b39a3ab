/* The runs of two sides, each reduced to its stacks of methods and their amounts. */
#ifndef JFRKIT_ANALYSIS_COMPARE_RUNS_H
#define JFRKIT_ANALYSIS_COMPARE_RUNS_H

#include "profile/profile.h"

typedef enum {
    SIDE_BASE,
    SIDE_NEW,
    SIDE_COUNT,
} run_side;

typedef struct {
    run_side side;
    profile_unit unit;
    int64_t work;        /* The events that amounts are divided by; 0 if they are not. */
    int64_t duration_ns; /* 0 if unknown. */
    double samples, total;
} run_info;

typedef struct {
    uint32_t stack, run;
    double count, total;
} run_sample;

/* Zeroed means empty. */
typedef struct {
    jfr_interner methods; /* Their names. */
    jfr_interner stacks;  /* Numbers of methods from the leaf, each method once. */
    JFR_VEC(run_info) runs;
    JFR_VEC(run_sample) samples;
    size_t run_counts[SIDE_COUNT];
} run_set;

/* Adds one kind of a profile as a run. False when memory runs out. */
bool run_set_add(run_set *set, run_side side, const profile *model, profile_kind kind,
                 int64_t work);

void run_set_free(run_set *set);

/* The unit of the runs' totals, or UNIT_SAMPLES if they cannot be compared by those. */
profile_unit run_set_unit(const run_set *set);

typedef struct {
    const uint32_t *methods;
    size_t count;
} method_stack;

static inline method_stack run_set_stack(const run_set *set, uint32_t stack)
{
    jfr_string bytes = jfr_interner_key(&set->stacks, stack);
    return (method_stack){(const uint32_t *)(const void *)bytes.data,
                          bytes.size / sizeof(uint32_t)};
}

#endif
