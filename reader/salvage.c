#include "reader/salvage.h"

static void note_checkpoint(jfr_salvage *salvage, const uint8_t *chunk, jfr_record record)
{
    uint8_t kind = jfr_read_checkpoint(&record.payload).kind;
    /* Before format 2.1 the kind is a flag that tells nothing about flushes. */
    bool has_flushes = chunk[JFR_HEADER_MINOR + 1] >= 1;
    if (!has_flushes || !(kind & (JFR_CHECKPOINT_ENDS_FLUSH | JFR_CHECKPOINT_HOLDS_HEADER)) ||
        salvage->last_record.metadata_offset == 0)
        return;
    salvage->last_flush = salvage->last_record;
    if (jfr_cursor_left(&record.payload) >= JFR_HEADER_BYTES &&
        jfr_has_magic(record.payload.end - JFR_HEADER_BYTES, JFR_HEADER_BYTES))
        salvage->header_copy = record.payload.end - JFR_HEADER_BYTES;
}

/* Whether a record that says it is a checkpoint continues the chain. Stray bytes do not. */
static bool continues_chain(const jfr_salvage *salvage, size_t offset, jfr_record record)
{
    int64_t delta = jfr_read_checkpoint(&record.payload).delta;
    size_t previous = salvage->last_record.checkpoint_offset;
    return !record.payload.failed && (delta == 0 || offset + (uint64_t)delta == previous);
}

jfr_salvage jfr_salvage_chunk(const uint8_t *bytes, size_t size)
{
    jfr_salvage salvage = {.last_record.size = JFR_HEADER_BYTES, .latest_ticks = INT64_MIN};
    jfr_record record;
    for (size_t offset = JFR_HEADER_BYTES;
         offset < size && jfr_record_at(bytes + offset, bytes + size, &record);
         offset += record.size) {
        jfr_cursor payload = record.payload;
        int64_t ticks = (int64_t)jfr_cursor_varint(&payload);
        if (payload.failed ||
            (record.type_id == JFR_RECORD_CHECKPOINT && !continues_chain(&salvage, offset, record)))
            break;
        salvage.latest_ticks = JFR_MAX(salvage.latest_ticks, ticks);
        salvage.last_record.size = offset + record.size;
        if (record.type_id == JFR_RECORD_METADATA) {
            salvage.last_record.metadata_offset = offset;
        } else if (record.type_id == JFR_RECORD_CHECKPOINT) {
            salvage.last_record.checkpoint_offset = offset;
            note_checkpoint(&salvage, bytes, record);
        } else {
            salvage.event_count++;
        }
    }
    return salvage;
}
