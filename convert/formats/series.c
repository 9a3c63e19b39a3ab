#include "convert/formats/series.h"

#include <inttypes.h>

profile_kind first_kind_with_samples(const profile *model, profile_kind preferred)
{
    if (model->series[preferred].samples.count > 0)
        return preferred;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        if (model->series[kind].samples.count > 0)
            return kind;
    }
    return preferred;
}

bool has_samples(const profile *model)
{
    return model->series[first_kind_with_samples(model, KIND_CPU)].samples.count > 0;
}

jfr_status check_repeated_frames(const profile *model, profile_kind kind, jfr_error *err)
{
    enum {
        FREE_FRAMES = 1 << 28,
        FRAMES_PER_SAMPLE = 2048
    };
    const profile_series *series = &model->series[kind];
    uint64_t frames = 0;
    JFR_VEC_FOR_EACH (sample, &series->samples)
        frames += profile_stack_depth(model, sample->key.stack);
    if (frames <= FREE_FRAMES + (uint64_t)series->samples.count * FRAMES_PER_SAMPLE)
        return JFR_OK;
    return jfr_fail(err, JFR_LIMIT,
                    "the output would hold %" PRIu64 " frames in only %zu stacks; "
                    "html and otlp store each stack once",
                    frames, series->samples.count);
}

static const char *unit_word(profile_unit unit)
{
    if (unit == UNIT_NANOSECONDS)
        return "nanoseconds";
    return unit == UNIT_BYTES || unit == UNIT_SAMPLED_BYTES ? "bytes" : "count";
}

series_measures measures_of(const profile *model, profile_kind kind)
{
    const profile_series *series = &model->series[kind];
    int64_t count = 0, total = 0;
    bool counts_are_totals = series->samples.count > 0;
    JFR_VEC_FOR_EACH (sample, &series->samples) {
        count = add_clamped(count, sample->count);
        total = add_clamped(total, sample->total);
        counts_are_totals &= sample->count == sample->total;
    }
    measure counted = {kind_definition_of(kind)->count_type, "count"};
    series_measures measures = {.count = counted, .period_measure = counted, .period = 1};
    if (series->unit == UNIT_SAMPLES)
        return measures;
    /* The sizes of the sampled objects must not be mistaken for an estimate of all. */
    const char *type =
        series->unit == UNIT_SAMPLED_BYTES ? "sampled_space" : kind_definition_of(kind)->total_type;
    measures.total = (measure){type, unit_word(series->unit)};
    if (counts_are_totals && series->unit != UNIT_PLAIN)
        measures.count = (measure){0};
    if (series->period > 0 || kind_definition_of(kind)->is_sampled || !measures.count.type) {
        /* Where the sampler throttles itself, the period is the mean that it arrived at. */
        int64_t mean = count > 0 ? total / count : 0;
        measures.period_measure = measures.total;
        measures.period = series->period > 0 ? series->period : JFR_MAX(mean, 1);
    }
    return measures;
}
