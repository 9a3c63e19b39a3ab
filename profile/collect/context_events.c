#include "profile/collect/context_events.h"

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

uint32_t context_add_labels(context_events *context, const label_fields *fields,
                            const jfr_event *event)
{
    context->text.size = 0;
    put_labels(&context->text, fields, event);
    context->failed |= context->text.failed;
    if (context->text.size == 0 || context->failed)
        return 0;
    uint32_t number = jfr_intern(&context->label_sets, context->text.data, context->text.size);
    context->failed |= number == JFR_ABSENT;
    return number + 1;
}

bool context_add_span(context_events *context, const planned_event *planned, const jfr_event *event,
                      const collect_request *request)
{
    const collect_options *options = request->options;
    int64_t duration_ns = jfr_value_ns(jfr_value_field(event->value, planned->duration));
    chunk_span span = {
        .start_ns = jfr_event_start_ns(event),
        .type = event->type,
        .thread_field = planned->fields[COLUMN_THREAD],
        .thread = jfr_value_field_id(event->value, planned->fields[COLUMN_THREAD]),
        .labels = context_add_labels(context, &planned->span_labels, event),
        .is_selected =
            planned->is_timed_span &&
            (!options->has_latency || duration_ns >= options->latency_ns) &&
            (!options->tag ||
             jfr_string_is(jfr_value_string(jfr_event_get(event, LABEL_TAG)), options->tag)),
    };
    span.end_ns = add_clamped(span.start_ns, JFR_MAX(duration_ns, 0));
    context->span_event_count += planned->is_timed_span;
    return !(span.is_selected || span.labels) || jfr_vec_push(&context->spans, span);
}

static bool overlaps_range(const jfr_event *event, const collect_request *request)
{
    int64_t start_ns = jfr_event_start_ns(event);
    return start_ns <= request->to_ns &&
           add_clamped(start_ns, jfr_value_ns(jfr_event_get(event, "duration"))) >=
               request->from_ns;
}

/* The events that count only within the selected time. */
static bool add_timed_context(context_events *context, const planned_event *planned,
                              const jfr_event *event, int64_t time_ns)
{
    switch (planned->role) {
    case CONTEXT_SNAPSHOT:
        context->snapshot_ns = JFR_MAX(context->snapshot_ns, time_ns);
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
    case CONTEXT_THREAD_START:
        return note_thread_start(context, event);
    case CONTEXT_WALL_EPOCH:
        if (overlaps_range(event, request))
            wall_coverage_add(&context->wall, event);
        return true;
    case CONTEXT_ENDPOINT:
        return jfr_vec_push(&context->endpoints,
                            context_add_labels(context, &planned->span_labels, event));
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
    jfr_vec_free(&context->endpoints);
    jfr_interner_free(&context->label_sets);
    jfr_buffer_free(&context->text);
}
