#include "analysis/leaks/wording.h"

#include <inttypes.h>

enum {
    STEPS_AT_EACH_END = 6
};

const char *trend_name(trend_kind trend)
{
    static const char *const names[] = {
        [TREND_GROWING] = "growing",
        [TREND_STABLE] = "stable",
        [TREND_RECENT] = "recent",
        [TREND_UNKNOWN] = "unknown",
    };
    return names[trend];
}

const char *holder_kind_name(holder_kind kind)
{
    static const char *const names[] = {
        [HOLDER_CLASS_LOADERS] = "class loaders",
        [HOLDER_THREAD_LOCAL] = "ThreadLocal",
        [HOLDER_LISTENERS] = "listeners",
        [HOLDER_SESSIONS] = "sessions",
        [HOLDER_QUEUE] = "queue",
        [HOLDER_DIRECT_BUFFERS] = "direct buffers",
    };
    return names[kind];
}

const char *advice_for(const leak_group *group)
{
    static const char *const advice[] = {
        [HOLDER_CLASS_LOADERS] =
            "old copies of the same classes stay loaded, with all their static "
            "fields; remove this reference when the application stops",
        [HOLDER_THREAD_LOCAL] =
            "pooled threads keep their values; call remove() in a finally block",
        [HOLDER_LISTENERS] = "they are added and not removed; pair each addition with a removal",
        [HOLDER_SESSIONS] = "by its name; if they are made faster than they expire, check the "
                            "timeout, and requests "
                            "that make one but keep no cookie",
        [HOLDER_QUEUE] =
            "it is filled faster than it is drained; bound it, or speed up its consumers",
        [HOLDER_DIRECT_BUFFERS] = "their native memory is freed only when they are collected; drop "
                                  "or pool them",
    };
    return is_leak(group) ? advice[group->kind] : NULL;
}

const char *missing_holder_text(const leak_group *group)
{
    if (group->reach == REACH_NO_STRONG_PATH)
        return "no strong path: garbage that awaits collection, or held softly or weakly";
    return group->reach == REACH_NOT_REACHED ? "unknown: the search did not reach them" : NULL;
}

void put_content(jfr_buffer *out, const leak_analysis *analysis, uint32_t class_name,
                 uint32_t stack)
{
    jfr_buffer_put_string(out, leaks_string(analysis, class_name));
    if (stack) {
        jfr_buffer_put_text(out, " from ");
        put_leak_frame(out, analysis, site_frame(leaks_stack(analysis, stack)));
    }
}

void put_group_name(jfr_buffer *out, const leak_analysis *analysis, const leak_group *group)
{
    if (group->holder)
        jfr_buffer_put_string(out, leaks_string(analysis, group->holder));
    else
        put_content(out, analysis, group->class_name, group->stack);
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
    if (step->detail)
        jfr_buffer_printf(out, step->kind == STEP_ROOT ? " of thread \"%s\"" : " of %s",
                          leaks_string(analysis, step->detail).data);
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
