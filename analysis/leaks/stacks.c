#include "analysis/leaks/analysis.h"
#include "dataset/java_names.h"

enum {
    MAX_FRAMES = 4096,
    ORIGIN_BITS = 2,
    HIDDEN_METHOD = 0, /* No method has the empty name. */
};

/* Its name's number above its origin. Profilers do not flag a lambda's glue as hidden. */
static uint32_t describe_method(leak_analysis *analysis, jfr_value method)
{
    jfr_buffer *text = &analysis->text;
    text->size = 0;
    put_method(text, method);
    jfr_string name = jfr_buffer_string(text);
    if (method_is_hidden(&analysis->layout, method) || jfr_string_contains(name, "$$Lambda"))
        return HIDDEN_METHOD;
    size_t own_size = jfr_value_string(jfr_value_get(method, "name")).size;
    size_t class_size = own_size > 0 && name.size > own_size ? name.size - own_size - 1 : 0;
    return leaks_add_string(analysis, name) << ORIGIN_BITS |
           origin_of(analysis, (jfr_string){name.data, class_size});
}

static void add_frame(leak_analysis *analysis, jfr_value method, int64_t line)
{
    uint64_t key = method.kind == JFR_KIND_NULL ? 0 : (uintptr_t)method.data;
    uint32_t described = jfr_idmap_get(&analysis->methods, key);
    if (described == JFR_ABSENT) {
        described = describe_method(analysis, method);
        analysis->failed |= !jfr_idmap_put(&analysis->methods, key, described);
    }
    leak_frame frame = {described >> ORIGIN_BITS, described & ((1 << ORIGIN_BITS) - 1),
                        line > 0 ? (int32_t)line : 0};
    if (frame.method != HIDDEN_METHOD)
        analysis->failed |= !jfr_vec_push(&analysis->frames, frame);
}

uint32_t read_stack(leak_analysis *analysis, jfr_value trace)
{
    if (trace.kind != JFR_KIND_OBJECT)
        return 0;
    uint32_t stack = jfr_idmap_get(&analysis->known_stacks, (uintptr_t)trace.data);
    if (stack != JFR_ABSENT)
        return stack;
    if (analysis->layout.type != trace.type)
        analysis->layout = stack_layout_of(trace.chunk, trace.type);
    stack_frames *stored = &analysis->stored_frames;
    size_t depth = stack_read(&analysis->layout, trace, FRAME_BCI, stored) ? stored->depth : 0;
    analysis->failed |= stored->failed;
    analysis->frames.count = 0;
    for (size_t at = 0; at < JFR_MIN(depth, MAX_FRAMES); at++)
        add_frame(analysis, stack_method(&analysis->layout, stored->columns[FRAME_METHOD][at]),
                  stored->columns[FRAME_LINE][at]);
    if (stored->depth > MAX_FRAMES || stored->truncated) {
        leak_frame cut = {.method = leaks_add_string(analysis, jfr_string_of("[truncated]"))};
        analysis->failed |= !jfr_vec_push(&analysis->frames, cut);
    }
    stack = leaks_intern(analysis, &analysis->stacks, analysis->frames.items,
                         analysis->frames.count * sizeof(leak_frame));
    analysis->failed |= !jfr_idmap_put(&analysis->known_stacks, (uintptr_t)trace.data, stack);
    return stack;
}

size_t first_frame_from(leak_stack stack, code_origin origin)
{
    size_t at = 0;
    while (at < stack.depth && stack.frames[at].origin < origin)
        at++;
    return at;
}
