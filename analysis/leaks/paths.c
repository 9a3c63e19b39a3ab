/* Reads an old object's chain of referrers as a path from its GC root. */
#include "analysis/leaks/analysis.h"

enum {
    MAX_QUOTED_BYTES = 400,
    MODIFIER_STATIC = 8,
    KIND_BITS = 3,
};

static jfr_string short_string(jfr_value object, const char *path)
{
    return jfr_string_cut(jfr_value_string(jfr_value_get(object, path)), MAX_QUOTED_BYTES);
}

/* No data if the description does not begin so. */
static jfr_string described(jfr_value object, const char *prefix)
{
    jfr_string text = short_string(object, "description");
    size_t skipped = strlen(prefix);
    return jfr_string_starts_with(text, prefix)
               ? (jfr_string){text.data + skipped, text.size - skipped}
               : (jfr_string){0};
}

static path_step root_step(leak_analysis *analysis, jfr_value root)
{
    jfr_string name = short_string(root, "type");
    if (name.size == 0 || jfr_string_is(name, "<unknown>") ||
        jfr_string_is(name, "Global Object Handle"))
        name = short_string(root, "system");
    if (name.size == 0 || jfr_string_is(name, "<unknown>"))
        name = jfr_string_of("Unknown Root");
    return (path_step){STEP_ROOT, leaks_add_string(analysis, name),
                       .thread_name = leaks_add_string(analysis, described(root, "Thread Name: "))};
}

/* Core classes go by their simple names. */
static code_origin put_owner(leak_analysis *analysis, jfr_string owner)
{
    jfr_buffer *text = &analysis->text;
    size_t start = text->size;
    put_class_name(text, owner, (name_style){.dot = true, .norm = true});
    jfr_string full = {jfr_buffer_string(text).data + start, text->size - start};
    code_origin origin = origin_of(analysis, full);
    const char *dot = origin == ORIGIN_CORE ? memrchr(full.data, '.', full.size) : NULL;
    if (dot) {
        text->size -= (size_t)(dot + 1 - full.data);
        memmove(text->data + start, dot + 1, text->size - start);
    }
    return origin;
}

static path_step describe_step(leak_analysis *analysis, jfr_value reference, jfr_value holder)
{
    jfr_buffer *text = &analysis->text;
    jfr_string owner = short_string(holder, "type.name");
    jfr_string field = short_string(reference, "field.name");
    jfr_string mirrored = described(holder, "Class Name: ");
    step_kind kind = STEP_CORE;
    text->size = 0;
    if (jfr_value_long(jfr_value_get(reference, "skip")) > 0) {
        jfr_buffer_put_text(text, "...");
    } else if (jfr_string_starts_with(owner, "[")) {
        jfr_buffer_put_text(text, "[n]");
    } else {
        if (mirrored.data &&
            jfr_value_long(jfr_value_get(reference, "field.modifiers")) & MODIFIER_STATIC) {
            kind = STEP_STATIC;
            jfr_buffer_put_text(text, "static ");
            put_owner(analysis, mirrored);
        } else if (mirrored.data) {
            put_owner(analysis, mirrored);
            jfr_buffer_put_text(text, ".class");
        } else if (put_owner(analysis, owner) != ORIGIN_CORE) {
            kind = STEP_FIELD;
        }
        if (field.size > 0)
            jfr_buffer_printf(text, ".%.*s", JFR_STRING_ARGS(field));
    }
    return (path_step){kind, .text = leaks_add_string(analysis, jfr_buffer_string(text))};
}

/* Samples share the root end of their chains. */
static path_step step_of(leak_analysis *analysis, jfr_value reference, jfr_value holder)
{
    uint32_t known = jfr_idmap_get(&analysis->known_steps, (uintptr_t)reference.data);
    if (known != JFR_ABSENT)
        return (path_step){known & ((1 << KIND_BITS) - 1), .text = known >> KIND_BITS};
    path_step step = describe_step(analysis, reference, holder);
    analysis->failed |= !jfr_idmap_put(&analysis->known_steps, (uintptr_t)reference.data,
                                       step.text << KIND_BITS | step.kind);
    return step;
}

static bool is_link(jfr_value holder, jfr_value held)
{
    jfr_string name = short_string(holder, "type.name");
    return jfr_string_equal(name, short_string(held, "type.name")) &&
           !jfr_string_starts_with(name, "[") && !jfr_string_is(name, "java/lang/Class");
}

uint32_t read_path(leak_analysis *analysis, jfr_value object, jfr_value root)
{
    path_step steps[MAX_PATH_LINKS + 1], *end = steps + JFR_COUNT_OF(steps), *first = end;
    for (size_t links = 0; links < MAX_PATH_LINKS; links++) {
        jfr_value reference = jfr_value_get(object, "referrer");
        jfr_value holder = jfr_value_get(reference, "object");
        if (holder.kind != JFR_KIND_OBJECT)
            break;
        if (analysis->links_left == 0)
            return 0;
        analysis->links_left--;
        path_step step = step_of(analysis, reference, holder);
        if (is_link(holder, object)) {
            int64_t skipped = jfr_value_long(jfr_value_get(reference, "skip"));
            if (first == end || first->kind != STEP_LINK)
                *--first = (path_step){STEP_LINK, .text = step.text};
            else if (skipped <= 0)
                first->text = step.text;
            first->repeats += 1 + (uint32_t)JFR_MAX(skipped, 0);
        } else {
            *--first = step;
        }
        object = holder;
    }
    if (first == end && root.kind == JFR_KIND_NULL)
        return 0;
    *--first = root_step(analysis, root);
    return leaks_intern(analysis, &analysis->paths, first, (size_t)(end - first) * sizeof *first);
}

leak_path leaks_path(const leak_analysis *analysis, uint32_t index)
{
    jfr_string bytes = jfr_interner_key(&analysis->paths, index);
    leak_path path = {(const void *)bytes.data, .length = bytes.size / sizeof(path_step)};
    for (size_t at = 0; at < path.length; at++)
        if (path.steps[at].kind == STEP_STATIC)
            path.anchor = at;
    return path;
}
