/* --skip and --grain. */
#include "profile/transform/stack_map.h"
#include "profile/transform/transform.h"

#include <math.h>

typedef struct {
    profile *model;
    uint64_t count;
    bool threads;
    jfr_buffer frames;
} skip_run;

static bool skip_in_sample(void *context, profile_sample *sample)
{
    skip_run *run = context;
    sample_key *key = &sample->key;
    uint64_t count = run->count;
    if (run->threads && key->thread) {
        key->thread = 0;
        count--;
    }
    profile_stack stack = profile_stack_at(run->model, key->stack, &run->frames);
    if (count < stack.depth) {
        stack.frames += count;
        stack.depth -= (uint32_t)count;
        stack.inferred_depth -= (uint16_t)JFR_MIN(count, stack.inferred_depth);
        key->stack = profile_add_inferred_stack(run->model, stack);
    } else if (count == stack.depth && key->object_class != NO_FRAME) {
        key->stack = profile_add_stack(run->model, &key->object_class, 1);
        key->object_class = NO_FRAME;
    } else {
        return false;
    }
    return key->stack != 0;
}

void skip_frames(profile *model, uint64_t count, bool threads)
{
    skip_run run = {model, count, threads, {0}};
    if (count > 0)
        rewrite_samples(model, skip_in_sample, &run);
    model->failed |= run.frames.failed;
    jfr_buffer_free(&run.frames);
}

typedef struct {
    long double grain;
    long double seen[2], kept[2]; /* One for each side of a diff. */
} coarsen_run;

static int64_t clamped(long double value)
{
    return fabsl(value) < 0x1p63L ? (int64_t)value : value < 0 ? INT64_MIN : INT64_MAX;
}

/* The remainder of a count divided by `grain` carries over to the next sample, so the sum stays
 * right. */
static bool coarsen_sample(void *context, profile_sample *sample)
{
    coarsen_run *run = context;
    size_t side = sample->key.process != 0;
    if (sample->count <= 0)
        return false;
    run->seen[side] += (long double)sample->count;
    long double count = floorl(run->seen[side] / run->grain + 1e-6L) - run->kept[side];
    run->kept[side] += count;
    sample->total = clamped(roundl((long double)sample->total * count / sample->count));
    sample->count = clamped(count);
    return sample->count > 0;
}

void coarsen_samples(profile *model, double grain)
{
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        profile_series *series = &model->series[kind];
        series->truncated_count = clamped((long double)series->truncated_count / grain);
        profile_rewrite(model, kind, coarsen_sample, &(coarsen_run){.grain = grain});
    }
}
