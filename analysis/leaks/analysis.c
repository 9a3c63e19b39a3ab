#include "analysis/leaks/analysis.h"

#include "dataset/catalog.h"
#include "dataset/event_filter.h"
#include "dataset/java_names.h"

enum {
    MAX_NAME_BYTES = 1024
};

uint32_t leaks_intern(leak_analysis *analysis, jfr_interner *table, const void *key, size_t size)
{
    uint32_t index = jfr_intern(table, size ? key : "", size);
    analysis->failed |= index == JFR_ABSENT || analysis->text.failed;
    return index == JFR_ABSENT ? 0 : index;
}

uint32_t leaks_add_string(leak_analysis *analysis, jfr_string text)
{
    text = jfr_string_cut(text, MAX_NAME_BYTES);
    return leaks_intern(analysis, &analysis->strings, text.data, text.size);
}

code_origin origin_of(const leak_analysis *analysis, jfr_string class_name)
{
    static const char core[] =
        "java.*,javax.*,jdk.internal.*,sun.*,kotlin.*,scala.*,clojure.lang.*";
    const char *application = analysis->options.application;
    if (application && filter_matches_name(application, class_name))
        return ORIGIN_APPLICATION;
    if (class_name.size == 0 || filter_matches_name(core, class_name))
        return ORIGIN_CORE;
    return application || class_is_of_jdk(class_name) || is_runtime_class(class_name)
               ? ORIGIN_LIBRARY
               : ORIGIN_APPLICATION;
}

static const kind_source *catalog_entry(live_source source)
{
    static const struct {
        event_source_id events;
        producer_kind producer;
    } keys[LIVE_SOURCE_COUNT] = {
        [LIVE_AGENT] = {SOURCE_OLD_OBJECT, PRODUCER_JFRKIT},
        [LIVE_DATADOG] = {SOURCE_DATADOG_LIVE, PRODUCER_DATADOG},
        [LIVE_ASYNC_PROFILER] = {SOURCE_LIVE_OBJECT, PRODUCER_ASYNC_PROFILER},
        [LIVE_JDK] = {SOURCE_OLD_OBJECT, PRODUCER_JDK},
    };
    return find_kind_source(KIND_LIVE, keys[source].events, keys[source].producer);
}

const char *live_source_name(live_source source)
{
    return catalog_entry(source)->name;
}

bool live_source_ranks_above(live_source source, live_source other)
{
    return catalog_entry(source) < catalog_entry(other);
}
