#include "reader/events.h"

jfr_events jfr_chunk_events_between(const jfr_chunk *chunk, size_t from_bytes, size_t to_bytes)
{
    size_t size = chunk->header.size, from = JFR_MAX(from_bytes, JFR_HEADER_BYTES);
    return (jfr_events){chunk, chunk->data + JFR_MIN(from, size),
                        chunk->data + JFR_MIN(to_bytes, size)};
}

jfr_events jfr_chunk_events(const jfr_chunk *chunk)
{
    return jfr_chunk_events_between(chunk, 0, SIZE_MAX);
}

size_t jfr_events_offset(const jfr_events *events)
{
    return (size_t)(events->next - events->chunk->data);
}

void jfr_events_fail(jfr_events *events)
{
    jfr_chunk_note_lost_events(events->chunk, events->next);
    events->next = events->chunk->end;
}

static const jfr_type *event_type_of(const jfr_chunk *chunk, const jfr_record *record)
{
    if (record->type_id <= JFR_RECORD_CHECKPOINT)
        return NULL;
    const jfr_type *type = jfr_schema_lookup(chunk->schema, record->type_id);
    return type && type->is_event ? type : NULL;
}

static bool as_event(const jfr_chunk *chunk, const jfr_record *record, jfr_event *event)
{
    const jfr_type *type = event_type_of(chunk, record);
    if (!type)
        return false;
    event->type = type;
    event->value =
        (jfr_value){JFR_KIND_OBJECT, type, NULL, chunk, record->payload.pos, record->payload.end};
    event->size_bytes = record->size;
    event->offset_bytes = (size_t)(record->payload.end - chunk->data) - record->size;
    return true;
}

bool jfr_events_next(jfr_events *events, jfr_event *event)
{
    for (jfr_record record; jfr_events_step(events, &record);) {
        if (as_event(events->chunk, &record, event))
            return true;
    }
    return false;
}

bool jfr_chunk_event_at(const jfr_chunk *chunk, size_t offset_bytes, jfr_event *event)
{
    jfr_record record;
    return offset_bytes >= JFR_HEADER_BYTES && offset_bytes < chunk->header.size &&
           jfr_record_at(chunk->data + offset_bytes, chunk->end, &record) &&
           as_event(chunk, &record, event);
}

jfr_value jfr_event_get(const jfr_event *event, const char *path)
{
    return jfr_value_get(event->value, path);
}

jfr_record_totals jfr_chunk_count_records(const jfr_chunk *chunk, uint64_t *counts, uint64_t *bytes)
{
    jfr_record_totals totals = {0};
    jfr_events events = jfr_chunk_events(chunk);
    const jfr_type *type = NULL;
    for (jfr_record record; jfr_events_step(&events, &record);) {
        if (!type || type->id != record.type_id)
            type = event_type_of(chunk, &record);
        if (type) {
            if (counts)
                counts[type->index]++;
            if (bytes)
                bytes[type->index] += record.size;
        } else if (record.type_id == JFR_RECORD_METADATA) {
            totals.metadata_count++;
            totals.metadata_bytes += record.size;
        } else if (record.type_id == JFR_RECORD_CHECKPOINT) {
            totals.checkpoint_count++;
            totals.checkpoint_bytes += record.size;
        } else {
            totals.undeclared_count++;
            totals.undeclared_bytes += record.size;
        }
    }
    return totals;
}
