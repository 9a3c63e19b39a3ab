#include "profile/collect/plan.h"

#include "base/nearest.h"

static const event_rule chosen_event_rule = {.event_source = SOURCE_CHOSEN_EVENT,
                                             .value = VALUE_FIELD};

static const jfr_field *if_constant(const jfr_field *field)
{
    return jfr_field_is_constant(field) && !jfr_field_is_array(field) ? field : NULL;
}

static jfr_kind number_kind(const jfr_field *field)
{
    jfr_kind kind = jfr_type_kind(jfr_field_type(field));
    bool is_number =
        kind <= JFR_KIND_DOUBLE && !jfr_field_is_array(field) && !jfr_field_is_constant(field);
    return is_number ? kind : JFR_KIND_NULL;
}

/* NULL when memory runs out. */
static planned_event *add_entry(event_plan *plan, const jfr_type *type)
{
    planned_event fresh = {
        .type = type,
        .fields =
            {[COLUMN_THREAD] = thread_field_of(type), [COLUMN_TIME] = jfr_type_field(type, 0)},
    };
    return jfr_vec_push(&plan->events, fresh) ? &plan->events.items[plan->events.count - 1] : NULL;
}

/* The type's first entry; an event can be a sample, a span and a context event at once. */
static planned_event *entry_for(event_plan *plan, const jfr_type *type)
{
    JFR_VEC_FOR_EACH (known, &plan->events) {
        if (known->type == type)
            return known;
    }
    return add_entry(plan, type);
}

static planned_event *entry_for_sample(event_plan *plan, const jfr_type *type)
{
    planned_event *event = entry_for(plan, type);
    if (!event || !event->rule)
        return event;
    event->is_plain = false;
    while (event->next)
        event = &plan->events.items[event->next];
    event->next = (uint32_t)plan->events.count;
    event = add_entry(plan, type);
    if (event)
        event->is_repeat = true;
    return event;
}

static void bind_detail(planned_event *event, producer_kind producer,
                        const collect_options *options)
{
    const event_rule *rule = event->rule;
    const char *name = "state";
    event->detail = DETAIL_STATE;
    if (rule->class_field) {
        name = rule->class_field;
        event->detail = rule->event_source == SOURCE_OLD_OBJECT ? DETAIL_OLD_OBJECT : DETAIL_CLASS;
    } else if (rule->event_source == SOURCE_TRACE && producer == PRODUCER_JDK) {
        name = "method";
        event->detail = DETAIL_LEAF_METHOD;
    } else if (rule->event_source != SOURCE_PROFILER_SAMPLE && !options->states &&
               !(options->key_fields & KEY_STATE)) {
        name = NULL;
    }
    event->fields[COLUMN_DETAIL] = if_constant(jfr_type_find_field(event->type, name));
    if (!event->fields[COLUMN_DETAIL])
        event->detail = DETAIL_NONE;
}

static void bind_value(planned_event *event, const char *name)
{
    const jfr_field *field = jfr_type_find_field(event->type, name);
    jfr_meaning meaning = jfr_field_meaning(field);
    event->unit = !field                            ? UNIT_SAMPLES
                  : meaning == JFR_MEANING_TIMESPAN ? UNIT_NANOSECONDS
                  : meaning == JFR_MEANING_BYTES    ? UNIT_BYTES
                                                    : UNIT_PLAIN;
    if (event->rule->event_source == SOURCE_OLD_OBJECT) {
        const jfr_field *size = jfr_type_find_field(event->type, "objectSize");
        event->unit = field ? UNIT_BYTES : size ? UNIT_SAMPLED_BYTES : UNIT_SAMPLES;
        field = field ? field : size;
    }
    event->fields[COLUMN_VALUE] = number_kind(field) == JFR_KIND_NULL ? NULL : field;
    if (event->rule->value == VALUE_SCALED)
        event->scale = jfr_type_find_field(event->type, "weight");
}

