/* A busy or throttled machine slows all methods of a run alike, and that would hide a change in
 * one. So the methods that did not change against one another measure each run's speed. */
#include "analysis/compare/noise.h"

#include "analysis/compare/student.h"

#include <math.h>

enum {
    WELL_SAMPLED_PER_RUN = 10,
    PRIOR_DEGREES = 4,
};

/* Up to this relative error methods have an equal say, so that no hot one decides alone. */
#define EQUAL_SAY_ERROR 0.03
/* A method that is this many standard errors from the others is no measure of speed. */
#define OUTLIER_ERRORS 2.5
/* The rest measure it if they are this much of every run, and vary this much more than sampling. */
#define MIN_REFERENCE_SHARE 0.2
#define MIN_VARIANCE_RATIO 2

typedef struct {
    double value, weight;
} vote;

typedef JFR_VEC(vote) vote_list;

static int compare_votes(const void *left, const void *right)
{
    const vote *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

/* 0 without votes. */
static double weighted_median(vote_list *votes)
{
    jfr_vec_sort(votes, compare_votes);
    double rest = 0;
    JFR_VEC_FOR_EACH (each, votes)
        rest += each->weight / 2;
    JFR_VEC_FOR_EACH (each, votes) {
        if ((rest -= each->weight) <= 0)
            return each->value;
    }
    return 0;
}

static bool is_well_sampled(const method_sums *sums, size_t series)
{
    return sums->samples[series] >= WELL_SAMPLED_PER_RUN * (double)sums->set->runs.count;
}

/* Divides by the mean. False if a run has nothing. */
static bool make_scales(measurement *scales, size_t count)
{
    double mean = 0;
    for (size_t run = 0; run < count; run++) {
        if (!(scales[run].value > 0))
            return false;
        mean += scales[run].value / (double)count;
    }
    for (size_t run = 0; run < count; run++)
        scales[run] = (measurement){scales[run].value / mean, scales[run].variance / (mean * mean)};
    return true;
}

/* NEW over BASE for the typical method's share. "The machine was as fast" has a vote too. */
static bool find_typical_ratio(const method_sums *sums, const noise_model *by_share,
                               vote_list *votes, double *ratio)
{
    estimate whole = estimate_series(sums->set, sums->whole, &(noise_model){0});
    double base = whole.means[SIDE_BASE];
    votes->count = 0;
    bool ok = jfr_vec_push(votes, (vote){base / whole.means[SIDE_NEW],
                                         0.5 / fmax(whole.error / base, EQUAL_SAY_ERROR)});
    for (size_t series = self_series(0); ok && series < sums->series_count; series += 2) {
        if (!is_well_sampled(sums, series))
            continue;
        estimate share = estimate_series(sums->set, series_at(sums, series), by_share);
        base = share.means[SIDE_BASE];
        if (base > 0)
            ok = jfr_vec_push(votes, (vote){share.means[SIDE_NEW] / base,
                                            1 / fmax(share.error / base, EQUAL_SAY_ERROR)});
    }
    *ratio = weighted_median(votes);
    return ok;
}

/* Each run's sum, less the methods whose share is far from `ratio` times what it was. */
static void sum_reference(const method_sums *sums, const noise_model *by_share, double ratio,
                          measurement *reference)
{
    size_t runs = sums->set->runs.count;
    memcpy(reference, sums->whole, runs * sizeof *reference);
    for (size_t series = self_series(0); series < sums->series_count; series += 2) {
        const measurement *cells = series_at(sums, series);
        estimate share = estimate_series(sums->set, cells, by_share);
        if (fabs(share.means[SIDE_NEW] - ratio * share.means[SIDE_BASE]) <=
            OUTLIER_ERRORS * share.error)
            continue;
        for (size_t run = 0; run < runs; run++) {
            reference[run].value -= cells[run].value;
            reference[run].variance = fmax(reference[run].variance - cells[run].variance, 0);
        }
    }
}

/* Not if it differs between the sides: then the whole program has changed, and that must show. */
static bool measures_speed(const method_sums *sums, const measurement *reference, double level)
{
    for (size_t run = 0; run < sums->set->runs.count; run++) {
        if (reference[run].value < MIN_REFERENCE_SHARE * sums->whole[run].value)
            return false;
    }
    estimate rest = estimate_series(sums->set, reference, &(noise_model){0});
    return rest.between_runs > MIN_VARIANCE_RATIO * rest.sampling &&
           fabs(estimate_change(&rest)) <= student_critical(rest.degrees, level) * rest.error;
}

static bool fit_scales(noise_model *noise, measurement *scales, const method_sums *sums,
                       double level, vote_list *votes)
{
    size_t runs = sums->set->runs.count;
    measurement *sizes = calloc(runs, sizeof *sizes);
    if (!sizes)
        return false;
    for (size_t run = 0; run < runs; run++)
        sizes[run].value = sums->whole[run].value;
    noise_model by_share = {.scales = sizes};
    bool ok = true;
    if (make_scales(sizes, runs)) {
        double ratio;
        ok = find_typical_ratio(sums, &by_share, votes, &ratio);
        sum_reference(sums, &by_share, ratio, scales);
        if (measures_speed(sums, scales, level) && make_scales(scales, runs))
            noise->scales = scales;
    }
    free(sizes);
    return ok;
}

static bool fit_dispersion(noise_model *noise, const method_sums *sums, vote_list *votes)
{
    votes->count = 0;
    for (size_t series = self_series(0); series < sums->series_count; series += 2) {
        if (!is_well_sampled(sums, series))
            continue;
        estimate self = estimate_series(sums->set, series_at(sums, series), noise);
        double square = (pow(self.means[SIDE_BASE], 2) + pow(self.means[SIDE_NEW], 2)) / 2;
        if (square > 0 &&
            !jfr_vec_push(votes, (vote){(self.between_runs - self.sampling) / square, 1}))
            return false;
    }
    noise->dispersion = fmax(weighted_median(votes), 0);
    noise->prior_degrees = PRIOR_DEGREES;
    return true;
}

bool fit_noise(noise_model *noise, measurement *scales, const method_sums *sums, double level)
{
    *noise = (noise_model){0};
    if (sums->set->runs.count <= SIDE_COUNT)
        return true;
    vote_list votes = {0};
    bool ok = fit_scales(noise, scales, sums, level, &votes) && fit_dispersion(noise, sums, &votes);
    jfr_vec_free(&votes);
    return ok;
}
