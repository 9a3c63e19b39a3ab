#include "analysis/leaks/analysis.h"

#include "dataset/event_filter.h"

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
    static const char platform[] = "jdk.*,com.sun.*,kotlinx.*,groovy.*,org.codehaus.groovy.*";
    const char *application = analysis->options.application;
    if (application && filter_matches_name(application, class_name))
        return ORIGIN_APPLICATION;
    if (class_name.size == 0 || filter_matches_name(core, class_name))
        return ORIGIN_CORE;
    return application || filter_matches_name(platform, class_name) ? ORIGIN_LIBRARY
                                                                    : ORIGIN_APPLICATION;
}

const char *live_source_name(live_source source)
{
    return source == LIVE_DATADOG          ? "datadog.HeapLiveObject"
           : source == LIVE_ASYNC_PROFILER ? "profiler.LiveObject"
                                           : "jdk.OldObjectSample";
}
