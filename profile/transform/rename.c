/* Gives frames from text the names that frames from a recording get while they are read. */
#include "profile/transform/stack_map.h"
#include "profile/transform/transform.h"

typedef struct {
    profile *model;
    name_style style;
    uint32_t *new_sites; /* By old site; 0 until known. */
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
        uint32_t *new_site = &run->new_sites[frame_site(old.frames[at])];
        if (*new_site == 0) {
            profile_site site = *profile_site_at(run->model, frame_site(old.frames[at]));
            if (site.class_name)
                site.class_name = restyled(run, site.class_name);
            *new_site = profile_add_site(run->model, site);
        }
        frames[at] = frame_of(*new_site, frame_type_of(old.frames[at]));
    }
    return old.depth;
}

static bool rename_object_class(void *context, profile_sample *sample)
{
    rename_run *run = context;
    profile_frame frame = sample->key.object_class;
    if (frame == NO_FRAME)
        return true;
    profile_site site = *profile_site_at(run->model, frame_site(frame));
    site.method_name = restyled(run, site.method_name);
    sample->key.object_class = frame_of(profile_add_site(run->model, site), frame_type_of(frame));
    return true;
}

void restyle_classes(profile *model, name_style style)
{
    if (!style.dot && !style.simple && !style.norm)
        return;
    rename_run run = {.model = model, .style = style};
    run.new_sites = calloc(jfr_interner_count(&model->sites), sizeof *run.new_sites);
    if (run.new_sites)
        map_stacks(model, rename_stack, &run);
    run.style.dot = true;
    rewrite_samples(model, rename_object_class, &run);
    model->failed |= !run.new_sites || run.name.failed;
    free(run.new_sites);
    jfr_buffer_free(&run.name);
}
