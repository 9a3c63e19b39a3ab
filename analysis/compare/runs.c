#include "analysis/compare/runs.h"

#include "profile/names.h"

typedef struct {
    run_set *set;
    const profile *model;
    uint32_t *methods;             /* By location: one more than its number, or 0. */
    uint32_t *stacks;              /* The same by the model's stack. */
    JFR_VEC(uint32_t) last_stacks; /* By method: the latest stack that had it. */
    JFR_VEC(uint32_t) path;
    jfr_buffer name;
} run_reading;

static uint32_t method_of(run_reading *reading, profile_frame frame)
{
    uint32_t *known = &reading->methods[frame_location(frame)];
    if (*known != 0)
        return *known - 1;
    /* Lines move between the two versions of a program, so those of text are left out. */
    reading->name.size = 0;
    put_method_name(&reading->name, reading->model, frame_location(frame));
    uint32_t method = jfr_intern(&reading->set->methods, jfr_buffer_string(&reading->name).data,
                                 reading->name.size);
    while (method != JFR_ABSENT && reading->last_stacks.count <= method) {
        if (!jfr_vec_push(&reading->last_stacks, 0))
            return JFR_ABSENT;
    }
    *known = method + 1;
    return method;
}

static uint32_t stack_of(run_reading *reading, uint32_t number)
{
    if (reading->stacks[number] != 0)
        return reading->stacks[number] - 1;
    stack_walk walk = stack_walk_of(&reading->model->stacks, number);
    reading->path.count = 0;
    for (profile_frame frame; stack_walk_next(&walk, &frame);) {
        uint32_t method = method_of(reading, frame);
        if (method >= reading->last_stacks.count)
            return JFR_ABSENT;
        if (reading->last_stacks.items[method] != number && !jfr_vec_push(&reading->path, method))
            return JFR_ABSENT;
        reading->last_stacks.items[method] = number;
    }
    uint32_t interned = jfr_intern(&reading->set->stacks, reading->path.items,
                                   reading->path.count * sizeof *reading->path.items);
    reading->stacks[number] = interned + 1;
    return interned;
}

static int64_t selected_duration(const profile *model)
{
    int64_t start = JFR_MAX(model->start_ns, model->from_ns);
    return JFR_MAX(subtract_clamped(JFR_MIN(model->end_ns, model->to_ns), start), 0);
}

bool run_set_add(run_set *set, run_side side, const profile *model, profile_kind kind, int64_t work)
{
    const profile_series *series = &model->series[kind];
    run_info run = {side, series->unit, work, selected_duration(model), 0, 0};
    run_reading reading = {
        set, model, .methods = calloc(jfr_interner_count(&model->locations), sizeof(uint32_t)),
        .stacks = calloc(profile_stack_count(model), sizeof(uint32_t))};
    bool ok = reading.methods && reading.stacks;
    for (size_t at = 0; ok && at < series->samples.count; at++) {
        const profile_sample *sample = &series->samples.items[at];
        if (sample->count <= 0)
            continue;
        run_sample added = {stack_of(&reading, sample->key.stack), (uint32_t)set->runs.count,
                            (double)sample->count, (double)sample->total};
        ok = added.stack != JFR_ABSENT && jfr_vec_push(&set->samples, added);
        run.samples += added.count;
        run.total += added.total;
    }
    ok = ok && !reading.name.failed && jfr_vec_push(&set->runs, run);
    set->run_counts[side] += ok;
    free(reading.methods);
    free(reading.stacks);
    jfr_vec_free(&reading.last_stacks);
    jfr_vec_free(&reading.path);
    jfr_buffer_free(&reading.name);
    return ok;
}

void run_set_free(run_set *set)
{
    jfr_interner_free(&set->methods);
    jfr_interner_free(&set->stacks);
    jfr_vec_free(&set->runs);
    jfr_vec_free(&set->samples);
}

profile_unit run_set_unit(const run_set *set)
{
    const run_info *first = NULL;
    JFR_VEC_FOR_EACH (run, &set->runs) {
        if (run->samples == 0)
            continue;
        first = first ? first : run;
        if (run->unit != first->unit || run->total == 0)
            return UNIT_SAMPLES;
    }
    return first ? first->unit : UNIT_SAMPLES;
}
