#include "dataset/catalog.h"

#include <strings.h>

enum {
    JDK = PRODUCER_BIT(PRODUCER_JDK),
    AGENT = PRODUCER_BIT(PRODUCER_JFRKIT),
    ANY = PRODUCER_BIT(PRODUCER_COUNT) - 1,
    PROFILER = ANY & ~JDK,
    OTHERS = ANY & ~AGENT,
};

/* clang-format off */
const event_rule event_rules[] = {
    {"jdk.ExecutionSample",             JDK,      SOURCE_JDK_EXECUTION,      VALUE_INTERVAL, NULL,             NULL,           0},
    {"jdk.NativeMethodSample",          JDK,      SOURCE_JDK_NATIVE_METHOD,  VALUE_INTERVAL, NULL,             NULL,           0},
    {"jdk.ExecutionSample",             PROFILER, SOURCE_PROFILER_SAMPLE,    VALUE_INTERVAL, NULL,             NULL,           0},
    {"profiler.WallClockSample",        ANY,      SOURCE_PROFILER_WALL,      VALUE_BATCH,    "samples",        NULL,           0},
    {"profiler.WallClockSleeping",      ANY,      SOURCE_PROFILER_WALL,      VALUE_BATCH,    "samplesCount",   NULL,           0},
    {"datadog.ExecutionSample",         ANY,      SOURCE_DATADOG_CPU,        VALUE_BATCH,    "weight",         NULL,           0},
    {"datadog.MethodSample",            ANY,      SOURCE_DATADOG_WALL,       VALUE_BATCH,    "weight",         NULL,           0},
    {"jdk.CPUTimeSample",               ANY,      SOURCE_CPU_TIME,           VALUE_FIELD,    "samplingPeriod", NULL,           0},
    {"jdk.CPUTimeSamplesLost",          ANY,      SOURCE_CPU_TIME_LOST,      VALUE_BATCH,    "lostSamples",    NULL,           0},
    {"jdk.ObjectAllocationInNewTLAB",   ANY,      SOURCE_TLAB,               VALUE_FIELD,    "tlabSize",       "objectClass",  FRAME_INLINED},
    {"jdk.ObjectAllocationOutsideTLAB", ANY,      SOURCE_TLAB,               VALUE_FIELD,    "allocationSize", "objectClass",  FRAME_KERNEL},
    {"jdk.ObjectAllocationSample",      ANY,      SOURCE_ALLOCATION_SAMPLE,  VALUE_FIELD,    "weight",         "objectClass",  FRAME_KERNEL},
    {"datadog.ObjectSample",            ANY,      SOURCE_DATADOG_ALLOCATION, VALUE_SCALED,   "size",           "objectClass",  FRAME_INLINED},
    {"jdk.OldObjectSample",             ANY,      SOURCE_OLD_OBJECT,         VALUE_FIELD,    "weight",         "object",       FRAME_INLINED},
    {"profiler.LiveObject",             ANY,      SOURCE_LIVE_OBJECT,        VALUE_FIELD,    "allocationSize", "objectClass",  FRAME_INLINED},
    {"datadog.HeapLiveObject",          ANY,      SOURCE_DATADOG_LIVE,       VALUE_SCALED,   "size",           "objectClass",  FRAME_INLINED},
    {"jdk.JavaMonitorEnter",            ANY,      SOURCE_LOCK,               VALUE_FIELD,    "duration",       "monitorClass", FRAME_INLINED},
    {"jdk.ThreadPark",                  ANY,      SOURCE_PARK,               VALUE_FIELD,    "duration",       "parkedClass",  FRAME_INLINED},
    {"profiler.NativeLock",             ANY,      SOURCE_NATIVE_LOCK,        VALUE_FIELD,    "duration",       NULL,           0},
    {"jdk.MethodTrace",                 ANY,      SOURCE_TRACE,              VALUE_FIELD,    "duration",       NULL,           0},
    {"profiler.Malloc",                 ANY,      SOURCE_MALLOC,             VALUE_FIELD,    "size",           NULL,           0},
    {"datadog.NativeMemoryAllocation",  ANY,      SOURCE_DATADOG_MALLOC,     VALUE_SCALED,   "size",           NULL,           0},
};

#define F(name) SOURCE_BIT(SOURCE_##name)

