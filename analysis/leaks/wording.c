#include "analysis/leaks/wording.h"

#include <inttypes.h>

enum {
    STEPS_AT_EACH_END = 6
};

const char *trend_name(trend_kind trend)
{
    return trend == TREND_GROWING ? "growing" : trend == TREND_STABLE ? "stable" : "recent";
}

void put_leak_frame(jfr_buffer *out, const leak_analysis *analysis, leak_frame frame)
{
    jfr_buffer_put_string(out, leaks_string(analysis, frame.method));
    if (frame.line > 0)
        jfr_buffer_printf(out, ":%" PRId32, frame.line);
}

leak_frame site_frame(leak_stack stack)
{
    size_t at = first_frame_from(stack, ORIGIN_LIBRARY);
    return stack.frames[at < stack.depth ? at : 0];
}

size_t frames_to_show(leak_stack stack, size_t wanted)
{
    size_t application = first_frame_from(stack, ORIGIN_APPLICATION);
    if (application < stack.depth && application >= wanted)
        return application + 1;
    return JFR_MIN(wanted, stack.depth);
}

void put_step(jfr_buffer *out, const leak_analysis *analysis, const path_step *step)
{
    jfr_buffer_put_string(out, leaks_string(analysis, step->text));
    if (step->thread_name)
        jfr_buffer_printf(out, " of thread \"%s\"", leaks_string(analysis, step->thread_name).data);
    if (step->repeats > 1)
        jfr_buffer_printf(out, " (x%" PRIu32 ")", step->repeats);
}

void put_steps(jfr_buffer *out, const leak_analysis *analysis, leak_path path, size_t from,
               size_t to)
{
    for (size_t at = from; at < to; at++) {
        jfr_buffer_put_text(out, at > from ? " -> " : "");
        if (at == from + STEPS_AT_EACH_END && to - at > STEPS_AT_EACH_END + 1) {
            jfr_buffer_printf(out, "(%zu more) -> ", to - STEPS_AT_EACH_END - at);
            at = to - STEPS_AT_EACH_END;
        }
        put_step(out, analysis, &path.steps[at]);
    }
}
