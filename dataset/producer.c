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

static const jfr_field *first_constant(const jfr_type *type, const char *const *names)
{
    for (; *names; names++) {
        const jfr_field *field = jfr_type_find_field(type, *names);
        if (jfr_field_is_constant(field) && !jfr_field_is_array(field))
            return field;
    }
    return NULL;
}

/* In each of these, the last name is JRockit's. */
const jfr_field *thread_field_of(const jfr_type *type)
{
    return first_constant(type,
                          (const char *const[]){"sampledThread", "eventThread", "thread", NULL});
}

const jfr_field *stack_field_of(const jfr_type *type)
{
    return first_constant(type, (const char *const[]){"stackTrace", "stacktrace", NULL});
}

const jfr_field *batch_span_field_of(const jfr_type *type)
{
    const jfr_field *span = jfr_type_find_field(type, "timeSpan");
    return span ? span : jfr_type_find_field(type, "duration");
}

const jfr_field *allocation_time_field_of(const jfr_type *type)
{
    const jfr_field *time = jfr_type_find_field(type, "allocationTime");
    return time ? time : jfr_type_field(type, 0);
}

void wall_coverage_add(wall_coverage *coverage, const jfr_event *epoch)
{
    enum {
        THREADS_PER_TICK = 16
    };
    int64_t threads = JFR_MAX(jfr_value_long(jfr_event_get(epoch, "samplePoolSize")), 0);
    double duration = (double)JFR_MAX(jfr_value_ns(jfr_event_get(epoch, "duration")), 1);
    coverage->eligible += duration * (double)threads;
    coverage->sampled += duration * (double)JFR_MIN(threads, THREADS_PER_TICK);
}
