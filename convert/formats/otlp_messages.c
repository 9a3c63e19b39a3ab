/* A body's tables as the protocol's messages. */
#include "convert/formats/otlp_body.h"

#include "base/base64.h"

#include <otlp.pb-c.h>

enum {
    TIMED_EVENTS_PER_PIECE = 2048
};

/* The samples of one process and kind. */
typedef struct {
    const otlp_sample *first, *end;
    uint32_t process;
    profile_kind kind;
    const timed_event_groups *timed_events;
    int64_t start_ns, last_ns; /* Widened to each timed event that is put. */
    bool knows_times;          /* All have been. */
} sample_run;

typedef enum {
    COUNTS,
    TOTALS,
    TIMES,
} column;

static void put_piece(int64_t *numbers, size_t count, column which, proto_stream *stream)
{
    if (!stream->is_json) {
        if (which == TIMES)
            proto_put_fixed64s(stream, "timestamps_unix_nano", numbers, count);
        else
            proto_put_varints(stream, "values", numbers, count);
        return;
    }
    Otlp__Sample piece = OTLP__SAMPLE__INIT;
    piece.values = numbers;
    piece.timestamps_unix_nano = (uint64_t *)numbers;
    *(which == TIMES ? &piece.n_timestamps_unix_nano : &piece.n_values) = count;
    proto_put(stream, &piece.base);
}

/* A pass over the timed events touches much memory, so it is skipped where possible. */
static bool counts_are_ones(const sample_run *run, column which)
{
    return which == COUNTS && !run->timed_events->has_batches && run->knows_times;
}

static void read_column(sample_run *run, const profile_timed_event *timed_events, size_t count,
                        column which, int64_t *numbers)
{
    if (which == TIMES) {
        for (size_t at = 0; at < count; at++)
            numbers[at] = JFR_MAX(timed_events[at].time_ns, 0);
    } else if (counts_are_ones(run, which)) {
        for (size_t at = 0; at < count; at++)
            numbers[at] = 1;
    } else {
        int64_t start_ns = run->start_ns, last_ns = run->last_ns;
        for (size_t at = 0; at < count; at++) {
            numbers[at] = which == TOTALS ? timed_events[at].total : timed_events[at].count;
            start_ns = JFR_MIN(start_ns, timed_events[at].time_ns);
            last_ns = JFR_MAX(last_ns, timed_events[at].time_ns);
        }
        run->start_ns = start_ns;
        run->last_ns = last_ns;
    }
}

static void put_column(sample_run *run, size_t group, column which, proto_stream *stream)
{
    int64_t numbers[TIMED_EVENTS_PER_PIECE];
    size_t held = 0;
    /* In binary, a time's size does not depend on it. */
    bool needs_numbers = which != TIMES || stream->output || stream->is_json;
    bool reads_events = needs_numbers && !counts_are_ones(run, which);
    for (size_t block = 0; block < run->timed_events->block_count; block++) {
        size_t left;
        const profile_timed_event *next =
            timed_event_groups_part(run->timed_events, group, block, &left);
        if (reads_events)
            timed_event_groups_prefetch(run->timed_events, group, block);
        while (left > 0) {
            size_t count = JFR_MIN(left, TIMED_EVENTS_PER_PIECE - held);
            if (needs_numbers)
                read_column(run, next, count, which, numbers + held);
            next += count;
            left -= count;
            held = (held + count) % TIMED_EVENTS_PER_PIECE;
            if (held == 0)
                put_piece(numbers, TIMED_EVENTS_PER_PIECE, which, stream);
        }
    }
    if (held > 0)
        put_piece(numbers, held, which, stream);
}

static void put_sample(const otlp_body *body, sample_run *run, const otlp_sample *sample,
                       column which, proto_stream *stream)
{
    int32_t attributes[2 + MAX_LABELS];
    int64_t value = which == TOTALS ? sample->total : sample->count;
    Otlp__Sample entry = OTLP__SAMPLE__INIT;
    entry.stack_index = (int32_t)sample->identity.stack;
    entry.link_index = (int32_t)sample->identity.link;
    entry.attribute_indices = attributes;
    if (sample->identity.thread_name)
        attributes[entry.n_attribute_indices++] = (int32_t)sample->identity.thread_name;
    if (sample->identity.thread_id)
        attributes[entry.n_attribute_indices++] = (int32_t)sample->identity.thread_id;
    jfr_string labels = jfr_interner_key(&body->labels, sample->identity.labels);
    memcpy(attributes + entry.n_attribute_indices, labels.data, labels.size);
    entry.n_attribute_indices += labels.size / sizeof *attributes;
    entry.values = &value;
    entry.n_values = run->timed_events->count == 0;
    proto_begin(stream, "samples");
    proto_put(stream, &entry.base);
    if (run->timed_events->count > 0) {
        put_column(run, sample->group, which, stream);
        put_column(run, sample->group, TIMES, stream);
    }
    proto_end(stream);
}