static bool row_is_enough(const planned_event *event)
{
    const event_rule *rule = event->rule;
    const jfr_field *value = event->fields[COLUMN_VALUE];
    bool value_is_ready = rule->value == VALUE_INTERVAL ||
                          (rule->value == VALUE_FIELD && number_kind(value) == JFR_KIND_LONG &&
                           jfr_field_meaning(value) != JFR_MEANING_TIMESPAN && rule->event);
    return value_is_ready && !(SOURCE_BIT(rule->event_source) & LIVE_SOURCES) &&
           event->sample_labels.count == 0 && !event->address;
}

/* NULL when memory runs out. */
static planned_event *add_sample_event(event_plan *plan, const jfr_type *type,
                                       const event_rule *rule, const char *value_field,
                                       const collect_request *request)
{
    planned_event *event = entry_for_sample(plan, type);
    if (!event)
        return NULL;
    event->rule = rule;
    event->fields[COLUMN_STACK] = stack_field_of(type);
    bind_detail(event, plan->producer, request->options);
    bind_value(event, value_field);
    if (rule->event_source == SOURCE_MALLOC && request->options->leak)
        event->address = jfr_type_find_field(type, "address");
    if (request->fits_spans && (SOURCE_BIT(rule->event_source) & LIVE_SOURCES))
        event->allocation_time = allocation_time_field_of(type);
    if (rule->event_source == SOURCE_PROFILER_WALL)
        event->batch_span = batch_span_field_of(type);
    if (request->reads_labels && !find_sample_labels(&event->sample_labels, type))
        return NULL;
    event->has_first_samples =
        rule->event_source == SOURCE_ALLOCATION_SAMPLE && plan->producer == PRODUCER_JDK;
    event->row_is_enough = row_is_enough(event);
    event->is_plain = !event->is_repeat && event->row_is_enough && !event->has_first_samples;
    return event;
}

static jfr_status refuse_weight(const jfr_type *type, const char *weight, jfr_error *err)
{
    jfr_buffer numbers = {0};
    nearest_word nearest = nearest_to(jfr_string_of(weight));
    for (size_t at = 1; at < jfr_type_field_count(type); at++) {
        const jfr_field *field = jfr_type_field(type, at);
        if (number_kind(field) == JFR_KIND_NULL)
            continue;
        jfr_buffer_printf(&numbers, "%s%s", numbers.size ? ", " : "", jfr_field_name(field));
        nearest_word_consider(&nearest, jfr_field_name(field));
    }
    if (nearest.best)
        jfr_buffer_printf(&numbers, "; did you mean %s?", nearest.best);
    jfr_error_set(err, JFR_INVALID, "%s has no numeric field '%s' to weigh by; it has %s",
                  jfr_type_name(type), weight, numbers.size ? jfr_buffer_text(&numbers) : "none");
    jfr_buffer_free(&numbers);
    return JFR_INVALID;
}

/* By its full name if a type has that, or else the first with that simple name. */
static const jfr_type *find_event_type(const jfr_schema *schema, const char *name)
{
    const jfr_type *type = jfr_schema_find_type(schema, name);
    for (size_t at = 0; name && !jfr_type_is_event(type) && at < jfr_schema_type_count(schema);
         at++) {
        if (event_is_named(jfr_type_name(jfr_schema_type(schema, at)), name))
            type = jfr_schema_type(schema, at);
    }
    return jfr_type_is_event(type) ? type : NULL;
}

/* Each class loader that loads an event's class declares a type of that name. */
static jfr_status add_chosen_event(event_plan *plan, const collect_request *request, jfr_error *err)
{
    const char *weight = request->options->weight;
    const jfr_type *first = find_event_type(plan->schema, request->options->event);
    for (size_t at = 0; first && at < jfr_schema_type_count(plan->schema); at++) {
        const jfr_type *type = jfr_schema_type(plan->schema, at);
        if (!jfr_type_is_event(type) || strcmp(jfr_type_name(type), jfr_type_name(first)) != 0)
            continue;
        if (weight && number_kind(jfr_type_find_field(type, weight)) == JFR_KIND_NULL)
            return refuse_weight(type, weight, err);
        if (!add_sample_event(plan, type, &chosen_event_rule, weight, request))
            return jfr_fail_nomem(err);
    }
    return JFR_OK;
}

