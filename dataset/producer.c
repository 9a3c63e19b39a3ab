#include "dataset/producer.h"

#include "base/macros.h"

producer_kind producer_of(const jfr_schema *schema)
{
    static const char *const datadog_types[] = {"datadog.ExecutionSample", "datadog.MethodSample",
                                                "datadog.ObjectSample", "datadog.HeapLiveObject"};
    if (jfr_schema_find_type(schema, "jfrkit.Lost"))
        return PRODUCER_JFRKIT;
    const jfr_type *thread = jfr_schema_find_type(schema, "java.lang.Thread");
    if (!thread || jfr_type_find_field(thread, "group"))
        return PRODUCER_JDK;
    for (size_t at = 0; at < JFR_COUNT_OF(datadog_types); at++) {
        if (jfr_schema_find_type(schema, datadog_types[at]))
            return PRODUCER_DATADOG;
    }
    return PRODUCER_ASYNC_PROFILER;
}

const char *producer_name(producer_kind producer)
{
    static const char *const names[] = {[PRODUCER_JDK] = "JDK",
                                        [PRODUCER_ASYNC_PROFILER] = "async-profiler",
                                        [PRODUCER_DATADOG] = "Datadog",
                                        [PRODUCER_JFRKIT] = "jfrkit"};
    return names[producer];
}
