#include "profile/rejoin/rejoin.h"

#include "profile/rejoin/roots.h"
#include "profile/rejoin/witnesses.h"

#include <math.h>

enum {
    /* A sample is split into a part for each such fraction of its kind, as far as its count goes.
     * That bounds both the error of the shares and the number of new stacks. */
    PARTS_PER_KIND = 8192,
    MAX_PARTS = 2000,
};

/* A sample with a truncated stack. */
typedef struct {
    profile_kind kind;
    uint32_t sample;
    uint32_t context;
    uint32_t part_count;
} cut_sample;

typedef struct {
    double all, truncated, rejoined;
} kind_counts;

typedef struct {
    profile *model;
    const rejoin_options *options;
    unsigned side;
    overlap_index index;
    root_finder *finder;
    JFR_VEC(cut_sample) cut; /* By kind, and then by sample. */
    JFR_VEC(profile_frame) frames;
    JFR_VEC(uint32_t) part_stacks;
    kind_counts counts[KIND_COUNT];
} rejoin_run;

static bool is_on_side(const rejoin_run *run, const profile_sample *sample)
{
    return !run->options->is_diff || (sample->key.process != 0) == run->side;
}

static bool list_samples(rejoin_run *run, profile_kind kind, thread_stacks *candidates)
{
    const profile_series *series = &run->model->series[kind];
    kind_counts *counts = &run->counts[kind];
    bool ok = jfr_vec_reserve(candidates, candidates->count + series->samples.count);
    for (uint32_t at = 0; ok && at < series->samples.count; at++) {
        const profile_sample *sample = &series->samples.items[at];
        if (!is_on_side(run, sample) || sample->count <= 0)
            continue;
        candidates->items[candidates->count++] =
            (thread_stack){sample->key.stack, sample->key.thread, sample->count};
        counts->all += (double)sample->count;
        profile_stack stored = profile_stack_at(run->model, sample->key.stack, &run->index.scratch);
        if (!stack_is_truncated(run->model, stored))
            continue;
        counts->truncated += (double)sample->count;
        witness stack = witness_of(&run->index, stored, sample->key.thread);
        ok = jfr_vec_push(&run->cut, (cut_sample){kind, at, stack.context, 0});
    }
    return ok;
}

static bool index_evidence(rejoin_run *run)
{
    thread_stacks candidates = {0};
    bool ok = true;
    /* The stacks of retained objects are paths of references, not of calls. */
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        ok = ok && (kind == KIND_RETAINED || list_samples(run, kind, &candidates));
    JFR_VEC_FOR_EACH (other, run->options->evidence[run->side])
        ok = ok && jfr_vec_push(&candidates, *other);
    if (ok && run->cut.count > 0) {
        choose_witnesses(&run->index, &candidates);
        overlaps_find(&run->index, run->options->jobs);
    }
    jfr_vec_free(&candidates);
    return ok && !run->index.failed;
}

/* Appends a stack for each part of the sample to part_stacks. */
static bool draw_parts(rejoin_run *run, cut_sample *cut)
{
    profile_sample sample = run->model->series[cut->kind].samples.items[cut->sample];
    double count = (double)sample.count;
    double parts = ceil(count / run->counts[cut->kind].all * PARTS_PER_KIND);
    cut->part_count = (uint32_t)fmin(fmin(parts, count), MAX_PARTS);
    profile_stack stored = profile_stack_at(run->model, sample.key.stack, &run->index.scratch);
    witness stack = {stored.frames + 1, stored.depth - 1, sample.key.thread, cut->context, 0};
    if (run->index.scratch.failed ||
        !jfr_vec_reserve(&run->frames, MAX_INFERRED_FRAMES + stack.depth) ||
        !jfr_vec_reserve(&run->part_stacks, run->part_stacks.count + cut->part_count))
        return false;
    profile_frame *recorded = run->frames.items + MAX_INFERRED_FRAMES;
    memcpy(recorded, stack.frames, stack.depth * sizeof *recorded);
    for (uint32_t part = 0; part < cut->part_count; part++) {
        uint32_t inferred = draw_root(run->finder, &stack, recorded), number = sample.key.stack;
        if (inferred != JFR_ABSENT)
            number = profile_add_inferred_stack(
                run->model,
                (profile_stack){recorded - inferred, inferred + stack.depth, (uint16_t)inferred});
        run->part_stacks.items[run->part_stacks.count++] = number;
    }
    return !run->index.failed && !run->model->failed;
}

/* Takes the amounts out of a sample, and adds them to its like with another stack. */
static uint32_t move_to_stack(rejoin_run *run, const cut_sample *cut, uint32_t stack, int64_t count,
                              int64_t total)
{
    profile_sample *from = &run->model->series[cut->kind].samples.items[cut->sample];
    sample_key key = from->key;
    if (stack == key.stack)
        return cut->sample;
    key.stack = stack;
    from->count = subtract_clamped(from->count, count);
    from->total = subtract_clamped(from->total, total);
    run->counts[cut->kind].rejoined += (double)count;
    return profile_add_sample(run->model, cut->kind, &key, count, total);
}

