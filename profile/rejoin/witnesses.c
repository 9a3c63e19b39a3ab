#include "profile/rejoin/witnesses.h"

enum {
    SAMPLED_WITNESSES = 4096,
    /* Beside the sample, each location and each thread gets this many witnesses if it can. */
    MIN_WITNESSES = 2,
};

bool stack_is_truncated(const profile *model, profile_stack stack)
{
    const profile_location *root = profile_location_at(model, frame_location(stack.frames[0]));
    return stack.depth > 1 && root->class_name == 0 &&
           jfr_string_is(profile_string_at(model, root->method_name), TRUNCATED_ROOT);
}

witness witness_of(overlap_index *index, profile_stack stack, uint32_t thread)
{
    witness made = {stack.frames, stack.depth, thread, JFR_ABSENT, 0};
    if (stack_is_truncated(index->model, stack))
        made.context = overlaps_add_context(index, ++made.frames, --made.depth);
    return made;
}

typedef struct {
    overlap_index *index;
    jfr_idmap numbers;  /* Of witnesses, by stack and thread. */
    uint8_t *locations; /* How often each is in a witness, up to MIN_WITNESSES. */
    uint8_t *threads;   /* The same for whole witnesses. */
} selection;

static bool adds_something_rare(const selection *chosen, const thread_stack *candidate)
{
    const profile *model = chosen->index->model;
    profile_stack stack = profile_stack_at(model, candidate->stack, &chosen->index->scratch);
    if (chosen->threads[candidate->thread] < MIN_WITNESSES && !stack_is_truncated(model, stack))
        return true;
    for (uint32_t at = 0; at + 1 < stack.depth; at++) {
        if (chosen->locations[frame_location(stack.frames[at])] < MIN_WITNESSES)
            return true;
    }
    return false;
}

static void add_witness(selection *chosen, const thread_stack *candidate, double weight)
{
    overlap_index *index = chosen->index;
    uint64_t key = (uint64_t)candidate->stack << 32 | candidate->thread;
    uint32_t number = jfr_idmap_get(&chosen->numbers, key);
    if (number != JFR_ABSENT) {
        index->witnesses.items[number].weight += (float)weight;
        return;
    }
    profile_stack stack = profile_stack_at(index->model, candidate->stack, &index->scratch);
    stack.frames = (const void *)jfr_arena_copy(&index->witness_frames, stack.frames,
                                                stack.depth * sizeof *stack.frames);
    if (!stack.frames) {
        index->failed = true;
        return;
    }
    witness added = witness_of(index, stack, candidate->thread);
    added.weight = (float)weight;
    index->failed |= !jfr_idmap_put(&chosen->numbers, key, (uint32_t)index->witnesses.count) ||
                     !jfr_vec_push(&index->witnesses, added);
    uint8_t *count = &chosen->threads[added.thread];
    *count += *count < MIN_WITNESSES && added.context == JFR_ABSENT;
    for (uint32_t at = 0; at < stack.depth; at++) {
        count = &chosen->locations[frame_location(stack.frames[at])];
        *count += *count < MIN_WITNESSES;
    }
}

/* Systematic sampling: of the light candidates, one stands for each `step` of their weight. */
void choose_witnesses(overlap_index *index, const thread_stacks *candidates)
{
    selection chosen = {index, .locations = calloc(jfr_interner_count(&index->model->locations), 1),
                        .threads = calloc(jfr_interner_count(&index->model->threads), 1)};
    index->failed |= !chosen.locations || !chosen.threads;
    double step = 0, passed = 0;
    if (candidates->count > SAMPLED_WITNESSES) {
        JFR_VEC_FOR_EACH (candidate, candidates)
            step += (double)candidate->count / SAMPLED_WITNESSES;
    }
    for (size_t at = 0; at < candidates->count && !index->failed; at++) {
        const thread_stack *candidate = &candidates->items[at];
        double weight = (double)candidate->count;
        if (weight >= step || adds_something_rare(&chosen, candidate)) {
            add_witness(&chosen, candidate, weight);
        } else if ((passed += weight) >= step) {
            passed -= step;
            add_witness(&chosen, candidate, step);
        }
    }
    jfr_idmap_free(&chosen.numbers);
    free(chosen.locations);
    free(chosen.threads);
}
