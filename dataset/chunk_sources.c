#include "dataset/chunk_sources.h"

enum {
    ROWS_AT_ONCE = 256
};

/* The event types whose source depends on one of their fields. A row's tag is their rule's source.
 */
typedef struct {
    jfr_query *query;
    const jfr_field *fields[SOURCE_COUNT];
    unsigned possible; /* The sources that their events may turn out to be of. */
} undecided_types;

static jfr_status add_event_type(const jfr_chunk *chunk, const event_rule *rule,
                                 const jfr_type *type, unsigned *sources,
                                 undecided_types *undecided, jfr_error *err)
{
    event_source_id source = rule->event_source;
    unsigned others = possible_event_sources(source) & ~SOURCE_BIT(source);
    if (!others || (source == SOURCE_PROFILER_SAMPLE && !chunk_marks_cpu_samples(chunk))) {
        *sources |= SOURCE_BIT(source);
        return JFR_OK;
    }
    undecided->possible |= others;
    undecided->fields[source] =
        jfr_type_find_field(type, rule->class_field ? rule->class_field : "state");
    if (!undecided->query)
        JFR_TRY(jfr_query_new(&undecided->query, jfr_chunk_schema(chunk), err));
    return jfr_query_select(undecided->query, type, source, &undecided->fields[source], 1, err);
}

static void read_undecided(const jfr_dataset_chunk *chunk, const undecided_types *undecided,
                           unsigned *sources)
{
    jfr_events events = chunk->events;
    jfr_row rows[ROWS_AT_ONCE];
    for (size_t count;
         (undecided->possible & ~*sources) &&
         (count = jfr_events_next_rows(&events, undecided->query, rows, ROWS_AT_ONCE));) {
        for (const jfr_row *row = rows; row < rows + count; row++) {
            if (row > rows && row->tag == row[-1].tag && row->columns[0] == row[-1].columns[0])
                continue;
            jfr_value detail =
                jfr_chunk_constant(chunk->chunk, jfr_field_type(undecided->fields[row->tag]),
                                   (uint64_t)row->columns[0]);
            *sources |= SOURCE_BIT(source_by_detail(row->tag, detail));
        }
    }
}

/* Those of kinds on request are left out: their events may all be idle, which only stacks tell. */
static unsigned sources_of_listed_events(const jfr_schema *schema, const uint64_t *counts)
{
    unsigned sources = 0;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        const kind_definition *definition = kind_definition_of(kind);
        for (const listed_event *listed = definition->events; listed->event; listed++) {
            const jfr_type *type = jfr_schema_find_type(schema, listed->event);
            if (type && counts[jfr_type_index(type)] > 0 && !definition->on_request)
                sources |= SOURCE_BIT(rule_of_kind(kind)->event_source);
        }
    }
    return sources;
}

jfr_status find_chunk_sources(const jfr_dataset_chunk *chunk, const uint64_t *counts,
                              unsigned *sources, jfr_error *err)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    unsigned producer = PRODUCER_BIT(producer_of(schema));
    undecided_types undecided = {0};
    jfr_status status = JFR_OK;
    *sources = sources_of_listed_events(schema, counts);
    for (const event_rule *rule = event_rules;
         rule < event_rules + event_rule_count && status == JFR_OK; rule++) {
        const jfr_type *type = jfr_schema_find_type(schema, rule->event);
        if (type && counts[jfr_type_index(type)] > 0 && (rule->producers & producer))
            status = add_event_type(chunk->chunk, rule, type, sources, &undecided, err);
    }
    if (status == JFR_OK)
        read_undecided(chunk, &undecided, sources);
    jfr_query_free(undecided.query);
    return status;
}

unsigned kinds_in_stream(unsigned sources, const stream_info *stream)
{
    if (sources & SOURCE_BIT(SOURCE_PROFILER_SAMPLE))
        sources |= SOURCE_BIT(settings_resolve_source(&stream->settings, SOURCE_PROFILER_SAMPLE));
    return kinds_of_event_sources(sources, stream->producer);
}
