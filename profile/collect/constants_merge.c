/* Gives a chunk's constants the model's numbers. */
#include "profile/collect/constants.h"

enum {
    WASTE_DIVISOR = 8, /* Repeats may take this part of the stacks' memory, and one chunk's more. */
    SMALLEST_TAKEN_BYTES = 1 << 20, /* Less is quickly copied, and may be mostly unused room. */
};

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

static void renumber_frames(local_stack stack, const uint32_t *locations)
{
    for (profile_frame *frame = stack.frames; frame && frame < stack.frames + stack.depth; frame++)
        *frame = frame_of(locations[frame_location(*frame)], frame_type_of(*frame));
}

/* While nearly all stacks are new, the model takes their memory over and spares the copy. */
static void merge_stacks(profile *model, chunk_constants *constants,
                         const constant_numbers *numbers)
{
    jfr_interner *stacks = &model->stacks;
    bool takes_memory = constants->frames.total_bytes >= SMALLEST_TAKEN_BYTES &&
                        model->repeated_stack_bytes <= stacks->copies.total_bytes / WASTE_DIVISOR;
    if (takes_memory)
        jfr_arena_take(&stacks->copies, &constants->frames);
    for (size_t first = 1; first < constants->stacks.count; first += JFR_INTERN_BATCH) {
        size_t count = JFR_MIN(JFR_INTERN_BATCH, constants->stacks.count - first);
        jfr_string keys[JFR_INTERN_BATCH];
        for (size_t at = 0; at < count; at++) {
            local_stack stack = constants->stacks.items[first + at];
            renumber_frames(stack, numbers->locations);
            keys[at] = (jfr_string){(const char *)stack.frames, stack.depth * sizeof *stack.frames};
        }
        uint32_t *batch = numbers->stacks + first;
        model->failed |= !jfr_intern_batch(stacks, keys, count, takes_memory, batch);
        for (size_t at = 0; at < count && takes_memory; at++) {
            if (jfr_interner_key(stacks, batch[at]).data != keys[at].data)
                model->repeated_stack_bytes += keys[at].size;
        }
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
