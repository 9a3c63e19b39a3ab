/* Gives frames from text the names that frames from a recording get while they are read. */
#include "profile/transform/stack_map.h"
#include "profile/transform/transform.h"

typedef struct {
    profile *model;
    name_style style;
    uint32_t *new_locations; /* By old location; 0 until known. */
    jfr_buffer name;
} rename_run;

static uint32_t restyled(rename_run *run, uint32_t class_name)
{
    run->name.size = 0;
    put_class_name(&run->name, profile_string_at(run->model, class_name), run->style);
    return profile_add_string(run->model, jfr_buffer_string(&run->name));
}

static uint32_t rename_stack(void *context, profile_stack old, profile_frame *frames)
{
    rename_run *run = context;
    for (uint32_t at = 0; at < old.depth; at++) {
        uint32_t *new_location = &run->new_locations[frame_location(old.frames[at])];
        if (*new_location == 0) {
            profile_location location =
                *profile_location_at(run->model, frame_location(old.frames[at]));
            if (location.class_name)
                location.class_name = restyled(run, location.class_name);
            *new_location = profile_add_location(run->model, location);
        }
        frames[at] = frame_of(*new_location, frame_type_of(old.frames[at]));
    }
    return old.depth;
}

static bool rename_object_class(void *context, profile_sample *sample)
{
    rename_run *run = context;
    profile_frame frame = sample->key.object_class;
    if (frame == NO_FRAME)
        return true;
    profile_location location = *profile_location_at(run->model, frame_location(frame));
    location.method_name = restyled(run, location.method_name);
    sample->key.object_class =
        frame_of(profile_add_location(run->model, location), frame_type_of(frame));
    return true;
}

void restyle_classes(profile *model, name_style style)
{
    if (!style.dot && !style.simple && !style.norm)
        return;
    rename_run run = {.model = model, .style = style};
    run.new_locations = calloc(jfr_interner_count(&model->locations), sizeof *run.new_locations);
    if (run.new_locations)
        map_stacks(model, rename_stack, &run);
    run.style.dot = true;
    rewrite_samples(model, rename_object_class, &run);
    model->failed |= !run.new_locations || run.name.failed;
    free(run.new_locations);
    jfr_buffer_free(&run.name);
}
