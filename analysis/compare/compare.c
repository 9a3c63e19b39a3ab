#include "analysis/compare/compare.h"

#include "analysis/compare/noise.h"
#include "analysis/compare/student.h"

#include <math.h>

/* The chances of a false finding, which add up to 5%: for the total, and for all methods. */
#define TOTAL_LEVEL 0.01
#define METHODS_LEVEL 0.04
/* A deeper frame is named in place of the best one if it scores this nearly as well. */
#define NEARLY_AS_GOOD 0.8
/* Runs that differ more than this in length are likely not the same work. */
#define UNEQUAL_DURATIONS 1.25

enum {
    /* Fewer could never be significant, and would only make the test stricter for the others. */
    MIN_SAMPLES = 12,
};

typedef struct {
    comparison *result;
    method_sums sums;
    noise_model noise;
    double criticals[STUDENT_NORMAL_DEGREES + 1]; /* For methods, by degrees; 0 until needed. */
    JFR_VEC(size_t) tested;                       /* Series. */
    run_change *judged;                           /* By index in `tested`. */
} analysis;

static run_change change_of(const estimate *plain, const estimate *best, double critical)
{
    double change = estimate_change(best), margin = critical * best->error;
    return (run_change){.means = {plain->means[SIDE_BASE], plain->means[SIDE_NEW]},
                        .change = change,
                        .low = change - margin,
                        .high = change + margin,
                        .is_significant = fabs(change) > margin};
}

/* Bonferroni's correction: all the intervals together hold at the level. */
static run_change judge(analysis *run, size_t series)
{
    const run_set *set = run->sums.set;
    const measurement *cells = series_at(&run->sums, series);
    estimate best = estimate_series(set, cells, &run->noise);
    estimate plain = run->noise.scales ? estimate_series(set, cells, &(noise_model){0}) : best;
    double *critical = &run->criticals[best.degrees];
    if (*critical == 0)
        *critical = student_critical(best.degrees, METHODS_LEVEL / (double)run->tested.count);
    run_change change = change_of(&plain, &best, *critical);
    change.name = jfr_interner_key(&set->methods, method_of_series(series));
    change.is_self =
        is_self_series(series) && run->sums.samples[series] < run->sums.samples[series - 1];
    change.is_significant &= run->sums.samples[series] >= MIN_SAMPLES;
    return change;
}

static bool list_tested(analysis *run)
{
    const double *samples = run->sums.samples;
    for (size_t series = 0; series < run->sums.series_count; series++) {
        bool repeats_total = is_self_series(series) && samples[series] == samples[series - 1];
        if (samples[series] >= MIN_SAMPLES && !repeats_total && !jfr_vec_push(&run->tested, series))
            return false;
    }
    run->result->tested = run->tested.count;
    run->judged = calloc(run->tested.count + 1, sizeof *run->judged);
    return run->judged != NULL;
}

static void judge_all(analysis *run)
{
    for (size_t at = 0; at < run->tested.count; at++)
        run->judged[at] = judge(run, run->tested.items[at]);
}

/* High where a large change lies in few samples. A caller has the same change as its callee, but
 * dilutes it with all else that it does. */
static double concentration(const run_change *change)
{
    double size = fabs(change->means[SIDE_BASE]) + fabs(change->means[SIDE_NEW]);
    return change->is_significant && size > 0 ? change->change * change->change / size : 0;
}

/* The mean distance from the leaf. A method's total goes before its self. */
static double height_of(const analysis *run, size_t series)
{
    uint32_t method = method_of_series(series);
    return run->sums.heights[method] / run->sums.samples[total_series(method)] +
           (is_self_series(series) ? 1e-6 : 0);
}

/* The index of the deepest among those that explain the most, or SIZE_MAX. */
static size_t best_explanation(const analysis *run)
{
    size_t best = SIZE_MAX;
    double top = 0;
    for (size_t at = 0; at < run->tested.count; at++)
        top = fmax(top, concentration(&run->judged[at]));
    for (size_t at = 0; at < run->tested.count && top > 0; at++) {
        if (concentration(&run->judged[at]) >= NEARLY_AS_GOOD * top &&
            (best == SIZE_MAX ||
             height_of(run, run->tested.items[at]) < height_of(run, run->tested.items[best])))
            best = at;
    }
    return best;
}

static int compare_changes(const void *left, const void *right)
{
    const run_change *a = left, *b = right;
    double order = fabs(b->change) - fabs(a->change);
    return order != 0 ? (order > 0) - (order < 0) : jfr_string_compare(a->name, b->name);
}

/* Names one frame at a time and takes its samples out, so that its callers no longer differ. */
static bool explain_changes(analysis *run)
{
    comparison *result = run->result;
    for (size_t best; result->changes.count < result->options.limit &&
                      (best = best_explanation(run)) != SIZE_MAX;) {
        if (!jfr_vec_push(&result->changes, run->judged[best]))
            return false;
        method_sums_take_out(&run->sums, run->tested.items[best]);
        judge_all(run);
    }
    return true;
}

