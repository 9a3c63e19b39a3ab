#include "analysis/summary/available_kinds.h"

#include "dataset/catalog.h"

enum {
    ROWS_AT_ONCE = 256,
    TAG_SETTING = SOURCE_COUNT,
};

/* The events whose kind depends on one of their fields. */
typedef struct {
    jfr_query *query;
    const jfr_field *fields[SOURCE_COUNT];
    unsigned open_event_sources; /* Those that a look at the events may yet add. */
} field_check;

static jfr_status select_field(field_check *check, const jfr_schema *schema, const jfr_type *type,
                               uint32_t tag, const jfr_field *field, jfr_error *err)
{
    if (!check->query)
        JFR_TRY(jfr_query_new(&check->query, schema, err));
    return jfr_query_select(check->query, type, tag, &field, 1, err);
}

static jfr_status add_event_type(const jfr_chunk *chunk, const event_rule *rule,
                                 const jfr_type *type, chunk_sources *sources, field_check *check,
                                 jfr_error *err)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk);
    if (rule->event_source == SOURCE_PROFILER_SAMPLE && !chunk_marks_cpu_samples(chunk)) {
        sources->event_sources |= SOURCE_BIT(SOURCE_PROFILER_SAMPLE);
        check->open_event_sources |= SOURCE_BIT(SOURCE_PROFILER_WALL);
        return select_field(check, schema, jfr_schema_find_type(schema, "jdk.ActiveSetting"),
                            TAG_SETTING, NULL, err);
    }
    if (possible_event_sources(rule->event_source) == SOURCE_BIT(rule->event_source)) {
        sources->event_sources |= SOURCE_BIT(rule->event_source);
        return JFR_OK;
    }
    check->open_event_sources |=
        possible_event_sources(rule->event_source) & ~SOURCE_BIT(rule->event_source);
    check->fields[rule->event_source] =
        jfr_type_find_field(type, rule->event_source == SOURCE_PARK ? rule->class_field : "state");
    return select_field(check, schema, type, rule->event_source, check->fields[rule->event_source],
                        err);
}

static void add_row(const jfr_chunk *chunk, const field_check *check, const jfr_row *row,
                    chunk_sources *sources)
{
    jfr_event event;
    if (row->tag == TAG_SETTING) {
        sources->says_wall |=
            jfr_chunk_event_at(chunk, row->offset_bytes, &event) &&
            jfr_string_is(jfr_value_string(jfr_event_get(&event, "name")), "event") &&
            jfr_string_is(jfr_value_string(jfr_event_get(&event, "value")), "wall");
        return;
    }
    jfr_value detail = jfr_chunk_constant(chunk, jfr_field_type(check->fields[row->tag]),
                                          (uint64_t)row->columns[0]);
    if (row->tag == SOURCE_PROFILER_SAMPLE)
        sources->event_sources |= jfr_string_is(thread_state_name(detail), "DEFAULT")
                                      ? SOURCE_BIT(SOURCE_PROFILER_CPU)
                                      : SOURCE_BIT(SOURCE_PROFILER_WALL);
    else if (blocker_is_lock(jfr_value_string(jfr_value_get(detail, "name"))))
        sources->event_sources |= SOURCE_BIT(SOURCE_LOCK);
}

static void check_fields(const scan_chunk *chunk, const field_check *check, chunk_sources *sources)
{
    jfr_events events = chunk->events;
    jfr_row rows[ROWS_AT_ONCE];
    for (size_t count; (check->open_event_sources & ~sources->event_sources) &&
                       (count = jfr_events_next_rows(&events, check->query, rows, ROWS_AT_ONCE));)
        for (size_t at = 0; at < count; at++)
            if (at == 0 || rows[at].tag == TAG_SETTING || rows[at].tag != rows[at - 1].tag ||
                rows[at].columns[0] != rows[at - 1].columns[0])
                add_row(chunk->chunk, check, &rows[at], sources);
}

jfr_status find_chunk_sources(const scan_chunk *chunk, const uint64_t *counts,
                              chunk_sources *sources, jfr_error *err)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    *sources = (chunk_sources){.producer = producer_of(schema)};
    field_check check = {0};
    jfr_status status = JFR_OK;
    for (size_t at = 0; at < event_rule_count && status == JFR_OK; at++) {
        const jfr_type *type = jfr_schema_find_type(schema, event_rules[at].event);
        if (type && counts[jfr_type_index(type)] > 0 &&
            (event_rules[at].producers & PRODUCER_BIT(sources->producer)))
            status = add_event_type(chunk->chunk, &event_rules[at], type, sources, &check, err);
    }
    if (status == JFR_OK)
        check_fields(chunk, &check, sources);
    jfr_query_free(check.query);
    return status;
}

unsigned available_kinds(const chunk_sources *sources, bool stream_says_wall)
{
    unsigned event_sources = sources->event_sources;
    if (event_sources & SOURCE_BIT(SOURCE_PROFILER_SAMPLE))
        event_sources |=
            stream_says_wall ? SOURCE_BIT(SOURCE_PROFILER_WALL) : SOURCE_BIT(SOURCE_PROFILER_CPU);
    return kinds_of_event_sources(event_sources, sources->producer);
}
