#include "analysis/summary/available_kinds.h"

#include "dataset/catalog.h"

enum {
    ROWS_AT_ONCE = 256,
    TAG_SETTING = FEED_COUNT,
};

/* The events whose kind depends on one of their fields. */
typedef struct {
    jfr_query *query;
    const jfr_field *fields[FEED_COUNT];
    unsigned open_feeds; /* Those that a look at the events may yet add. */
} closer_look;

static jfr_status look_at(closer_look *look, const jfr_schema *schema, const jfr_type *type,
                          uint32_t tag, const jfr_field *field, jfr_error *err)
{
    if (!look->query)
        JFR_TRY(jfr_query_new(&look->query, schema, err));
    return jfr_query_select(look->query, type, tag, &field, 1, err);
}

static jfr_status add_event_type(const jfr_chunk *chunk, const event_rule *rule,
                                 const jfr_type *type, chunk_offer *offer, closer_look *look,
                                 jfr_error *err)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk);
    if (rule->feed == FEED_PROFILER_SAMPLE && !chunk_marks_cpu_samples(chunk)) {
        offer->feeds |= FEED_BIT(FEED_PROFILER_SAMPLE);
        look->open_feeds |= FEED_BIT(FEED_PROFILER_WALL);
        return look_at(look, schema, jfr_schema_find_type(schema, "jdk.ActiveSetting"), TAG_SETTING,
                       NULL, err);
    }
    if (possible_feeds(rule->feed) == FEED_BIT(rule->feed)) {
        offer->feeds |= FEED_BIT(rule->feed);
        return JFR_OK;
    }
    look->open_feeds |= possible_feeds(rule->feed) & ~FEED_BIT(rule->feed);
    look->fields[rule->feed] =
        jfr_type_find_field(type, rule->feed == FEED_PARK ? rule->class_field : "state");
    return look_at(look, schema, type, rule->feed, look->fields[rule->feed], err);
}

static void add_row(const jfr_chunk *chunk, const closer_look *look, const jfr_row *row,
                    chunk_offer *offer)
{
    jfr_event event;
    if (row->tag == TAG_SETTING) {
        offer->says_wall |=
            jfr_chunk_event_at(chunk, row->offset_bytes, &event) &&
            jfr_string_is(jfr_value_string(jfr_event_get(&event, "name")), "event") &&
            jfr_string_is(jfr_value_string(jfr_event_get(&event, "value")), "wall");
        return;
    }
    jfr_value detail = jfr_chunk_constant(chunk, jfr_field_type(look->fields[row->tag]),
                                          (uint64_t)row->columns[0]);
    if (row->tag == FEED_PROFILER_SAMPLE)
        offer->feeds |= jfr_string_is(thread_state_name(detail), "DEFAULT")
                            ? FEED_BIT(FEED_PROFILER_CPU)
                            : FEED_BIT(FEED_PROFILER_WALL);
    else if (blocker_is_lock(jfr_value_string(jfr_value_get(detail, "name"))))
        offer->feeds |= FEED_BIT(FEED_LOCK);
}

static void look_closer(const walk_chunk *chunk, const closer_look *look, chunk_offer *offer)
{
    jfr_events events = chunk->events;
    jfr_row rows[ROWS_AT_ONCE];
    for (size_t count; (look->open_feeds & ~offer->feeds) &&
                       (count = jfr_events_next_rows(&events, look->query, rows, ROWS_AT_ONCE));)
        for (size_t at = 0; at < count; at++)
            if (at == 0 || rows[at].tag == TAG_SETTING || rows[at].tag != rows[at - 1].tag ||
                rows[at].columns[0] != rows[at - 1].columns[0])
                add_row(chunk->chunk, look, &rows[at], offer);
}

jfr_status find_offer(const walk_chunk *chunk, const uint64_t *counts, chunk_offer *offer,
                      jfr_error *err)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    *offer = (chunk_offer){.producer = producer_of(schema)};
    closer_look look = {0};
    jfr_status status = JFR_OK;
    for (size_t at = 0; at < event_rule_count && status == JFR_OK; at++) {
        const jfr_type *type = jfr_schema_find_type(schema, event_rules[at].event);
        if (type && counts[jfr_type_index(type)] > 0 &&
            (event_rules[at].producers & PRODUCER_BIT(offer->producer)))
            status = add_event_type(chunk->chunk, &event_rules[at], type, offer, &look, err);
    }
    if (status == JFR_OK)
        look_closer(chunk, &look, offer);
    jfr_query_free(look.query);
    return status;
}

unsigned kinds_on_offer(const chunk_offer *offer, bool stream_says_wall)
{
    unsigned feeds = offer->feeds;
    if (feeds & FEED_BIT(FEED_PROFILER_SAMPLE))
        feeds |= stream_says_wall ? FEED_BIT(FEED_PROFILER_WALL) : FEED_BIT(FEED_PROFILER_CPU);
    return kinds_of_feeds(feeds, offer->producer);
}