const kind_source kind_sources[] = {
    {KIND_CPU,           ANY,      F(PROFILER_CPU),                         UNIT_NANOSECONDS,   "jdk.ExecutionSample"},
    {KIND_CPU,           ANY,      F(DATADOG_CPU),                          UNIT_NANOSECONDS,   "datadog.ExecutionSample"},
    {KIND_CPU,           JDK,      F(JDK_EXECUTION),                        UNIT_NANOSECONDS,   "jdk.ExecutionSample"},
    {KIND_CPU,           ANY,      F(CPU_TIME),                             UNIT_NANOSECONDS,   "jdk.CPUTimeSample"},
    {KIND_CPU_TIME,      ANY,      F(CPU_TIME) | F(CPU_TIME_LOST),          UNIT_NANOSECONDS,   "jdk.CPUTimeSample"},
    {KIND_WALL,          ANY,      F(PROFILER_WALL),                        UNIT_NANOSECONDS,   "profiler.WallClockSample"},
    {KIND_WALL,          ANY,      F(DATADOG_WALL),                         UNIT_NANOSECONDS,   "datadog.MethodSample"},
    {KIND_WALL,          JDK,      F(JDK_EXECUTION) | F(JDK_NATIVE_METHOD), UNIT_NANOSECONDS,   "jdk.ExecutionSample and jdk.NativeMethodSample"},
    {KIND_ALLOC,         PROFILER, F(ALLOCATION_SAMPLE),                    UNIT_BYTES,         "jdk.ObjectAllocationSample"},
    {KIND_ALLOC,         PROFILER, F(TLAB),                                 UNIT_BYTES,         "jdk.ObjectAllocationInNewTLAB and OutsideTLAB"},
    {KIND_ALLOC,         ANY,      F(DATADOG_ALLOCATION),                   UNIT_BYTES,         "datadog.ObjectSample"},
    {KIND_ALLOC,         JDK,      F(TLAB),                                 UNIT_BYTES,         "jdk.ObjectAllocationInNewTLAB and OutsideTLAB"},
    {KIND_ALLOC,         JDK,      F(ALLOCATION_SAMPLE),                    UNIT_BYTES,         "jdk.ObjectAllocationSample"},
    {KIND_LIVE,          AGENT,    F(OLD_OBJECT),                           UNIT_BYTES,         "jdk.OldObjectSample"},
    {KIND_LIVE,          ANY,      F(DATADOG_LIVE),                         UNIT_BYTES,         "datadog.HeapLiveObject"},
    {KIND_LIVE,          ANY,      F(LIVE_OBJECT),                          UNIT_SAMPLED_BYTES, "profiler.LiveObject"},
    {KIND_LIVE,          OTHERS,   F(OLD_OBJECT),                           UNIT_BYTES,         "jdk.OldObjectSample"},
    {KIND_LOCK,          ANY,      F(LOCK),                                 UNIT_NANOSECONDS,   "jdk.JavaMonitorEnter and jdk.ThreadPark"},
    {KIND_NATIVE_LOCK,   ANY,      F(NATIVE_LOCK),                          UNIT_NANOSECONDS,   "profiler.NativeLock"},
    {KIND_TRACE,         ANY,      F(TRACE),                                UNIT_NANOSECONDS,   "jdk.MethodTrace"},
    {KIND_NATIVE_MEMORY, ANY,      F(MALLOC),                               UNIT_BYTES,         "profiler.Malloc"},
    {KIND_NATIVE_MEMORY, ANY,      F(DATADOG_MALLOC),                       UNIT_BYTES,         "datadog.NativeMemoryAllocation"},
    {KIND_EVENT,         ANY,      F(CHOSEN_EVENT),                         UNIT_SAMPLES,       "the chosen event"},
    /* A profiler records few of the JDK's types of events. */
#define KIND(NAME, name)
#define KIND_OF_EVENTS(NAME, name) {KIND_##NAME, JDK, F(NAME), 0, #name " events"}, {KIND_##NAME, PROFILER, F(NAME), 0, #name " events"},
#include "dataset/kinds/kinds.def"
#undef KIND_OF_EVENTS
};

static const event_rule rules_of_kinds[KIND_COUNT] = {
#define KIND_OF_EVENTS(NAME, name) [KIND_##NAME] = {.producers = ANY, .event_source = SOURCE_##NAME, .value = VALUE_FIELD},
#include "dataset/kinds/kinds.def"
};
/* clang-format on */

const size_t event_rule_count = JFR_COUNT_OF(event_rules);
const size_t kind_source_count = JFR_COUNT_OF(kind_sources);

const event_rule *rule_of_kind(profile_kind kind)
{
    return rules_of_kinds[kind].producers ? &rules_of_kinds[kind] : NULL;
}