static Otlp__ValueType value_type(otlp_body *body, measure m)
{
    Otlp__ValueType type = OTLP__VALUE_TYPE__INIT;
    type.type_strindex = (int32_t)location_table_string(&body->table, jfr_string_of(m.type));
    type.unit_strindex = (int32_t)location_table_string(&body->table, jfr_string_of(m.unit));
    return type;
}

static void put_profile(otlp_body *body, sample_run *run, column which, proto_stream *stream)
{
    const series_measures *measures = &body->shape->measures[run->kind];
    measure own = which == TOTALS ? measures->total : measures->count;
    if (!own.type)
        return;
    Otlp__ValueType sample_type = value_type(body, own);
    Otlp__ValueType period_type = value_type(body, measures->period_measure);
    Otlp__Profile head = OTLP__PROFILE__INIT;
    head.sample_type = &sample_type;
    head.period_type = &period_type;
    head.period = measures->period;
    proto_begin(stream, "profiles");
    proto_put(stream, &head.base);
    for (const otlp_sample *sample = run->first; sample < run->end && !stream->failed; sample++)
        put_sample(body, run, sample, which, stream);
    /* The protocol wants every timestamp inside the range, whose end is not part of it. */
    run->knows_times = true;
    Otlp__Profile tail = OTLP__PROFILE__INIT;
    int64_t start_ns = JFR_MAX(run->start_ns, 0);
    int64_t last_ns = JFR_MAX(run->last_ns, run->timed_events->count > 0 ? start_ns : start_ns - 1);
    tail.time_unix_nano = (uint64_t)JFR_MAX(start_ns, body->shape->earliest_start_ns);
    tail.duration_nano = (uint64_t)(last_ns - start_ns) + 1;
    proto_put(stream, &tail.base);
    proto_end(stream);
}

static void set_times(const profile *model, sample_run *run)
{
    const process_info *process =
        run->process < model->processes.count ? &model->processes.items[run->process] : NULL;
    run->start_ns = process ? JFR_MAX(process->start_ns, model->start_ns) : model->start_ns;
    run->last_ns =
        add_clamped(process ? JFR_MIN(process->end_ns, model->end_ns) : model->end_ns, -1);
}

/* Gives the end of the process's samples. An empty body gets one profile with none. */
static const otlp_sample *put_process(otlp_body *body, const otlp_sample *next,
                                      const otlp_sample *end, proto_stream *stream)
{
    uint32_t process = next < end ? next->identity.process : 0;
    Otlp__Scope scope = OTLP__SCOPE__INIT;
    scope.name = "jfrkit";
    scope.version = (char *)jfr_version();
    proto_begin(stream, "resource_profiles");
    otlp_put_resource(body, process, stream);
    proto_begin(stream, "scope_profiles");
    proto_put_field(stream, "scope", &scope.base);
    do {
        sample_run run = {.first = next, .process = process};
        run.kind = next < end ? next->identity.kind : body->options->first_kind;
        while (next < end && next->identity.process == process && next->identity.kind == run.kind)
            next++;
        run.end = next;
        run.timed_events = &body->timed_events[run.kind];
        set_times(body->model, &run);
        put_profile(body, &run, TOTALS, stream);
        put_profile(body, &run, COUNTS, stream);
    } while (next < end && next->identity.process == process);
    proto_end(stream);
    proto_end(stream);
    return next;
}

static void put_empty_entry(proto_stream *stream, const char *table)
{
    proto_begin(stream, table);
    proto_end(stream);
}

static void put_locations_and_functions(otlp_body *body, proto_stream *stream)
{
    Otlp__Line line = OTLP__LINE__INIT, *lines[] = {&line};
    Otlp__Location entry = OTLP__LOCATION__INIT;
    int32_t origin;
    entry.n_lines = 1;
    entry.lines = lines;
    entry.attribute_indices = &origin;
    put_empty_entry(stream, "location_table");
    for (uint32_t index = 1; index < jfr_interner_count(&body->table.locations); index++) {
        const table_location *place = location_at(&body->table, index);
        line.function_index = (int32_t)place->function;
        line.line = place->line;
        origin = (int32_t)body->origin_attributes[place->origin];
        entry.n_attribute_indices = origin != 0;
        proto_put_field(stream, "location_table", &entry.base);
    }
    Otlp__Function function = OTLP__FUNCTION__INIT;
    for (uint32_t index = 0; index < jfr_interner_count(&body->table.functions); index++) {
        function.name_strindex = (int32_t)function_name_at(&body->table, index);
        proto_put_field(stream, "function_table", &function.base);
    }
}

