/* Merging text with recordings, and the two sides of a diff, into one model. */
#include "profile/transform/stack_map.h"
#include "profile/transform/transform.h"

static const uint32_t base_mark = UINT32_MAX;

static bool drop_sample(void *context, profile_sample *sample)
{
    (void)context;
    (void)sample;
    return false;
}

void keep_kinds(profile *model, unsigned kinds)
{
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!(kinds & KIND_BIT(kind)))
            profile_rewrite(model, kind, drop_sample, NULL);
    }
}

void adopt_text(profile *model, profile_kind kind, bool total)
{
    profile_series *series = &model->series[kind];
    const profile_series *text = &model->series[KIND_TEXT];
    if (kind == KIND_TEXT || text->samples.count == 0)
        return;
    if (!total) {
        series->unit = UNIT_SAMPLES;
        series->period = 0;
    } else {
        series->unit = series->samples.count > 0 ? series->unit : kind_definition_of(kind)->unit;
        series->truncated_count = 0;
    }
    JFR_VEC_FOR_EACH (sample, &series->samples)
        sample->count = sample->total = total ? sample->total : sample->count;
    JFR_VEC_FOR_EACH (sample, &text->samples)
        profile_add_sample(model, kind, &sample->key, sample->count, sample->total);
    keep_kinds(model, ~KIND_BIT(KIND_TEXT));
}

static bool mark_as_base(void *context, profile_sample *sample)
{
    (void)context;
    sample->key.process = base_mark;
    return true;
}

static bool number_sides(void *context, profile_sample *sample)
{
    (void)context;
    sample->key.process = sample->key.process != base_mark;
    return true;
}

void diff_end_base(profile *model)
{
    rewrite_samples(model, mark_as_base, NULL);
}

void diff_end_new(profile *model)
{
    rewrite_samples(model, number_sides, NULL);
}