static bool add_listed_events(event_plan *plan, profile_kind kind, const collect_request *request)
{
    const kind_definition *definition = kind_definition_of(kind);
    for (const listed_event *listed = definition->events; listed->event; listed++) {
        const jfr_type *type = jfr_schema_find_type(plan->schema, listed->event);
        if (!jfr_type_is_event(type))
            continue;
        planned_event *event =
            add_sample_event(plan, type, rule_of_kind(kind), listed->value_field, request);
        if (!event)
            return false;
        event->kind = definition;
        event->listed = listed;
        event->detail = listed->leaf ? DETAIL_LEAF_NAME : event->detail;
    }
    return true;
}

static bool add_sample_events(event_plan *plan, const collect_request *request)
{
    for (const event_rule *rule = event_rules; rule < event_rules + event_rule_count; rule++) {
        const jfr_type *type = jfr_schema_find_type(plan->schema, rule->event);
        if (jfr_type_is_event(type) && (rule->producers & PRODUCER_BIT(plan->producer)) &&
            (possible_event_sources(rule->event_source) & request->event_sources) &&
            !add_sample_event(plan, type, rule, rule->value_field, request))
            return false;
    }
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        if ((request->kinds & KIND_BIT(kind)) && !add_listed_events(plan, kind, request))
            return false;
    }
    return true;
}

/* False when memory runs out. */
static bool add_context_event(event_plan *plan, const char *name, context_kind role)
{
    const jfr_type *type = jfr_schema_find_type(plan->schema, name);
    if (!jfr_type_is_event(type))
        return true;
    planned_event *event = entry_for(plan, type);
    if (!event)
        return false;
    event->role = role;
    event->is_plain = false;
    if (role == CONTEXT_FREE)
        event->address = jfr_type_find_field(type, "address");
    return role != CONTEXT_ENDPOINT || find_span_labels(&event->span_labels, type);
}

static bool add_context_events(event_plan *plan, const collect_request *request)
{
    const collect_options *options = request->options;
    const struct {
        const char *event;
        context_kind role;
        bool is_needed;
    } context[] = {
        {"jdk.DataLoss", CONTEXT_JDK_LOSS, true},
        {"jdk.ThreadStart", CONTEXT_THREAD_START, request->kinds & KIND_BIT(KIND_ALLOC)},
        {"jfrkit.Snapshot", CONTEXT_SNAPSHOT, request->kinds & KIND_BIT(KIND_LIVE)},
        {"jdk.GCPhasePause", CONTEXT_GC_PAUSE, options->bucket_ns > 0},
        {"profiler.Free", CONTEXT_FREE, options->leak},
        {EVENT_WALL_EPOCH, CONTEXT_WALL_EPOCH, request->kinds & KIND_BIT(KIND_WALL)},
        {EVENT_ENDPOINT, CONTEXT_ENDPOINT, request->reads_labels},
    };
    bool has_memory = true;
    for (size_t at = 0; at < CONTEXT_EVENT_COUNT; at++)
        has_memory &= add_context_event(plan, context_event_names[at], CONTEXT_OF_CHUNK);
    for (size_t at = 0; at < JFR_COUNT_OF(context); at++)
        has_memory &=
            !context[at].is_needed || add_context_event(plan, context[at].event, context[at].role);
    return has_memory;
}

bool can_be_span(const jfr_type *type)
{
    return number_kind(jfr_type_find_field(type, "duration")) == JFR_KIND_LONG &&
           if_constant(jfr_type_find_field(type, "eventThread"));
}

