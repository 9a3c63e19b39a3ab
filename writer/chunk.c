/* Laying out a chunk. Each flush appends the new events, a checkpoint and metadata if they need
 * one, and then rewrites the header as that of a finished chunk. */
#include "writer/state.h"

#include "base/format.h"
#include "base/units.h"

enum {
    MAX_CHUNK_BYTES = INT32_MAX, /* JDK Mission Control reads a chunk into one array. */
};

static int64_t clamp_to_64_bits(__int128_t value)
{
    return (int64_t)JFR_MAX(JFR_MIN(value, INT64_MAX), INT64_MIN);
}

static int64_t epoch_ns_at(const writer_clock *clock, int64_t ticks)
{
    __int128_t elapsed = (__int128_t)ticks - clock->start_ticks;
    return clamp_to_64_bits(clock->start_ns + elapsed * NS_PER_SECOND / clock->ticks_per_second);
}

void jfr_writer_begin_chunk(jfr_writer *writer, int64_t start_ticks)
{
    writer->chunk = (writer_chunk){.start_ticks = start_ticks, .end_ticks = start_ticks};
    static const uint8_t room_for_header[JFR_HEADER_BYTES];
    writer->records.size = 0;
    jfr_buffer_put(&writer->records, room_for_header, sizeof room_for_header);
    JFR_VEC_FOR_EACH (type, &writer->catalog.types)
        (*type)->needed = (*type)->flags & JFR_TYPE_ALWAYS;
    writer->catalog.needs_grew = true;
}

static uint64_t next_offset(const jfr_writer *writer)
{
    return writer->chunk.sent_bytes + writer->records.size;
}

/* The caller appends a payload of this size. */
static void begin_record(jfr_writer *writer, uint64_t type_id, size_t payload_size)
{
    size_t rest = jfr_varint_size(type_id) + payload_size;
    size_t size = rest + jfr_varint_size(rest + jfr_varint_size(rest));
    uint8_t *start = jfr_buffer_reserve(&writer->records, size);
    if (start)
        writer->records.size += jfr_varint_put(jfr_varint_put(start, size), type_id) - start;
}

void jfr_writer_put_record(jfr_writer *writer, uint64_t type_id, const jfr_buffer *payload)
{
    begin_record(writer, type_id, payload->size);
    jfr_buffer_put(&writer->records, payload->data, payload->size);
    writer->records.failed |= payload->failed;
}

jfr_status jfr_writer_check_records(jfr_writer *writer)
{
    if (writer->records.failed)
        return jfr_fail_nomem(&writer->last);
    if (next_offset(writer) > MAX_CHUNK_BYTES)
        return jfr_fail(&writer->last, JFR_LIMIT, "a chunk has grown to 2 GiB; rotate sooner");
    return JFR_OK;
}

static void put_checkpoint(jfr_writer *writer)
{
    uint64_t offset = next_offset(writer), previous = writer->chunk.checkpoint_offset;
    uint8_t head[4 * JFR_VARINT_MAX_BYTES] = {0}, *end = head;
    end += 2; /* Start and duration, which no reader uses. */
    end = jfr_varint_put(end, previous ? previous - offset : 0);
    end++; /* Kind. */
    size_t head_size = (size_t)(end - head);
    begin_record(writer, JFR_RECORD_CHECKPOINT,
                 head_size + jfr_constants_pools_size(&writer->constants, &writer->catalog));
    jfr_buffer_put(&writer->records, head, head_size);
    jfr_constants_put_pools(&writer->constants, &writer->catalog, &writer->records);
    writer->chunk.checkpoint_offset = offset;
}

/* The JDK parses metadata only when its id changes. A hash of the content changes when it must,
 * even across files that someone has concatenated. */
static void put_metadata(jfr_writer *writer)
{
    jfr_buffer content = {0}, payload = {0};
    jfr_catalog_put_metadata(&writer->catalog, &writer->region, &content);
    jfr_buffer_put_big_endian(&payload, 0, 2); /* Start and duration. */
    jfr_buffer_put_varint(&payload, writer->chunk.is_described
                                        ? writer->chunk.facts.metadata_id
                                        : jfr_hash_bytes(content.data, content.size, 0) >> 8);
    jfr_buffer_put(&payload, content.data, content.size);
    payload.failed |= content.failed;
    writer->chunk.metadata_offset = next_offset(writer);
    jfr_writer_put_record(writer, JFR_RECORD_METADATA, &payload);
    jfr_buffer_free(&content);
    jfr_buffer_free(&payload);
}