static int64_t share_of(int64_t amount, int64_t part, int64_t whole)
{
    return (int64_t)((__int128_t)amount * part / whole);
}

/* Each part gets the difference of two running sums, so that nothing is lost by rounding. */
static void share_sample(rejoin_run *run, const cut_sample *cut, const uint32_t *stacks)
{
    profile_sample whole = run->model->series[cut->kind].samples.items[cut->sample];
    int64_t count = 0, total = 0;
    for (uint32_t part = 0; part < cut->part_count && !run->model->failed; part++) {
        int64_t next_count = share_of(whole.count, part + 1, cut->part_count);
        int64_t next_total = share_of(whole.total, next_count, whole.count);
        move_to_stack(run, cut, stacks[part], next_count - count, next_total - total);
        count = next_count;
        total = next_total;
    }
}

/* An event stays whole: a sample's events go to its parts in turn. */
static bool share_timed_events(rejoin_run *run, const cut_sample *first, const cut_sample *end)
{
    profile_series *series = &run->model->series[first->kind];
    struct turn {
        const cut_sample *cut;
        size_t first_part, taken;
    } *turns = calloc(series->samples.count, sizeof *turns);
    if (!turns)
        return false;
    size_t part = 0;
    for (const cut_sample *cut = first; cut < end; part += cut++->part_count)
        turns[cut->sample] = (struct turn){cut, part, 0};
    for (size_t at = 0; at < series->timed_events.count && !run->model->failed; at++) {
        profile_timed_event *event = &series->timed_events.items[at];
        struct turn *turn = &turns[event->sample];
        if (!turn->cut)
            continue;
        part = turn->first_part + turn->taken++ % turn->cut->part_count;
        event->sample =
            move_to_stack(run, turn->cut, run->part_stacks.items[part], event->count, event->total);
    }
    free(turns);
    return true;
}

static bool is_not_empty(void *context, profile_sample *sample)
{
    (void)context;
    return sample->count != 0 || sample->total != 0;
}

/* The samples are those of one kind. */
static bool rejoin_kind(rejoin_run *run, cut_sample *first, const cut_sample *end)
{
    bool is_timed = run->model->series[first->kind].timed_events.count > 0;
    run->part_stacks.count = 0;
    for (cut_sample *cut = first; cut < end; cut++) {
        if (!draw_parts(run, cut))
            return false;
        if (!is_timed)
            share_sample(run, cut,
                         run->part_stacks.items + run->part_stacks.count - cut->part_count);
    }
    if (is_timed && !share_timed_events(run, first, end))
        return false;
    profile_rewrite(run->model, first->kind, is_not_empty, NULL);
    return true;
}

/* A share that is not 0 never shows as 0. */
static double shown_percent(double part, double whole)
{
    return part > 0 ? fmax(100 * part / whole, 0.1) : 0;
}

static void note_kind(const rejoin_run *run, profile_kind kind)
{
    const kind_counts *counts = &run->counts[kind];
    const char *side = !run->options->is_diff ? "" : run->side ? " of NEW" : " of BASE";
    jfr_buffer text = {0};
    jfr_buffer_printf(&text, "%.1f%% of the samples%s have inferred roots",
                      shown_percent(counts->rejoined, counts->all), side);
    if (counts->rejoined < counts->truncated)
        jfr_buffer_printf(&text, "; %.1f%% stay under " TRUNCATED_ROOT ", for lack of evidence",
                          shown_percent(counts->truncated - counts->rejoined, counts->all));
    diagnose_kind(run->options->listener, "rejoined", kind == KIND_TEXT ? NULL : kind_name(kind),
                  "%s", jfr_buffer_text(&text));
    jfr_buffer_free(&text);
}

/* Gives whether any stack was truncated. */
static bool rejoin_side(profile *model, const rejoin_options *options, unsigned side)
{
    rejoin_run run = {model, options, side, .index = {.model = model}};
    bool ok = index_evidence(&run);
    size_t count = run.cut.count;
    ok = ok && (count == 0 || (run.finder = root_finder_new(&run.index, options->jobs)));
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        cut_sample *cut = run.cut.items;
        while (end < count && cut[end].kind == cut[first].kind)
            end++;
        ok = rejoin_kind(&run, cut + first, cut + end);
        if (ok)
            note_kind(&run, cut[first].kind);
    }
    model->failed |= !ok || run.index.scratch.failed;
    root_finder_free(run.finder);
    overlaps_free(&run.index);
    jfr_vec_free(&run.cut);
    jfr_vec_free(&run.frames);
    jfr_vec_free(&run.part_stacks);
    return count > 0;
}

void rejoin_stacks(profile *model, const rejoin_options *options)
{
    bool had_truncated = rejoin_side(model, options, 0);
    if (options->is_diff && !model->failed)
        had_truncated |= rejoin_side(model, options, 1);
    if (!had_truncated && !model->failed)
        diagnose_note(options->listener, "nothing-to-rejoin",
                      "no stack is marked as truncated, so no frame is inferred");
}
