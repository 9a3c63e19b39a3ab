/* Reads an old object's chain of referrers as a path from its GC root. */
#include "analysis/leaks/analysis.h"
#include "dataset/event_filter.h"

enum {
    MAX_QUOTED_BYTES = 400,
    MODIFIER_STATIC = 8,
    KIND_BITS = 3,
    FLAG_BITS = KIND_BITS + 1,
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
                       .detail = leaks_add_string(analysis, described(root, "Thread Name: "))};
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

/* Their fields say nothing of who uses them. */
static bool is_collection(jfr_string class_name)
{
    static const char patterns[] =
        "java?util?*List*,java?util?*Map*,java?util?*Set*,java?util?*Queue*,java?util?*Deque*,"
        "java?util?Vector,java?util?Hashtable*,java?util?Collections$*,com?google?common?collect?*,"
        "com?google?common?cache?*,com?github?benmanes?caffeine?*,it?unimi?dsi?fastutil?*,"
        "org?apache?commons?collections*,org?eclipse?collections?*,*jctools?*,gnu?trove?*,"
        "com?carrotsearch?hppc?*,org?agrona?collections?*";
    return filter_matches_name(patterns, class_name);
}

/* An application's subclass of a collection inherits such fields. */
static bool leads_into_collection(jfr_string field, jfr_value held)
{
    return jfr_string_is(field, "elementData") ||
           filter_matches_name("*java?util?*Map$Node*,java?util?*Map$Entry,java?util?*List$Node",
                               short_string(held, "type.name"));
}

static path_step describe_step(leak_analysis *analysis, jfr_value reference, jfr_value holder,
                               jfr_value held)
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
    return (path_step){kind, .text = leaks_add_string(analysis, jfr_buffer_string(text)),
                       .is_in_collection =
                           kind != STEP_STATIC &&
                           (is_collection(owner) || leads_into_collection(field, held))};
}

/* Samples share the root end of their chains. */
static path_step step_of(leak_analysis *analysis, jfr_value reference, jfr_value holder,
                         jfr_value held)
{
    uint32_t known = jfr_idmap_get(&analysis->known_steps, (uintptr_t)reference.data);
    if (known != JFR_ABSENT)
        return (path_step){known & ((1 << KIND_BITS) - 1), .text = known >> FLAG_BITS,
                           .is_in_collection = known >> KIND_BITS & 1};
    path_step step = describe_step(analysis, reference, holder, held);
    analysis->failed |=
        !jfr_idmap_put(&analysis->known_steps, (uintptr_t)reference.data,
                       step.text << FLAG_BITS | step.is_in_collection << KIND_BITS | step.kind);
    return step;
}

static bool is_link(jfr_value holder, jfr_value held)
{
    jfr_string name = short_string(holder, "type.name");
    return jfr_string_equal(name, short_string(held, "type.name")) &&
           !jfr_string_starts_with(name, "[") && !jfr_string_is(name, "java/lang/Class");
}

static path_stretch stretch_above(const leak_analysis *analysis, jfr_value held)
{
    return (path_stretch){.held = (uintptr_t)held.data,
                          .held_class = (uintptr_t)jfr_value_get(held, "type").data,
                          .sample = (uint32_t)analysis->samples.count};
}

/* Until the path is whole, `step` counts from its lower end. */
static void end_stretch(leak_analysis *analysis, path_stretch stretch, jfr_value owner, size_t step)
{
    stretch.owner = (uintptr_t)owner.data;
    stretch.step = (uint32_t)step;
    analysis->failed |= !jfr_vec_push(&analysis->stretches, stretch);
}

uint32_t read_path(leak_analysis *analysis, jfr_value object, jfr_value root)
{
    path_step steps[MAX_PATH_LINKS + 1], *end = steps + JFR_COUNT_OF(steps), *first = end;
    size_t first_stretch = analysis->stretches.count;
    path_stretch stretch = stretch_above(analysis, object);
    bool is_above_static = false;
    for (size_t links = 0; links < MAX_PATH_LINKS; links++) {
        jfr_value reference = jfr_value_get(object, "referrer");
        jfr_value holder = jfr_value_get(reference, "object");
        if (holder.kind != JFR_KIND_OBJECT)
            break;
        if (analysis->links_left == 0) {
            analysis->stretches.count = first_stretch;
            return 0;
        }
        analysis->links_left--;
        path_step step = step_of(analysis, reference, holder, object);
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
        if (first->kind == STEP_CORE)
            first->detail = leaks_add_string(analysis, described(holder, "ThreadLocal: "));
        uint32_t size = (uint32_t)jfr_value_long(jfr_value_get(reference, "array.size"));
        stretch.width = JFR_MAX(stretch.width, JFR_MAX(size, first->repeats));
        stretch.width = JFR_MAX(stretch.width, first->is_in_collection);
        if (!is_above_static && !first->is_in_collection &&
            (first->kind == STEP_STATIC || first->kind == STEP_FIELD)) {
            end_stretch(analysis, stretch, holder, (size_t)(end - first));
            stretch = stretch_above(analysis, holder);
            is_above_static = first->kind == STEP_STATIC;
        }
        object = holder;
    }
    if (first == end && root.kind == JFR_KIND_NULL)
        return 0;
    *--first = root_step(analysis, root);
    if (!is_above_static)
        end_stretch(analysis, stretch, object, (size_t)(end - first));
    for (size_t at = first_stretch; at < analysis->stretches.count; at++)
        analysis->stretches.items[at].step =
            (uint32_t)(end - first) - analysis->stretches.items[at].step;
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
