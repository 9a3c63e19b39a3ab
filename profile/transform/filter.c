/* --include and --exclude. Each name is matched once, and each stack judged once. */
#include "profile/transform/pattern.h"
#include "profile/transform/stack_map.h"
#include "profile/transform/transform.h"

enum {
    KNOWN = 1,
    INCLUDED = 2,
    EXCLUDED = 4,
};

typedef struct {
    profile *model;
    const frame_filter *filter;
    pattern **patterns; /* Those to include, then those to exclude. */
    size_t pattern_count;
    uint8_t *locations, *stacks, *threads; /* The verdicts. */
    jfr_buffer name;
    jfr_error failure;
} filter_run;

static uint8_t judge_name(filter_run *run)
{
    uint8_t verdict = KNOWN;
    for (size_t at = 0; at < run->pattern_count && run->failure.status == JFR_OK; at++) {
        bool matches;
        pattern_match(run->patterns[at], jfr_buffer_string(&run->name), &matches, &run->failure);
        if (matches)
            verdict |= at < run->filter->include.count ? INCLUDED : EXCLUDED;
    }
    run->name.size = 0;
    return verdict;
}

static uint8_t judge_frame(filter_run *run, profile_frame frame)
{
    uint32_t location = frame_location(frame);
    if (!run->locations[location]) {
        profile_location shown = *profile_location_at(run->model, location);
        if (!run->filter->lines)
            shown.line = shown.bci = 0;
        put_location_name(&run->name, run->model, profile_add_location(run->model, shown));
        run->locations[location] = judge_name(run);
    }
    return run->locations[location];
}

static bool passes(void *context, profile_sample *sample)
{
    filter_run *run = context;
    const sample_key *key = &sample->key;
    if (!run->stacks[key->stack]) {
        profile_stack stack = profile_stack_at(run->model, key->stack);
        for (uint32_t at = 0; at < stack.depth; at++)
            run->stacks[key->stack] |= judge_frame(run, stack.frames[at]);
    }
    unsigned verdict = run->stacks[key->stack];
    if (key->object_class != NO_FRAME)
        verdict |= judge_frame(run, key->object_class);
    if (run->filter->threads && key->thread) {
        if (!run->threads[key->thread]) {
            put_thread_name(&run->name, run->model, key->thread);
            run->threads[key->thread] = judge_name(run);
        }
        verdict |= run->threads[key->thread];
    }
    return !(verdict & EXCLUDED) && ((verdict & INCLUDED) || run->filter->include.count == 0);
}

static jfr_status compile_all(filter_run *run, jfr_text_list list, jfr_error *err)
{
    for (size_t at = 0; at < list.count; at++)
        JFR_TRY(pattern_compile(&run->patterns[run->pattern_count++], list.items[at], err));
    return JFR_OK;
}

static jfr_status run_filter(filter_run *run, jfr_arena *memory, jfr_error *err)
{
    const frame_filter *filter = run->filter;
    profile *model = run->model;
    run->patterns = jfr_arena_zeroed(memory, filter->include.count + filter->exclude.count,
                                     sizeof *run->patterns);
    run->locations = jfr_arena_zeroed(memory, jfr_interner_count(&model->locations), 1);
    run->stacks = jfr_arena_zeroed(memory, jfr_interner_count(&model->stacks), 1);
    run->threads = jfr_arena_zeroed(memory, jfr_interner_count(&model->threads), 1);
    if (!run->patterns || !run->locations || !run->stacks || !run->threads)
        return jfr_fail_nomem(err);
    JFR_TRY(compile_all(run, filter->include, err));
    JFR_TRY(compile_all(run, filter->exclude, err));
    rewrite_samples(model, passes, run);
    if (model->failed || run->name.failed)
        return jfr_fail_nomem(err);
    return jfr_error_copy(err, &run->failure);
}

jfr_status filter_frames(profile *model, const frame_filter *filter, jfr_error *err)
{
    if (filter->include.count + filter->exclude.count == 0)
        return JFR_OK;
    filter_run run = {.model = model, .filter = filter};
    jfr_arena memory = {0};
    jfr_status status = run_filter(&run, &memory, err);
    for (size_t at = 0; at < run.pattern_count; at++)
        pattern_free(run.patterns[at]);
    jfr_buffer_free(&run.name);
    jfr_arena_free(&memory);
    return status;
}
