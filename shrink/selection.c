#include "shrink/selection.h"

#include "dataset/event_filter.h"

/* Events that are an environment variable, a property or a command line. */
static const char *const SECRET_EVENTS[] = {
    "jdk.InitialEnvironmentVariable",
    "jdk.InitialSystemProperty",
    "jdk.InitialSecurityProperty",
    "jdk.SecurityPropertyModification",
    "jdk.SystemProcess",
    "jdk.ProcessStart",
    "jdk.JavaAgent",
    "jdk.NativeAgent",
};

/* Text that repeats a command line, in types that tools need. NULL stands for any event. */
static const struct {
    const char *owner, *field;
} SECRET_FIELDS[] = {
    {NULL, "jvmArguments"},
    {NULL, "jvmFlags"},
    {NULL, "javaArguments"},
    {NULL, "commandLine"},
    {NULL, "cmdLine"},
    {"jdk.types.Module", "location"}, /* The module path, which any stack trace reaches. */
    {"jdk.StringFlag", "value"},
    {"jdk.StringFlagChanged", "oldValue"},
    {"jdk.StringFlagChanged", "newValue"},
    {"jdk.StringFlagChanged", "old_value"},
    {"jdk.StringFlagChanged", "new_value"},
    {"jdk.ActiveRecording", "name"},
    {"jdk.ActiveRecording", "destination"},
    {"legacy.recordings.recording", "name"},
    {"legacy.recordings.recording", "destination"},
};

static bool is_named(const jfr_type *type, const char *name)
{
    return strcmp(jfr_type_modern_name(type), name) == 0;
}

bool selection_has_thread_filter(const shrink_filters *filters)
{
    return filters->include_threads.count || filters->exclude_threads.count;
}

bool shrink_has_filters(const shrink_filters *filters)
{
    return filters->include_events.count || filters->exclude_events.count ||
           filters->include_categories.count || filters->exclude_categories.count ||
           selection_has_thread_filter(filters) || filters->last_old_objects || filters->redact;
}

bool selection_is_lossless(const event_selection *selection)
{
    return !shrink_has_filters(selection->filters) && !dataset_has_range(selection->dataset);
}

static bool all_give(bool verdict, jfr_text_list filters,
                     bool (*matches)(const char *filter, const jfr_type *type),
                     const jfr_type *type)
{
    for (size_t at = 0; at < filters.count; at++) {
        if (matches(filters.items[at], type) != verdict)
            return false;
    }
    return true;
}

bool selection_keeps_type(const shrink_filters *filters, const jfr_type *type)
{
    for (size_t at = 0; filters->redact && at < JFR_COUNT_OF(SECRET_EVENTS); at++) {
        if (is_named(type, SECRET_EVENTS[at]))
            return false;
    }
    return all_give(true, filters->include_events, filter_matches_event, type) &&
           all_give(false, filters->exclude_events, filter_matches_event, type) &&
           all_give(true, filters->include_categories, filter_matches_category, type) &&
           all_give(false, filters->exclude_categories, filter_matches_category, type);
}

bool selection_blanks_field(const shrink_filters *filters, const jfr_type *type,
                            const jfr_field *field)
{
    for (size_t at = 0; filters->redact && at < JFR_COUNT_OF(SECRET_FIELDS); at++) {
        const char *owner = SECRET_FIELDS[at].owner;
        if ((owner ? is_named(type, owner) : jfr_type_is_event(type)) &&
            strcmp(jfr_field_name(field), SECRET_FIELDS[at].field) == 0)
            return true;
    }
    return false;
}

bool selection_is_of_a_dump(const jfr_type *type)
{
    return is_named(type, "jdk.OldObjectSample") || is_named(type, "jfrkit.Snapshot");
}

/* Samples cannot be weighed without their settings, nor processes told apart without their JVMs,
 * so these outlive a time range. async-profiler states them in its first chunk only. */
static bool explains_the_range(const event_selection *selection, const jfr_chunk *chunk,
                               const jfr_type *type)
{
    if (!is_named(type, "jdk.ActiveSetting") && !is_named(type, "jdk.JVMInformation"))
        return false;
    const jfr_chunk_info *info = jfr_chunk_get_info(chunk);
    bool ends_before = (__int128_t)info->start_ns + info->duration_ns < selection->dataset->from_ns;
    return info->start_ns <= selection->dataset->to_ns &&
           (!ends_before || producer_of(jfr_chunk_schema(chunk)) == PRODUCER_ASYNC_PROFILER);
}

event_test selection_test_for(const event_selection *selection, const jfr_chunk *chunk,
                              const jfr_type *type)
{
    const shrink_filters *filters = selection->filters;
    event_test test = {
        .drops_all = !selection_keeps_type(filters, type),
        .asks_time =
            dataset_has_range(selection->dataset) && !explains_the_range(selection, chunk, type),
        .asks_dump = filters->last_old_objects && selection_is_of_a_dump(type),
        .asks_thread = selection_has_thread_filter(filters),
        .thread = jfr_type_find_field(type, "eventThread"),
    };
    if (!test.thread && filters->sampled_threads)
        test.thread = jfr_type_find_field(type, "sampledThread");
    test.asks_each = test.asks_time || test.asks_dump || test.asks_thread;
    return test;
}

/* As in the JDK, a thread with no Java name matches nothing. */
static bool keeps_thread(const shrink_filters *filters, jfr_value thread)
{
    jfr_string name = jfr_value_string(jfr_value_get(thread, "javaName"));
    for (size_t at = 0; at < filters->include_threads.count; at++) {
        if (!name.data || !filter_matches_name(filters->include_threads.items[at], name))
            return false;
    }
    for (size_t at = 0; at < filters->exclude_threads.count; at++) {
        if (name.data && filter_matches_name(filters->exclude_threads.items[at], name))
            return false;
    }
    return true;
}

static bool keeps_thread_of(const shrink_filters *filters, const jfr_event *event,
                            const jfr_field *field, jfr_idmap *verdicts)
{
    if (!field || !jfr_field_is_constant(field))
        return keeps_thread(filters, jfr_value_field(event->value, field));
    uint64_t id = jfr_value_field_id(event->value, field);
    uint32_t verdict = jfr_idmap_get(verdicts, id);
    if (verdict == JFR_ABSENT) {
        verdict = keeps_thread(filters, jfr_value_field(event->value, field));
        jfr_idmap_put(verdicts, id, verdict); /* A cache can do without. */
    }
    return verdict;
}

bool selection_keeps_event(const event_selection *selection, const event_test *test,
                           const jfr_event *event, jfr_idmap *thread_verdicts)
{
    int64_t ns = test->asks_time || test->asks_dump ? jfr_event_start_ns(event) : 0;
    if (test->asks_time && (ns < selection->dataset->from_ns || ns > selection->dataset->to_ns))
        return false;
    if (test->asks_dump && jfr_idmap_get(&selection->prescan->latest_dumps, ns) == JFR_ABSENT)
        return false;
    return !test->asks_thread ||
           keeps_thread_of(selection->filters, event, test->thread, thread_verdicts);
}
