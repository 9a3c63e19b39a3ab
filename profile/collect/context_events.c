#include "profile/collect/context_events.h"

#include "base/units.h"

#define MS INT64_C(1000000)

/* "10 ms", "20ms" or a plain number. 0 for anything else, such as "everyChunk" or "300/s". */
static int64_t parse_interval(jfr_string text)
{
    int64_t number = 0;
    for (; text.size > 0 && *text.data >= '0' && *text.data <= '9'; text.data++, text.size--)
        number = add_clamped(multiply_clamped(number, 10), *text.data - '0');
    while (text.size > 0 && *text.data == ' ')
        text = (jfr_string){text.data + 1, text.size - 1};
    return text.size > 0 ? multiply_clamped(number, jfr_time_unit_ns(text)) : number;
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

static setting_name identify_setting(const jfr_event *event)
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
    jfr_string name = jfr_value_string(jfr_event_get(event, "name"));
    for (size_t at = 0; at < JFR_COUNT_OF(known); at++) {
        if (!jfr_string_is(name, known[at].name))
            continue;
        const jfr_type *about =
            jfr_schema_type_by_id(jfr_chunk_schema(event->value.chunk),
                                  (uint64_t)jfr_value_long(jfr_event_get(event, "id")));
        if (!known[at].event ||
            (about && strcmp(jfr_type_modern_name(about), known[at].event) == 0))
            return known[at].setting;
    }
    return SETTING_COUNT;
}

static void note_setting(context_events *context, const jfr_event *event)
{
    setting_name setting = identify_setting(event);
    if (setting == SETTING_COUNT)
        return;
    jfr_string text = jfr_value_string(jfr_event_get(event, "value"));
    int64_t value = setting == SETTING_EVENT ? parse_sampled_event(text) : parse_interval(text);
    int64_t ticks = jfr_value_long(jfr_value_field(event->value, jfr_type_field(event->type, 0)));
    /* A JVM that is stopping states "no period", which does not apply to the samples before it. */
    if ((context->settings.known & 1u << setting) &&
        (ticks < context->setting_ticks[setting] || value == 0))
        return;
    context->settings.known |= 1u << setting;
    context->settings.values[setting] = value;
    context->setting_ticks[setting] = ticks;
}

void settings_update(sampling_settings *settings, const sampling_settings *later)
{
    for (setting_name setting = 0; setting < SETTING_COUNT; setting++) {
        if (later->known & 1u << setting)
            settings->values[setting] = later->values[setting];
    }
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

static uint64_t id_in(const jfr_event *event, const char *field)
{
    return jfr_value_field_id(event->value, jfr_type_find_field(event->type, field));
}

/* The JVM announces its main thread when a recording starts with it, but that has no parent. */
static bool note_thread_start(context_events *context, const jfr_event *event)
{
    if (jfr_type_find_field(event->type, "parentThread") && id_in(event, "parentThread") == 0)
        return true;
    return jfr_vec_push(&context->started_threads, id_in(event, "thread"));
}

static bool note_span(context_events *context, const jfr_event *event,
                      const collect_options *options)
{
    int64_t start_ns = jfr_event_start_ns(event),
            duration_ns = jfr_value_ns(jfr_event_get(event, "duration"));
    if ((options->has_latency && duration_ns < options->latency_ns) ||
        (options->tag &&
         !jfr_string_is(jfr_value_string(jfr_event_get(event, "tag")), options->tag)))
        return true;
    return jfr_vec_push(&context->spans, (thread_span){id_in(event, "eventThread"), start_ns,
                                                       add_clamped(start_ns, duration_ns), 0});
}

/* The facts that count only within the selected time. */
static bool add_timed_context(context_events *context, const planned_event *planned,
                              const jfr_event *event, int64_t time_ns)
{
    switch (planned->role) {
    case CONTEXT_SNAPSHOT:
        context->snapshot_ns = JFR_MAX(context->snapshot_ns, time_ns);
        return true;
    case CONTEXT_SELF_CHECK:
        self_check_add_event(&context->check, event);
        return true;
    case CONTEXT_JDK_LOSS:
        context->bytes_lost =
            add_clamped(context->bytes_lost, jfr_value_long(jfr_event_get(event, "amount")));
        return true;
    case CONTEXT_GC_PAUSE:
        return jfr_vec_push(
            &context->gc_pauses,
            (profile_pause){time_ns, jfr_value_ns(jfr_event_get(event, "duration"))});
    default:
        return jfr_vec_push(
            &context->heap_calls,
            (heap_call){time_ns,
                        (uint64_t)jfr_value_long(jfr_value_field(event->value, planned->address)),
                        JFR_ABSENT, (uint32_t)event->offset_bytes});
    }
}

bool context_add_event(context_events *context, const planned_event *planned,
                       const jfr_event *event, const collect_request *request)
{
    switch (planned->role) {
    case CONTEXT_SETTING:
        note_setting(context, event);
        return true;
    case CONTEXT_JVM:
        context->jvm = jvm_identity_of(event);
        context->has_jvm = true;
        return true;
    case CONTEXT_THREAD_START:
        return note_thread_start(context, event);
    case CONTEXT_SPAN:
        return note_span(context, event, request->options);
    default:
        break;
    }
    int64_t time_ns = jfr_event_start_ns(event);
    return time_ns < request->from_ns || time_ns > request->to_ns ||
           add_timed_context(context, planned, event, time_ns);
}

void context_free(context_events *context)
{
    jfr_vec_free(&context->started_threads);
    jfr_vec_free(&context->gc_pauses);
    jfr_vec_free(&context->heap_calls);
    jfr_vec_free(&context->spans);
}
