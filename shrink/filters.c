#include "shrink/filters.h"

#include "base/macros.h"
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

bool filters_name_threads(const jfr_shrink_opts *filters)
{
    return filters->include_threads.count || filters->exclude_threads.count;
}

bool filters_are_set(const jfr_shrink_opts *filters)
{
    return filters->include_events.count || filters->exclude_events.count ||
           filters->include_categories.count || filters->exclude_categories.count ||
           filters_name_threads(filters) || (filters->flags & JFR_SHRINK_LAST_OLD_OBJECTS) ||
           (filters->flags & JFR_SHRINK_REDACT);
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

bool filters_keep_type(const jfr_shrink_opts *filters, const jfr_type *type)
{
    for (size_t at = 0; (filters->flags & JFR_SHRINK_REDACT) && at < JFR_COUNT_OF(SECRET_EVENTS);
         at++) {
        if (is_named(type, SECRET_EVENTS[at]))
            return false;
    }
    return all_give(true, filters->include_events, filter_matches_event, type) &&
           all_give(false, filters->exclude_events, filter_matches_event, type) &&
           all_give(true, filters->include_categories, filter_matches_category, type) &&
           all_give(false, filters->exclude_categories, filter_matches_category, type);
}

bool filters_blank_field(const jfr_shrink_opts *filters, const jfr_type *type,
                         const jfr_field *field)
{
    for (size_t at = 0; (filters->flags & JFR_SHRINK_REDACT) && at < JFR_COUNT_OF(SECRET_FIELDS);
         at++) {
        const char *owner = SECRET_FIELDS[at].owner;
        if ((owner ? is_named(type, owner) : jfr_type_is_event(type)) &&
            strcmp(jfr_field_name(field), SECRET_FIELDS[at].field) == 0)
            return true;
    }
    return false;
}

bool is_old_object_event(const jfr_type *type)
{
    return is_named(type, "jdk.OldObjectSample") || is_named(type, "jfrkit.Snapshot");
}

/* As in the JDK, a thread with no Java name matches nothing. */
bool filters_keep_thread(const jfr_shrink_opts *filters, jfr_value thread)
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