/* False when memory runs out. */
static bool add_span_event(event_plan *plan, const jfr_type *type, bool is_timed, bool has_labels)
{
    if (!jfr_type_is_event(type) || !can_be_span(type))
        return true;
    planned_event *event = entry_for(plan, type);
    if (!event || event->is_span)
        return event != NULL;
    event->is_span = true;
    event->is_timed_span = is_timed;
    event->is_plain = false;
    event->duration = jfr_type_find_field(type, "duration");
    return !has_labels || event->span_labels.count > 0 ||
           find_span_labels(&event->span_labels, type);
}

static jfr_status add_span_events(event_plan *plan, const collect_request *request, jfr_error *err)
{
    const collect_options *options = request->options;
    bool has_memory = true, has_labels = request->reads_labels;
    for (size_t at = 0; options->spans.count > 0 && at < jfr_schema_type_count(plan->schema);
         at++) {
        const jfr_type *type = jfr_schema_type(plan->schema, at);
        if (!jfr_type_is_event(type) || !request_names_span(request, type))
            continue;
        if (!can_be_span(type))
            return jfr_fail(err, JFR_INVALID, "%s cannot be a span: it has no %s",
                            jfr_type_name(type),
                            jfr_type_find_field(type, "eventThread") ? "duration" : "thread");
        has_memory &= add_span_event(plan, type, true, has_labels);
    }
    /* Our agent's labels last as long as their sample, so they say nothing of latency. */
    if (has_labels)
        has_memory &=
            add_span_event(plan, jfr_schema_find_type(plan->schema, EVENT_LABEL), false, true);
    /* Where spans are named, the others only give labels. */
    bool is_timed = options->spans.count == 0;
    if (has_labels || request->within_spans)
        has_memory &= add_span_event(plan, jfr_schema_find_type(plan->schema, EVENT_PROFILER_SPAN),
                                     is_timed, has_labels);
    if (is_timed && options->has_latency && !options->tag)
        has_memory &= add_span_event(plan, jfr_schema_find_type(plan->schema, "jdk.MethodTrace"),
                                     true, false);
    return has_memory ? JFR_OK : jfr_fail_nomem(err);
}

static jfr_status make_query(event_plan *plan, const collect_request *request, jfr_error *err)
{
    JFR_TRY(jfr_query_new(&plan->query, plan->schema, err));
    for (uint32_t tag = 0; tag < plan->events.count; tag++) {
        const planned_event *event = &plan->events.items[tag];
        if (event->is_repeat)
            continue;
        size_t columns = !event->is_plain || request->needs_times || tag >= MAX_SUMMED_EVENTS
                             ? COLUMN_COUNT
                         : request->keeps_threads ? COLUMN_TIME
                                                  : COLUMN_THREAD;
        JFR_TRY(jfr_query_select(plan->query, event->type, tag, event->fields, columns, err));
    }
    return JFR_OK;
}

jfr_status plan_bind(event_plan *plan, const jfr_schema *schema, const collect_request *request,
                     jfr_error *err)
{
    if (plan->schema == schema)
        return JFR_OK;
    plan_free(plan);
    plan->schema = jfr_schema_retain(schema);
    plan->producer = producer_of(schema);
    jfr_status status = add_sample_events(plan, request) ? JFR_OK : jfr_fail_nomem(err);
    if (status == JFR_OK && (request->kinds & KIND_BIT(KIND_EVENT)))
        status = add_chosen_event(plan, request, err);
    if (status == JFR_OK)
        status = add_context_events(plan, request) ? add_span_events(plan, request, err)
                                                   : jfr_fail_nomem(err);
    if (status == JFR_OK)
        status = make_query(plan, request, err);
    if (status != JFR_OK)
        plan_free(plan);
    return status;
}

void plan_free(event_plan *plan)
{
    jfr_query_free(plan->query);
    jfr_schema_release(plan->schema);
    JFR_VEC_FOR_EACH (event, &plan->events) {
        jfr_vec_free(&event->sample_labels);
        jfr_vec_free(&event->span_labels);
    }
    jfr_vec_free(&plan->events);
    plan->query = NULL;
    plan->schema = NULL;
}
