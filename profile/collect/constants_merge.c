/* Gives a chunk's constants the model's numbers. */
#include "profile/collect/constants.h"

static void merge_texts(profile *model, const chunk_constants *constants, name_style style,
                        uint32_t *numbers)
{
    jfr_buffer styled = {0};
    name_style dotted = style;
    dotted.dot = true;
    for (size_t at = 1; at < constants->texts.count; at++) {
        local_text local = constants->texts.items[at];
        if (local.role != TEXT_PLAIN) {
            styled.size = 0;
            put_class_name(&styled, local.text, local.role == TEXT_OBJECT_CLASS ? dotted : style);
            local.text = jfr_buffer_string(&styled);
        }
        numbers[at] = profile_add_string(model, local.text);
    }
    model->failed |= styled.failed;
    jfr_buffer_free(&styled);
}

static stack_addition renumbered(local_stack stack, const constant_numbers *numbers)
{
    uint32_t own = stack.depth - stack.shared;
    for (uint32_t at = 0; at < own; at++)
        stack.frames[at] = frame_of(numbers->locations[frame_location(stack.frames[at])],
                                    frame_type_of(stack.frames[at]));
    return (stack_addition){numbers->stacks[stack.base], stack.shared, {stack.frames, own, 0}};
}

/* A batch ends before a stack whose base is in it, and so has no number yet. */
static void merge_stacks(profile *model, chunk_constants *constants,
                         const constant_numbers *numbers)
{
    const local_stack *stacks = constants->stacks.items;
    for (size_t first = 1, at = 1; first < constants->stacks.count && !model->failed; first = at) {
        size_t end = JFR_MIN(first + STACKS_PER_BATCH, constants->stacks.count);
        stack_addition batch[STACKS_PER_BATCH];
        for (; at < end && stacks[at].base < first; at++)
            batch[at - first] = renumbered(stacks[at], numbers);
        model->failed |=
            !stack_tree_add(&model->stacks, batch, at - first, numbers->stacks + first);
    }
}

bool merge_constants(profile *model, chunk_constants *constants, name_style style,
                     constant_numbers *numbers)
{
    *numbers = (constant_numbers){calloc(constants->texts.count, sizeof(uint32_t)),
                                  calloc(constants->locations.count, sizeof(uint32_t)),
                                  calloc(constants->stacks.count, sizeof(uint32_t)),
                                  calloc(constants->threads.count, sizeof(uint32_t))};
    if (!numbers->texts || !numbers->locations || !numbers->stacks || !numbers->threads)
        return false;
    merge_texts(model, constants, style, numbers->texts);
    for (size_t at = 1; at < constants->locations.count; at++) {
        profile_location location = constants->locations.items[at];
        if (location.method_name == 0)
            continue;
        location.class_name = numbers->texts[location.class_name];
        location.method_name = numbers->texts[location.method_name];
        numbers->locations[at] = profile_add_location(model, location);
    }
    for (size_t at = 1; at < constants->threads.count; at++) {
        profile_thread thread = constants->threads.items[at];
        thread.name = numbers->texts[thread.name];
        numbers->threads[at] = profile_add_thread(model, thread);
    }
    merge_stacks(model, constants, numbers);
    return !model->failed;
}

void constant_numbers_free(constant_numbers *numbers)
{
    free(numbers->texts);
    free(numbers->locations);
    free(numbers->stacks);
    free(numbers->threads);
}