/* Fills the list with the largest differences in the remaining selfs, which may be noise. */
static bool list_other_differences(analysis *run)
{
    comparison *result = run->result;
    size_t count = 0;
    for (size_t at = 0; at < run->tested.count; at++) {
        size_t series = run->tested.items[at], self = self_series(method_of_series(series));
        bool has_own_self = !is_self_series(series) && at + 1 < run->tested.count &&
                            run->tested.items[at + 1] == self;
        if (!has_own_self && run->sums.samples[series] == run->sums.samples[self] &&
            run->judged[at].change != 0 && run->sums.samples[series] > 0)
            run->judged[count++] = run->judged[at];
    }
    qsort(run->judged, count, sizeof *run->judged, compare_changes);
    for (size_t at = 0; at < count && result->changes.count < result->options.limit; at++) {
        if (!jfr_vec_push(&result->changes, run->judged[at]))
            return false;
    }
    return true;
}

static void consider_as_worst(comparison *result, const run_change *change)
{
    if (change->is_significant && change->change > result->worst.change)
        result->worst = *change;
}

/* The gate looks at callers too, as many small changes below one add up. It names a listed change
 * where that alone is enough. */
static void prefer_listed_as_worst(comparison *result)
{
    run_change of_all = result->worst;
    result->worst = (run_change){0};
    JFR_VEC_FOR_EACH (change, &result->changes)
        consider_as_worst(result, change);
    if (!comparison_fails_gate(result))
        consider_as_worst(result, &of_all);
}

static bool analyse(analysis *run, const run_set *set, measurement *scales)
{
    comparison *result = run->result;
    if (!method_sums_build(&run->sums, set, result->unit != UNIT_SAMPLES) ||
        !fit_noise(&run->noise, scales, &run->sums, TOTAL_LEVEL) || !list_tested(run))
        return false;
    result->evens_speed = run->noise.scales != NULL;
    estimate whole = estimate_series(set, run->sums.whole, &(noise_model){0});
    result->total = change_of(&whole, &whole, student_critical(whole.degrees, TOTAL_LEVEL));
    consider_as_worst(result, &result->total);
    judge_all(run);
    for (size_t at = 0; at < run->tested.count; at++)
        consider_as_worst(result, &run->judged[at]);
    if (!explain_changes(run) || !list_other_differences(run))
        return false;
    jfr_vec_sort(&result->changes, compare_changes);
    prefer_listed_as_worst(result);
    return true;
}

static void note_runs(const comparison *result, const run_set *set, const jfr_listener *listener)
{
    double seconds[SIDE_COUNT] = {0};
    bool has_totals = false, has_durations = true;
    JFR_VEC_FOR_EACH (run, &set->runs) {
        seconds[run->side] += (double)run->duration_ns / 1e9 / (double)set->run_counts[run->side];
        has_totals |= run->unit != UNIT_SAMPLES && run->total != 0;
        has_durations &= run->duration_ns > 0;
    }
    if (has_totals && result->unit == UNIT_SAMPLES)
        diagnose_note(listener, "mixed-units",
                      "the runs weigh their samples in different units, so counts are compared");
    if (has_durations && !result->options.per &&
        fmax(seconds[SIDE_BASE], seconds[SIDE_NEW]) >
            UNEQUAL_DURATIONS * fmin(seconds[SIDE_BASE], seconds[SIDE_NEW]))
        diagnose_note(listener, "unequal-runs",
                      "a run of BASE lasts %.1f s and one of NEW %.1f s; the amounts compare only "
                      "if each run did the same work",
                      seconds[SIDE_BASE], seconds[SIDE_NEW]);
}

jfr_status compare_runs(comparison *result, const run_set *set, const compare_options *options,
                        const jfr_listener *listener, jfr_error *err)
{
    *result = (comparison){*options, run_set_unit(set),
                           .run_counts = {set->run_counts[SIDE_BASE], set->run_counts[SIDE_NEW]}};
    JFR_VEC_FOR_EACH (run, &set->runs)
        result->samples[run->side] += run->samples;
    analysis run = {.result = result};
    measurement *scales = calloc(set->runs.count + 1, sizeof *scales);
    bool ok = scales && analyse(&run, set, scales);
    free(scales);
    free(run.judged);
    jfr_vec_free(&run.tested);
    method_sums_free(&run.sums);
    if (!ok)
        return jfr_fail_nomem(err);
    if (!(result->total.means[SIDE_BASE] > 0))
        return jfr_fail(err, JFR_UNSUPPORTED, "BASE does not add up to more than 0");
    if (options->has_gate && result->samples[SIDE_BASE] + result->samples[SIDE_NEW] < MIN_SAMPLES)
        return jfr_fail(err, JFR_UNSUPPORTED, "%.0f samples are too few for the gate to judge",
                        result->samples[SIDE_BASE] + result->samples[SIDE_NEW]);
    note_runs(result, set, listener);
    return JFR_OK;
}

void comparison_free(comparison *result)
{
    jfr_vec_free(&result->changes);
}
