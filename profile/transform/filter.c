/* Keeps or drops samples by their frames. Each name is matched once, and each stack tested once. */
#include "base/diagnostics.h"
#include "base/nearest.h"
#include "profile/transform/pattern.h"
#include "profile/transform/stack_map.h"
#include "profile/transform/transform.h"

enum {
    KNOWN = 1,
    INCLUDED = 2,
    EXCLUDED = 4,
};

typedef struct {
    const char *text;
    pattern *compiled;
    bool has_matched;
    jfr_buffer example;   /* While it has not: the shortest name that contains its text, */
    nearest_word nearest; /* or the one that is spelled most like it. */
    jfr_buffer nearest_name;
} filter_pattern;

typedef struct {
    profile *model;
    const frame_filter *filter;
    filter_pattern *patterns; /* Those to include, then those to exclude. */
    size_t pattern_count;
    uint8_t *locations, *stacks, *threads; /* The verdicts. */
    jfr_buffer frames;
    jfr_buffer name;
    jfr_error failure;
} filter_run;

static void look_for_a_near_miss(filter_pattern *each, const char *name)
{
    if (strstr(name, each->text) &&
        (each->example.size == 0 || strlen(name) < each->example.size)) {
        each->example.size = 0;
        jfr_buffer_printf(&each->example, "%s", name);
    }
    nearest_word_consider(&each->nearest, name);
    if (each->nearest.best == name) {
        each->nearest_name.size = 0;
        jfr_buffer_printf(&each->nearest_name, "%s", name);
        each->nearest.best = "";
    }
}

static void note_unmatched(const jfr_listener *listener, filter_pattern *each)
{
    if (each->example.size)
        diagnose_note(listener, "unmatched-filter",
                      "'%s' matches no frame's whole name; '.*%s.*' would match %s", each->text,
                      each->text, jfr_buffer_text(&each->example));
    else if (each->nearest_name.size)
        diagnose_note(listener, "unmatched-filter", "'%s' matches no frame; did you mean %s?",
                      each->text, jfr_buffer_text(&each->nearest_name));
    else
        diagnose_note(listener, "unmatched-filter", "'%s' matches no frame", each->text);
}

static uint8_t judge_name(filter_run *run)
{
    uint8_t verdict = KNOWN;
    for (size_t at = 0; at < run->pattern_count && run->failure.status == JFR_OK; at++) {
        bool matches;
        filter_pattern *each = &run->patterns[at];
        pattern_match(each->compiled, jfr_buffer_string(&run->name), &matches, &run->failure);
        if (matches)
            verdict |= at < run->filter->include.count ? INCLUDED : EXCLUDED;
        each->has_matched |= matches;
        if (!each->has_matched)
            look_for_a_near_miss(each, jfr_buffer_text(&run->name));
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
        profile_stack stack = profile_stack_at(run->model, key->stack, &run->frames);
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
    for (size_t at = 0; at < list.count; at++) {
        filter_pattern *each = &run->patterns[run->pattern_count++];
        *each = (filter_pattern){.text = list.items[at],
                                 .nearest = nearest_to(jfr_string_of(list.items[at]))};
        JFR_TRY(pattern_compile(&each->compiled, each->text, err));
    }
    return JFR_OK;
}

static jfr_status run_filter(filter_run *run, jfr_arena *memory, jfr_error *err)
{
    const frame_filter *filter = run->filter;
    profile *model = run->model;
    run->patterns = jfr_arena_zeroed(memory, filter->include.count + filter->exclude.count,
                                     sizeof *run->patterns);
    run->locations = jfr_arena_zeroed(memory, jfr_interner_count(&model->locations), 1);
    run->stacks = jfr_arena_zeroed(memory, profile_stack_count(model), 1);
    run->threads = jfr_arena_zeroed(memory, jfr_interner_count(&model->threads), 1);
    if (!run->patterns || !run->locations || !run->stacks || !run->threads)
        return jfr_fail_nomem(err);
    JFR_TRY(compile_all(run, filter->include, err));
    JFR_TRY(compile_all(run, filter->exclude, err));
    rewrite_samples(model, passes, run);
    if (model->failed || run->name.failed || run->frames.failed)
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
    for (size_t at = 0; at < run.pattern_count; at++) {
        filter_pattern *each = &run.patterns[at];
        if (filter->has_matched)
            each->has_matched = filter->has_matched[at] |= each->has_matched;
        if (status == JFR_OK && !each->has_matched && filter->listener)
            note_unmatched(filter->listener, each);
        pattern_free(each->compiled);
        jfr_buffer_free(&each->example);
        jfr_buffer_free(&each->nearest_name);
    }
    jfr_buffer_free(&run.name);
    jfr_buffer_free(&run.frames);
    jfr_arena_free(&memory);
    return status;
}
