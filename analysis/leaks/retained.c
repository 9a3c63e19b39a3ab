/* The live objects as a profile of who holds them. */
#include "analysis/leaks/wording.h"
#include "profile/time_cells.h"

/* Links are left out, or each place in a list would be a tower of its own. */
static uint32_t add_path(profile *model, const leak_analysis *analysis, uint32_t index)
{
    leak_path path = leaks_path(analysis, index);
    profile_frame frames[MAX_PATH_LINKS + 1];
    size_t depth = 0;
    jfr_buffer name = {0};
    if (path.length == 0)
        frames[depth++] = profile_add_named_frame(model, jfr_string_of("[no path]"), FRAME_PLAIN);
    for (const path_step *step = path.steps; step < path.steps + path.length; step++) {
        if (step->kind == STEP_LINK)
            continue;
        name.size = 0;
        jfr_buffer_put_text(&name, step->kind == STEP_ROOT ? "[" : "");
        put_step(&name, analysis, step);
        jfr_buffer_put_text(&name, step->kind == STEP_ROOT ? "]" : "");
        frames[depth++] = profile_add_named_frame(model, jfr_buffer_string(&name), FRAME_PLAIN);
    }
    model->failed |= name.failed;
    jfr_buffer_free(&name);
    return profile_add_stack(model, frames, depth);
}

bool leaks_add_retained(profile *model, const leak_analysis *analysis, name_style style,
                        bool every_snapshot)
{
    bool has_paths = false;
    JFR_VEC_FOR_EACH (group, &analysis->groups)
        has_paths |= group->path != 0;
    if (!has_paths)
        return false;
    profile_series *series = &model->series[KIND_RETAINED];
    series->unit = analysis->weighted ? UNIT_BYTES
                   : analysis->sized  ? UNIT_SAMPLED_BYTES
                                      : UNIT_SAMPLES;
    series->source = profile_add_string(model, jfr_string_of(live_source_name(LIVE_JDK)));
    for (uint32_t process = 0; every_snapshot && process < analysis->processes.count; process++)
        profile_add_snapshot(
            model, KIND_RETAINED,
            (profile_snapshot){latest_snapshot(analysis, process)->time_ns, process});
    jfr_buffer name = {0};
    style.dot = true; /* As the class is written in the other kinds. */
    JFR_VEC_FOR_EACH (sample, &analysis->samples) {
        if (sample->is_direct || (!every_snapshot && !is_in_latest(analysis, sample)))
            continue;
        sample_key key = {.stack = add_path(model, analysis, sample->path)};
        if (every_snapshot) {
            key.time_ns = sample->snapshot_ns;
            key.process = sample->process;
            profile_add_snapshot(model, KIND_RETAINED,
                                 (profile_snapshot){key.time_ns, key.process});
        }
        name.size = 0;
        put_class_name(&name, leaks_string(analysis, sample->class_name), style);
        if (name.size > 0)
            key.object_class =
                profile_add_named_frame(model, jfr_buffer_string(&name), FRAME_INLINED);
        profile_add_sample(model, KIND_RETAINED, &key, 1,
                           analysis->weighted ? sample->weight
                           : analysis->sized  ? sample->size
                                              : 1);
    }
    model->failed |= name.failed;
    jfr_buffer_free(&name);
    return true;
}