static jfr_chunk_facts facts_of(const jfr_writer *writer)
{
    const writer_chunk *chunk = &writer->chunk;
    if (chunk->is_described)
        return chunk->facts;
    int64_t start_ns = epoch_ns_at(&writer->clock, chunk->start_ticks);
    int64_t end_ns = epoch_ns_at(&writer->clock, chunk->end_ticks);
    return (jfr_chunk_facts){.start_ns = start_ns,
                             .duration_ns = clamp_to_64_bits((__int128_t)end_ns - start_ns),
                             .start_ticks = chunk->start_ticks,
                             .ticks_per_second = writer->clock.ticks_per_second,
                             .major = 2};
}

static void fill_header(const jfr_writer *writer, uint8_t *header)
{
    jfr_chunk_facts facts = facts_of(writer);
    memset(header, 0, JFR_HEADER_BYTES);
    memcpy(header, JFR_MAGIC, sizeof JFR_MAGIC);
    jfr_store_big_endian(header + JFR_HEADER_MAJOR, facts.major, 2);
    jfr_store_big_endian(header + JFR_HEADER_MINOR, facts.minor, 2);
    jfr_store_big_endian(header + JFR_HEADER_CHUNK_SIZE, next_offset(writer), 8);
    jfr_store_big_endian(header + JFR_HEADER_CHECKPOINT, writer->chunk.checkpoint_offset, 8);
    jfr_store_big_endian(header + JFR_HEADER_METADATA, writer->chunk.metadata_offset, 8);
    jfr_store_big_endian(header + JFR_HEADER_START_NS, (uint64_t)facts.start_ns, 8);
    jfr_store_big_endian(header + JFR_HEADER_DURATION_NS, (uint64_t)facts.duration_ns, 8);
    jfr_store_big_endian(header + JFR_HEADER_START_TICKS, (uint64_t)facts.start_ticks, 8);
    jfr_store_big_endian(header + JFR_HEADER_TICK_RATE, (uint64_t)facts.ticks_per_second, 8);
    jfr_store_big_endian(header + JFR_HEADER_FLAGS, JFR_FLAG_COMPRESSED_INTEGERS, 2);
}

static jfr_status send_records(jfr_writer *writer)
{
    writer_chunk *chunk = &writer->chunk;
    jfr_buffer *records = &writer->records;
    if (writer->constants.entry_bytes || !chunk->checkpoint_offset)
        put_checkpoint(writer);
    if (writer->catalog.needs_grew)
        put_metadata(writer);
    JFR_TRY(jfr_writer_check_records(writer));
    if (chunk->sent_bytes == 0) {
        fill_header(writer, records->data);
        JFR_TRY(jfr_destination_append(&writer->destination, records->data, records->size,
                                       &writer->last));
    } else {
        uint8_t header[JFR_HEADER_BYTES];
        fill_header(writer, header);
        JFR_TRY(jfr_destination_extend(&writer->destination, records->data, records->size, header,
                                       chunk->sent_bytes, &writer->last));
    }
    chunk->sent_bytes += records->size;
    records->size = 0;
    return JFR_OK;
}

static jfr_status gather(jfr_writer *writer, int64_t now_ticks)
{
    writer->chunk.end_ticks = JFR_MAX(writer->chunk.end_ticks, now_ticks);
    writer->is_resolving = true;
    bool gathered =
        jfr_constants_gather(&writer->constants, writer->resolve, writer->resolve_context, writer);
    writer->is_resolving = false;
    writer->chunk.pending_bytes = 0;
    return gathered ? jfr_error_copy(&writer->last, &writer->failure)
                    : jfr_fail_nomem(&writer->last);
}

/* A chunk without events is written only to make a file a recording. */
static bool is_worth_sending(const jfr_writer *writer)
{
    return writer->chunk.has_events || writer->chunk.sent_bytes ||
           writer->destination.written_bytes == 0;
}

jfr_status jfr_writer_flush_chunk(jfr_writer *writer, int64_t now_ticks)
{
    JFR_TRY(gather(writer, now_ticks));
    if (jfr_destination_takes_parts(&writer->destination) && is_worth_sending(writer))
        return send_records(writer);
    return JFR_OK;
}

jfr_status jfr_writer_finish_chunk(jfr_writer *writer, int64_t now_ticks)
{
    JFR_TRY(gather(writer, now_ticks));
    if (is_worth_sending(writer))
        JFR_TRY(send_records(writer));
    writer->chunk_index++;
    /* JDK Mission Control drops a chunk that starts in the same nanosecond as an earlier one. */
    __int128_t soonest =
        (__int128_t)writer->chunk.start_ticks + writer->clock.ticks_per_second / NS_PER_SECOND + 1;
    jfr_writer_begin_chunk(writer, JFR_MAX(writer->chunk.end_ticks, clamp_to_64_bits(soonest)));
    jfr_status status = jfr_constants_end_chunk(&writer->constants, &writer->last);
    if (status != JFR_INVALID)
        return status;
    jfr_writer_note(writer, status);
    return JFR_OK;
}