static void put_link_in_base64(const Otlp__Link *link, proto_stream *stream)
{
    proto_begin(stream, "link_table");
    jfr_buffer_put_text(&stream->pending, "\"traceId\":\"");
    jfr_put_base64(&stream->pending, link->trace_id.data, link->trace_id.len);
    jfr_buffer_put_text(&stream->pending, "\",\"spanId\":\"");
    jfr_put_base64(&stream->pending, link->span_id.data, link->span_id.len);
    jfr_buffer_put_u8(&stream->pending, '"');
    proto_end(stream);
}

/* Entry 0 may be empty or hold zeros. The conformance checker takes only the first. */
static void put_links(const otlp_body *body, proto_stream *stream)
{
    uint8_t trace[16], span[8];
    Otlp__Link link = OTLP__LINK__INIT;
    link.trace_id = (ProtobufCBinaryData){sizeof trace, trace};
    link.span_id = (ProtobufCBinaryData){sizeof span, span};
    put_empty_entry(stream, "link_table");
    for (uint32_t index = 1; index < jfr_interner_count(&body->links); index++) {
        const trace_ids *ids = (const void *)jfr_interner_key(&body->links, index).data;
        jfr_store_big_endian(trace, ids->trace_high, 8);
        jfr_store_big_endian(trace + 8, ids->trace_low, 8);
        jfr_store_big_endian(span, ids->span, 8);
        if (stream->is_json && body->shape->server->reads_ids_as_base64)
            put_link_in_base64(&link, stream);
        else
            proto_put_field(stream, "link_table", &link.base);
    }
}

static void put_strings(otlp_body *body, proto_stream *stream)
{
    Otlp__Dictionary part = OTLP__DICTIONARY__INIT;
    part.string_table = location_table_strings(&body->table);
    part.n_string_table = part.string_table ? jfr_interner_count(&body->table.strings) : 0;
    proto_put(stream, &part.base);
    free(part.string_table);
}

static void put_attributes(const otlp_body *body, proto_stream *stream)
{
    Otlp__AnyValue value = OTLP__ANY_VALUE__INIT;
    Otlp__Attribute entry = OTLP__ATTRIBUTE__INIT;
    entry.value = &value;
    put_empty_entry(stream, "attribute_table");
    for (uint32_t index = 1; index < jfr_interner_count(&body->attributes); index++) {
        const otlp_attribute *own = (const void *)jfr_interner_key(&body->attributes, index).data;
        entry.key_strindex = (int32_t)own->key;
        if (own->text) {
            value.value_case = OTLP__ANY_VALUE__VALUE_STRING_VALUE;
            value.string_value = (char *)jfr_interner_key(&body->attribute_texts, own->text).data;
        } else {
            value.value_case = OTLP__ANY_VALUE__VALUE_INT_VALUE;
            value.int_value = own->number;
        }
        proto_put_field(stream, "attribute_table", &entry.base);
    }
}

static void put_stacks(const otlp_body *body, proto_stream *stream)
{
    for (uint32_t index = 0; index < jfr_interner_count(&body->stacks); index++) {
        jfr_string bytes = jfr_interner_key(&body->stacks, index);
        proto_begin(stream, "stack_table");
        proto_put_packed(stream, bytes.data, bytes.size);
        proto_end(stream);
    }
}

void otlp_put_profiles(otlp_body *body, proto_stream *stream)
{
    static const otlp_sample none;
    const otlp_sample *next = body->samples.count ? body->samples.items : &none;
    const otlp_sample *end = next + body->samples.count;
    do
        next = put_process(body, next, end, stream);
    while (next < end);
}

void otlp_put_dictionary(otlp_body *body, proto_stream *stream)
{
    proto_begin(stream, "dictionary");
    put_empty_entry(stream, "mapping_table");
    put_locations_and_functions(body, stream);
    put_links(body, stream);
    put_strings(body, stream);
    put_attributes(body, stream);
    put_stacks(body, stream);
    proto_end(stream);
}
