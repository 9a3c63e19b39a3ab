#include "dataset/settings.h"

#include "base/clamped.h"
#include "base/units.h"

#define MS INT64_C(1000000)

/* "10 ms", "20ms" or a plain number. 0 for anything else, such as "everyChunk" or "300/s". */
static int64_t parse_interval(jfr_string text)
{
    int64_t value;
    return jfr_parse_duration(text, 1, &value) ? value : 0;
}

static sampled_event parse_sampled_event(jfr_string text)
{
    static const char *const timers[] = {"", "cpu", "itimer", "ctimer", "cpu-clock", "task-clock"};
    for (size_t at = 0; at < JFR_COUNT_OF(timers); at++) {
        if (jfr_string_is(text, timers[at]))
            return SAMPLES_CPU_TIME;
    }
    return jfr_string_is(text, "wall") ? SAMPLES_WALL_TIME : SAMPLES_OTHER;
}

static setting_name identify_setting(const jfr_schema *schema, const jfr_setting *stated)
{
    /* The first that fits. A NULL event type stands for any. */
    static const struct {
        const char *name, *event;
        setting_name setting;
    } known[] = {
        {"period", "jdk.ExecutionSample", SETTING_EXECUTION_PERIOD},
        {"period", "jdk.NativeMethodSample", SETTING_NATIVE_METHOD_PERIOD},
        {"throttle", "jdk.CPUTimeSample", SETTING_CPU_TIME_PERIOD},
        {"interval", "datadog.ExecutionSample", SETTING_DATADOG_CPU_INTERVAL},
        {"interval", "datadog.MethodSample", SETTING_DATADOG_WALL_INTERVAL},
        {"interval", "datadog.ObjectSample", SETTING_DATADOG_ALLOC_INTERVAL},
        {"interval", NULL, SETTING_INTERVAL},
        {"wall", NULL, SETTING_WALL_INTERVAL},
        {"alloc", NULL, SETTING_ALLOC_INTERVAL},
        {"event", NULL, SETTING_EVENT},
    };
    for (size_t at = 0; at < JFR_COUNT_OF(known); at++) {
        if (!jfr_string_is(stated->name, known[at].name))
            continue;
        const jfr_type *about = jfr_schema_type_by_id(schema, stated->type_id);
        if (!known[at].event ||
            (about && strcmp(jfr_type_modern_name(about), known[at].event) == 0))
            return known[at].setting;
    }
    return SETTING_COUNT;
}

void settings_update(sampling_settings *settings, const jfr_dataset_chunk *chunk)
{
    const jfr_setting *latest[SETTING_COUNT] = {0};
    for (size_t at = 0; at < chunk->setting_count; at++) {
        const jfr_setting *stated = &chunk->settings[at];
        setting_name setting = identify_setting(jfr_chunk_schema(chunk->chunk), stated);
        if (setting == SETTING_COUNT)
            continue;
        int64_t value = setting == SETTING_EVENT ? parse_sampled_event(stated->value)
                                                 : parse_interval(stated->value);
        /* A stopping JVM states "no period", which does not apply to the samples before it. */
        if (latest[setting] && (stated->ticks < latest[setting]->ticks || value == 0))
            continue;
        latest[setting] = stated;
        settings->values[setting] = value;
    }
}

event_source_id settings_resolve_source(const sampling_settings *settings, event_source_id source)
{
    if (source != SOURCE_PROFILER_SAMPLE)
        return source;
    return settings->values[SETTING_EVENT] == SAMPLES_WALL_TIME ? SOURCE_PROFILER_WALL
                                                                : SOURCE_PROFILER_CPU;
}

static int64_t or_default(int64_t value, int64_t otherwise)
{
    return value > 0 ? value : otherwise;
}

int64_t settings_interval(const sampling_settings *settings, event_source_id event_source)
{
    const int64_t *values = settings->values;
    switch (event_source) {
    case SOURCE_PROFILER_CPU:
        return or_default(values[SETTING_INTERVAL],
                          values[SETTING_EVENT] == SAMPLES_OTHER ? 1 : 10 * MS);
    case SOURCE_PROFILER_WALL:
        return or_default(
            values[SETTING_WALL_INTERVAL],
            or_default(values[SETTING_EVENT] == SAMPLES_WALL_TIME ? values[SETTING_INTERVAL] : 0,
                       50 * MS));
    case SOURCE_DATADOG_CPU:
        return or_default(values[SETTING_DATADOG_CPU_INTERVAL], 10 * MS);
    case SOURCE_DATADOG_WALL:
        return or_default(values[SETTING_DATADOG_WALL_INTERVAL], 50 * MS);
    case SOURCE_JDK_EXECUTION:
        return or_default(values[SETTING_EXECUTION_PERIOD], 20 * MS);
    case SOURCE_JDK_NATIVE_METHOD:
        return or_default(values[SETTING_NATIVE_METHOD_PERIOD], 20 * MS);
    case SOURCE_CPU_TIME:
    case SOURCE_CPU_TIME_LOST:
        return values[SETTING_CPU_TIME_PERIOD];
    case SOURCE_TLAB:
    case SOURCE_ALLOCATION_SAMPLE:
        return values[SETTING_ALLOC_INTERVAL];
    case SOURCE_DATADOG_ALLOCATION:
        return values[SETTING_DATADOG_ALLOC_INTERVAL];
    default:
        return 0;
    }
}

void event_limits_update(event_limits *limits, const char *event, const jfr_dataset_chunk *chunk)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    const jfr_type *type = jfr_schema_find_type(schema, event);
    for (size_t at = 0; type && at < chunk->setting_count; at++) {
        const jfr_setting *stated = &chunk->settings[at];
        if (stated->type_id != jfr_type_id(type))
            continue;
        if (jfr_string_is(stated->name, "threshold"))
            limits->threshold_ns = JFR_MAX(limits->threshold_ns, parse_interval(stated->value));
        else if (jfr_string_is(stated->name, "throttle"))
            limits->was_throttled |= !jfr_string_is(stated->value, "off");
        else if (jfr_string_is(stated->name, "enabled"))
            *(jfr_string_is(stated->value, "true") ? &limits->was_enabled : &limits->was_disabled) =
                true;
    }
}
