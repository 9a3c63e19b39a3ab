/* Finds on each path the field that accumulates.
 *
 * A path falls into stretches: a field of the application, a static field or a root, and the
 * insides of the collections below it. The holder is the stretch below the last static field in
 * which the paths of a chunk fan out most, to objects of one class. So a map of sessions wins over
 * the list in each session, and over a registry of beans that are all different. */
#include "analysis/leaks/analysis.h"

#include <strings.h>

enum {
    MIN_FAN_OUT = 3,
    MIN_CLASS_COPIES = 3, /* Two may be two applications that use one library. */
};

static jfr_string text_of(const leak_analysis *analysis, leak_path path, size_t step)
{
    return leaks_string(analysis, path.steps[step].text);
}

static uint64_t key_of(uint64_t a, uint64_t b, uint64_t c)
{
    return jfr_hash_u64(jfr_hash_u64(jfr_hash_u64(a, 1) + b, 2) + c, 3);
}

static uint32_t count_of(const jfr_idmap *counts, uint64_t key)
{
    uint32_t count = jfr_idmap_get(counts, key);
    return count == JFR_ABSENT ? 0 : count;
}

/* Adds `member` to the set `key`, and gives the size of that set. */
static uint32_t add_member(leak_analysis *analysis, jfr_idmap *sets, uint64_t key, uint64_t member)
{
    uint32_t count = count_of(sets, key);
    if (jfr_idmap_get(sets, key_of(key, member, 0)) == JFR_ABSENT)
        analysis->failed |=
            !jfr_idmap_put(sets, key_of(key, member, 0), 0) || !jfr_idmap_put(sets, key, ++count);
    return count;
}

static void raise_to(leak_analysis *analysis, jfr_idmap *counts, uint64_t key, uint32_t count)
{
    if (count > count_of(counts, key))
        analysis->failed |= !jfr_idmap_put(counts, key, count);
}

/* The step that keeps the loader of the last static field's class alive, or the root. */
static size_t loader_pin(const leak_analysis *analysis, leak_path path)
{
    for (size_t at = path.anchor; at-- > 1;) {
        if (jfr_string_ends_with(text_of(analysis, path, at), ".<class>"))
            return at;
        if (jfr_string_ends_with(text_of(analysis, path, at), ".classes") &&
            !jfr_string_ends_with(text_of(analysis, path, at - 1), ".<classLoader>"))
            return at - 1;
    }
    return 0;
}

static bool mentions(jfr_string text, const char *const *words)
{
    for (; *words; words++) {
        for (size_t at = 0, size = strlen(*words); at + size <= text.size; at++)
            if (strncasecmp(text.data + at, *words, size) == 0)
                return true;
    }
    return false;
}

static jfr_string field_name(jfr_string step)
{
    const char *dot = memrchr(step.data, '.', step.size);
    return dot ? (jfr_string){dot + 1, (size_t)(step.data + step.size - dot - 1)} : (jfr_string){0};
}

static holder_kind kind_of_stretch(const leak_analysis *analysis, leak_path path, size_t first,
                                   size_t end)
{
    static const char *const sessions[] = {"session", NULL}, *const queues[] = {"queue", "deque",
                                                                                NULL};
    static const char *const listeners[] = {"listener", "observer", "subscriber", "callback",
                                            "handlers", "hooks",    NULL};
    jfr_string field = field_name(text_of(analysis, path, first));
    if (mentions(field, sessions))
        return HOLDER_SESSIONS;
    if (mentions(field, listeners))
        return HOLDER_LISTENERS;
    for (size_t at = first; at < end; at++)
        if (mentions(at == first ? field : text_of(analysis, path, at), queues))
            return HOLDER_QUEUE;
    return HOLDER_PLAIN;
}

/* The step from a ThreadLocal's entry to its value, or 0. */
static size_t thread_local_step(const leak_analysis *analysis, leak_path path)
{
    for (size_t at = path.length; at-- > path.anchor + 1;)
        if (jfr_string_is(text_of(analysis, path, at), "ThreadLocal$ThreadLocalMap$Entry.value"))
            return at;
    return 0;
}

static jfr_string owner_name(jfr_string step)
{
    size_t field_size = field_name(step).size;
    return (jfr_string){step.data, step.size - field_size - (field_size > 0)};
}

/* The entry refers to the variable only weakly, so the path does not lead through it. */
static void put_thread_local(leak_analysis *analysis, const leak_sample *sample, leak_path path,
                             size_t value)
{
    jfr_buffer *name = &analysis->text;
    jfr_buffer_put_text(name, "ThreadLocal ");
    if (path.steps[value].detail) {
        jfr_buffer_put_string(name, leaks_string(analysis, path.steps[value].detail));
        return;
    }
    size_t owner = value + 1;
    while (owner < path.length && path.steps[owner].kind != STEP_FIELD)
        owner++;
    jfr_buffer_put_text(name, "with ");
    if (owner < path.length)
        jfr_buffer_put_string(name, owner_name(text_of(analysis, path, owner)));
    else
        put_class_name(name, leaks_string(analysis, sample->class_name),
                       (name_style){.dot = true, .norm = true});
}

