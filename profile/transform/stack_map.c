#include "profile/transform/stack_map.h"

typedef struct {
    profile *model;
    stack_mapper *mapper;
    void *context;
    uint32_t *new_stacks; /* By old stack; 0 until known. */
    JFR_VEC(profile_frame) frames;
    jfr_buffer old_frames;
} stack_map;

void rewrite_samples(profile *model, bool (*rewrite)(void *context, profile_sample *sample),
                     void *context)
{
    for (profile_kind kind = 0; kind < KIND_COUNT && !model->failed; kind++)
        profile_rewrite(model, kind, rewrite, context);
}

static bool give_new_stack(void *context, profile_sample *sample)
{
    stack_map *map = context;
    uint32_t *new_stack = &map->new_stacks[sample->key.stack];
    if (*new_stack == 0) {
        profile_stack old = profile_stack_at(map->model, sample->key.stack, &map->old_frames);
        if (map->old_frames.failed || !jfr_vec_reserve(&map->frames, old.depth + 1)) {
            map->model->failed = true;
            return false;
        }
        uint32_t depth = map->mapper(map->context, old, map->frames.items);
        /* A new root lies below the inferred frames, and may follow from them. */
        uint32_t inferred = old.inferred_depth ? old.inferred_depth + depth - old.depth : 0;
        *new_stack = profile_add_inferred_stack(
            map->model, (profile_stack){map->frames.items, depth, (uint16_t)inferred});
    }
    sample->key.stack = *new_stack;
    return *new_stack != 0;
}

void map_stacks(profile *model, stack_mapper *mapper, void *context)
{
    stack_map map = {.model = model, .mapper = mapper, .context = context};
    map.new_stacks = calloc(profile_stack_count(model), sizeof *map.new_stacks);
    if (map.new_stacks)
        rewrite_samples(model, give_new_stack, &map);
    else
        model->failed = true;
    free(map.new_stacks);
    jfr_vec_free(&map.frames);
    jfr_buffer_free(&map.old_frames);
}