unsigned possible_event_sources(event_source_id event_source)
{
    if (event_source == SOURCE_PROFILER_SAMPLE)
        return F(PROFILER_SAMPLE) | F(PROFILER_CPU) | F(PROFILER_WALL);
    return event_source == SOURCE_PARK ? F(PARK) | F(LOCK) : SOURCE_BIT(event_source);
}

unsigned event_sources_of_type(const char *name)
{
    unsigned event_sources = 0;
    for (const event_rule *rule = event_rules; rule < event_rules + event_rule_count; rule++) {
        if (strcmp(rule->event, name) == 0)
            event_sources |= SOURCE_BIT(rule->event_source);
    }
    return event_sources;
}

const kind_source *find_kind_source(profile_kind kind, event_source_id event_source,
                                    producer_kind producer)
{
    for (size_t at = 0; at < kind_source_count; at++) {
        const kind_source *source = &kind_sources[at];
        if (source->kind == kind && (source->event_sources & SOURCE_BIT(event_source)) &&
            (source->producers & PRODUCER_BIT(producer)))
            return source;
    }
    return NULL;
}

unsigned event_sources_of_kinds(unsigned kinds)
{
    unsigned event_sources = 0;
    for (size_t at = 0; at < kind_source_count; at++) {
        if (kinds & KIND_BIT(kind_sources[at].kind))
            event_sources |= kind_sources[at].event_sources;
    }
    return event_sources;
}

unsigned kinds_of_event_sources(unsigned event_sources, producer_kind producer)
{
    unsigned kinds = 0;
    for (size_t at = 0; at < kind_source_count; at++) {
        const kind_source *source = &kind_sources[at];
        if ((source->event_sources & event_sources) && (source->producers & PRODUCER_BIT(producer)))
            kinds |= KIND_BIT(source->kind);
    }
    return kinds;
}

bool event_is_named(const char *event, const char *name)
{
    const char *dot = strrchr(event, '.');
    return strcmp(event, name) == 0 || (dot && strcmp(dot + 1, name) == 0);
}

bool source_is_named(const kind_source *source, producer_kind producer, const char *name)
{
    if (strcasecmp(name, producer_name(producer)) == 0 ||
        (strcasecmp(name, "profiler") == 0 && producer != PRODUCER_JDK) ||
        (strcasecmp(name, "tlab") == 0 && (source->event_sources & F(TLAB))))
        return true;
    for (const event_rule *rule = event_rules; rule < event_rules + event_rule_count; rule++) {
        if ((possible_event_sources(rule->event_source) & source->event_sources) &&
            (rule->producers & PRODUCER_BIT(producer)) && event_is_named(rule->event, name))
            return true;
    }
    return false;
}

jfr_string thread_state_name(jfr_value state)
{
    static const char prefix[] = "STATE_";
    jfr_string name = jfr_value_string(state);
    if (jfr_string_starts_with(name, prefix))
        return (jfr_string){name.data + sizeof prefix - 1, name.size - (sizeof prefix - 1)};
    return name;
}

bool chunk_marks_cpu_samples(const jfr_chunk *chunk)
{
    const jfr_pool *states = jfr_chunk_pool(
        chunk, jfr_schema_find_type(jfr_chunk_schema(chunk), "jdk.types.ThreadState"));
    for (size_t at = 0; at < jfr_pool_count(states); at++) {
        if (jfr_string_is(thread_state_name(jfr_pool_value(states, at)), "DEFAULT"))
            return true;
    }
    return false;
}

bool blocker_is_lock(jfr_string blocker)
{
    enum {
        TELLING_BYTES = 1024
    };
    if (blocker.size > TELLING_BYTES)
        blocker = (jfr_string){blocker.data + blocker.size - TELLING_BYTES, TELLING_BYTES};
    const char *slash = blocker.size ? memrchr(blocker.data, '/', blocker.size) : NULL;
    if (slash)
        blocker = (jfr_string){slash, blocker.size - (size_t)(slash - blocker.data)};
    return (jfr_string_contains(blocker, "Lock") || jfr_string_contains(blocker, "Semaphore") ||
            jfr_string_contains(blocker, "Mutex")) &&
           !jfr_string_contains(blocker, "Condition");
}

event_source_id source_by_detail(event_source_id source, jfr_value detail)
{
    if (source == SOURCE_PARK && blocker_is_lock(jfr_value_string(jfr_value_get(detail, "name"))))
        return SOURCE_LOCK;
    if (source == SOURCE_PROFILER_SAMPLE)
        return jfr_string_is(thread_state_name(detail), "DEFAULT") ? SOURCE_PROFILER_CPU
                                                                   : SOURCE_PROFILER_WALL;
    return source;
}