static void put_loader_pin(leak_analysis *analysis, leak_path path)
{
    size_t pin = loader_pin(analysis, path), field = pin;
    jfr_string text = text_of(analysis, path, pin);
    jfr_buffer_put_text(&analysis->text, "class loaders held by ");
    if (!jfr_string_ends_with(text, ".<class>")) {
        jfr_buffer_put_string(&analysis->text, text);
        return;
    }
    while (field > 0 &&
           (field == pin || path.steps[field].kind == STEP_LINK ||
            !field_name(text_of(analysis, path, field)).size || path.steps[field].is_in_collection))
        field--;
    jfr_buffer_printf(&analysis->text, "%.*s in %s", JFR_STRING_ARGS(owner_name(text)),
                      text_of(analysis, path, field).data);
}

static void name_holder(leak_analysis *analysis, leak_sample *sample, size_t first, size_t end)
{
    leak_path path = leaks_path(analysis, sample->path);
    size_t value = thread_local_step(analysis, path);
    sample->kind = value ? HOLDER_THREAD_LOCAL : kind_of_stretch(analysis, path, first, end);
    sample->holder_step = (uint32_t)first;
    if (value && (first < value || path.steps[value].detail)) {
        put_thread_local(analysis, sample, path, value);
        return;
    }
    jfr_buffer_put_string(&analysis->text, text_of(analysis, path, first));
    /* A root is named with the first field below it. The JVM's own links are no fields. */
    size_t field = 1;
    while (field < path.length && jfr_string_ends_with(text_of(analysis, path, field), ">"))
        field++;
    if (first == 0 && field < path.length)
        jfr_buffer_printf(&analysis->text, " -> %s", text_of(analysis, path, field).data);
}

static uint64_t pin_key(const leak_analysis *analysis, const leak_sample *sample)
{
    leak_path path = leaks_path(analysis, sample->path);
    return key_of((uint64_t)sample->snapshot_ns, path.steps[loader_pin(analysis, path)].text, 1);
}

static void measure(leak_analysis *analysis, const path_stretch *stretch, jfr_idmap *sets,
                    jfr_idmap *widest)
{
    const leak_sample *sample = &analysis->samples.items[stretch->sample];
    leak_path path = leaks_path(analysis, sample->path);
    uint32_t text = path.steps[stretch->step].text;
    uint64_t field = key_of(stretch->owner, text, 0);
    raise_to(analysis, widest, field,
             add_member(analysis, sets, key_of(field, stretch->held_class, 1), stretch->held));
    if (path.steps[stretch->step].kind == STEP_STATIC) {
        uint64_t pin = pin_key(analysis, sample);
        raise_to(analysis, widest, pin,
                 add_member(analysis, sets, key_of(pin, text, 2), stretch->owner));
    }
}

/* Where too few paths fan out, the largest collection wins; and then the lowest field. */
static void choose(leak_analysis *analysis, const path_stretch *first, const path_stretch *end,
                   const jfr_idmap *widest)
{
    leak_sample *sample = &analysis->samples.items[first->sample];
    leak_path path = leaks_path(analysis, sample->path);
    const path_stretch *best = first;
    uint64_t best_score = 0;
    for (const path_stretch *stretch = first; stretch < end; stretch++) {
        uint64_t fan = count_of(widest, key_of(stretch->owner, path.steps[stretch->step].text, 0));
        uint64_t score = (fan >= MIN_FAN_OUT ? fan << 32 : 0) + stretch->width;
        if (score > best_score) {
            best = stretch;
            best_score = score;
        }
    }
    analysis->text.size = 0;
    if (loader_pin(analysis, path) > 0 &&
        count_of(widest, pin_key(analysis, sample)) >= MIN_CLASS_COPIES) {
        sample->kind = HOLDER_CLASS_LOADERS;
        sample->holder_step = (uint32_t)path.anchor;
        put_loader_pin(analysis, path);
    } else {
        name_holder(analysis, sample, best->step, best > first ? best[-1].step : path.length);
    }
    sample->holder = leaks_add_string(analysis, jfr_buffer_string(&analysis->text));
}

void find_holders(leak_analysis *analysis)
{
    jfr_idmap sets = {0}, widest = {0};
    const path_stretch *stretches = analysis->stretches.items;
    size_t count = analysis->failed ? 0 : analysis->stretches.count;
    for (size_t at = 0; at < count; at++)
        measure(analysis, &stretches[at], &sets, &widest);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && stretches[end].sample == stretches[first].sample)
            end++;
        choose(analysis, &stretches[first], &stretches[end], &widest);
    }
    analysis->stretches.count = 0;
    jfr_idmap_free(&sets);
    jfr_idmap_free(&widest);
}
