#include "analysis/compare/method_sums.h"

#include <math.h>

/* Counts are Poisson, so n samples of weight w have the variance n w^2. */
static measurement measure(const method_sums *sums, const run_sample *sample)
{
    int64_t work = sums->set->runs.items[sample->run].work;
    double value = (sums->by_total ? sample->total : sample->count) / (double)JFR_MAX(work, 1);
    return (measurement){value, value * value / sample->count};
}

/* What is left of a sum after its terms are taken out again is only rounding. */
static double add_or_cancel(double sum, double term)
{
    return fabs(sum + term) < 1e-9 * fabs(term) ? 0 : sum + term;
}

static void add_to_series(method_sums *sums, size_t series, const run_sample *sample,
                          measurement amount, double sign)
{
    measurement *cell = &sums->cells[series * sums->set->runs.count + sample->run];
    cell->value = add_or_cancel(cell->value, sign * amount.value);
    cell->variance = fmax(add_or_cancel(cell->variance, sign * amount.variance), 0);
    sums->samples[series] += sign * sample->count;
}

static void add_sample(method_sums *sums, const run_sample *sample, double sign)
{
    method_stack stack = run_set_stack(sums->set, sample->stack);
    measurement amount = measure(sums, sample);
    add_to_series(sums, self_series(stack.methods[0]), sample, amount, sign);
    for (size_t at = 0; at < stack.count; at++) {
        add_to_series(sums, total_series(stack.methods[at]), sample, amount, sign);
        sums->heights[stack.methods[at]] += sign * sample->count * (double)at;
    }
}

bool method_sums_build(method_sums *sums, const run_set *set, bool by_total)
{
    size_t methods = jfr_interner_count(&set->methods) + (size_t)1;
    *sums = (method_sums){
        .set = set,
        .by_total = by_total,
        .series_count = total_series(jfr_interner_count(&set->methods)),
        .cells = calloc(2 * methods, set->runs.count * sizeof *sums->cells),
        .whole = calloc(set->runs.count, sizeof *sums->whole),
        .samples = calloc(2 * methods, sizeof *sums->samples),
        .heights = calloc(methods, sizeof *sums->heights),
        .is_taken_out = calloc(jfr_interner_count(&set->stacks) + (size_t)1, sizeof(bool)),
    };
    if (!sums->cells || !sums->whole || !sums->samples || !sums->heights || !sums->is_taken_out)
        return false;
    JFR_VEC_FOR_EACH (sample, &set->samples) {
        add_sample(sums, sample, 1);
        measurement amount = measure(sums, sample);
        sums->whole[sample->run].value += amount.value;
        sums->whole[sample->run].variance += amount.variance;
    }
    return true;
}

void method_sums_free(method_sums *sums)
{
    free(sums->cells);
    free(sums->whole);
    free(sums->samples);
    free(sums->heights);
    free(sums->is_taken_out);
}

static bool counts_for(const method_sums *sums, uint32_t number, size_t series)
{
    method_stack stack = run_set_stack(sums->set, number);
    size_t end = sums->is_taken_out[number] ? 0 : is_self_series(series) ? 1 : stack.count;
    for (size_t at = 0; at < end; at++) {
        if (stack.methods[at] == method_of_series(series))
            return true;
    }
    return false;
}

void method_sums_take_out(method_sums *sums, size_t series)
{
    JFR_VEC_FOR_EACH (sample, &sums->set->samples) {
        if (counts_for(sums, sample->stack, series))
            add_sample(sums, sample, -1);
    }
    for (uint32_t stack = 0; stack < jfr_interner_count(&sums->set->stacks); stack++)
        sums->is_taken_out[stack] |= counts_for(sums, stack, series);
}
