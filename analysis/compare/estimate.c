/* Welch's test on the runs' values. Five runs often agree by chance, so a side's variance is never
 * taken to be less than sampling and the typical dispersion give. */
#include "analysis/compare/estimate.h"

#include "analysis/compare/student.h"

#include <math.h>

static measurement scaled(const measurement *series, const noise_model *noise, size_t run)
{
    if (!noise->scales)
        return series[run];
    measurement scale = noise->scales[run];
    double value = series[run].value / scale.value;
    return (measurement){value, (series[run].variance + value * value * scale.variance) /
                                    (scale.value * scale.value)};
}

typedef struct {
    double runs, mean, sampling, squares; /* The last around the mean. */
} side_sums;

static void sum_sides(const run_set *set, const measurement *series, const noise_model *noise,
                      side_sums *sides)
{
    for (size_t run = 0; run < set->runs.count; run++) {
        side_sums *side = &sides[set->runs.items[run].side];
        measurement one = scaled(series, noise, run);
        double step = one.value - side->mean;
        side->runs++;
        side->mean += step / side->runs;
        side->squares += step * (one.value - side->mean);
        side->sampling += (one.variance - side->sampling) / side->runs;
    }
}

/* A side with one run is taken to spread as the other does, for its size. */
static double variance_of_run(const side_sums *side, const side_sums *other, double dispersion)
{
    double seen = side->runs > 1 ? side->squares / (side->runs - 1) : 0;
    if (side->runs == 1 && other->runs > 1 && other->mean != 0)
        dispersion = fmax(dispersion, (other->squares / (other->runs - 1) - other->sampling) /
                                          (other->mean * other->mean));
    return fmax(seen, side->sampling + dispersion * side->mean * side->mean);
}

estimate estimate_series(const run_set *set, const measurement *series, const noise_model *noise)
{
    side_sums sides[SIDE_COUNT] = {0};
    sum_sides(set, series, noise, sides);
    double most_degrees = (double)set->runs.count - SIDE_COUNT, variance = 0, satterthwaite = 0;
    estimate result = {0};
    for (run_side at = 0; at < SIDE_COUNT; at++) {
        const side_sums *side = &sides[at];
        double of_mean = variance_of_run(side, &sides[!at], noise->dispersion) / side->runs;
        variance += of_mean;
        satterthwaite +=
            of_mean * of_mean / fmax(side->runs > 1 ? side->runs - 1 : most_degrees, 1);
        result.means[at] = side->mean;
        result.between_runs += side->squares / fmax(most_degrees, 1);
        result.sampling += side->sampling * (side->runs - 1) / fmax(most_degrees, 1);
    }
    result.error = sqrt(variance);
    result.degrees = STUDENT_NORMAL_DEGREES;
    if (most_degrees > 0 && satterthwaite > 0) {
        double degrees = round(fmin(variance * variance / satterthwaite, most_degrees));
        result.degrees = (unsigned)fmin(degrees + noise->prior_degrees, STUDENT_NORMAL_DEGREES);
    }
    return result;
}
