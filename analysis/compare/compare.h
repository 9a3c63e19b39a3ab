/* What changed between two sets of runs. docs/compare.md gives the method. */
#ifndef JFRKIT_ANALYSIS_COMPARE_COMPARE_H
#define JFRKIT_ANALYSIS_COMPARE_COMPARE_H

#include "analysis/compare/runs.h"
#include "base/diagnostics.h"

/* Amounts are means of the runs, and divided by their work if they have any. */
typedef struct {
    jfr_string name; /* A method's, borrowed from the runs. No data for the whole program. */
    bool is_self;    /* Without its callees. */
    double means[SIDE_COUNT];
    double change; /* The difference of those, or that at equal speed of the machine. */
    double low, high;
    bool is_significant;
} run_change;

typedef struct {
    profile_kind kind;
    const char *per; /* The event that counts work, or NULL. */
    size_t limit;    /* The most changes to list. */
    bool has_gate;
    double gate_percent; /* Of BASE's total. */
} compare_options;

typedef struct {
    compare_options options;
    profile_unit unit;
    size_t run_counts[SIDE_COUNT];
    double samples[SIDE_COUNT];
    size_t tested;    /* Selfs and totals of methods. */
    bool evens_speed; /* Methods were compared at equal speed of the machine. */
    run_change total;
    JFR_VEC(run_change) changes; /* Largest first. No sample counts for two. */
    run_change worst;            /* The largest significant growth; zeroed if there is none. */
} comparison;

/* Each side has at least one run, and some samples. Notes go to the listener. Free the result
 * either way. */
jfr_status compare_runs(comparison *result, const run_set *set, const compare_options *options,
                        const jfr_listener *listener, jfr_error *err);
void comparison_free(comparison *result);

static inline double percent_of_base(const comparison *result, double amount)
{
    return 100 * amount / result->total.means[SIDE_BASE];
}

static inline bool comparison_fails_gate(const comparison *result)
{
    return result->options.has_gate && result->worst.is_significant &&
           percent_of_base(result, result->worst.change) > result->options.gate_percent;
}

void comparison_put_text(jfr_buffer *out, const comparison *result);
void comparison_put_json(jfr_buffer *out, const comparison *result);

#endif
