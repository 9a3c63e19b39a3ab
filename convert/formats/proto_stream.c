#include "convert/formats/proto_stream.h"

#include "convert/formats/proto_json.h"

#include <endian.h>

enum {
    WIRE_TYPE_BITS = 3,
    PENDING_BYTES = 256 << 10,
};

static void flush(proto_stream *stream)
{
    stream->size += stream->pending.size;
    stream->failed |= stream->pending.failed;
    if (stream->output && !jfr_output_drain(stream->output, &stream->pending))
        stream->failed = stream->output_failed = true;
    stream->pending.size = 0;
}

void proto_start(proto_stream *stream, const ProtobufCMessageDescriptor *type, jfr_output *output)
{
    stream->output = output;
    stream->size = stream->next_length = stream->depth = 0;
    stream->levels[0] = (proto_level){.type = type};
    if (!output)
        stream->lengths.count = 0;
    if (stream->is_json)
        jfr_buffer_put_u8(&stream->pending, '{');
}

uint64_t proto_finish(proto_stream *stream)
{
    if (stream->is_json) {
        proto_json_close(&stream->pending, stream->levels[0].last_field);
        jfr_buffer_put_u8(&stream->pending, '\n');
    }
    flush(stream);
    return stream->size;
}

void proto_stream_free(proto_stream *stream)
{
    jfr_buffer_free(&stream->pending);
    jfr_vec_free(&stream->lengths);
}

static uint64_t tag_of(const ProtobufCFieldDescriptor *field)
{
    return field->id << WIRE_TYPE_BITS | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
}

/* Below 2^56, JFR's varints are protobuf's. */
void proto_begin(proto_stream *stream, const char *field_name)
{
    if (stream->failed)
        return;
    proto_level *parent = &stream->levels[stream->depth++];
    const ProtobufCFieldDescriptor *field = parent->last_field;
    if (!field || strcmp(field->name, field_name) != 0)
        field = protobuf_c_message_descriptor_get_field_by_name(parent->type, field_name);
    parent[1] = (proto_level){field->descriptor, NULL, stream->lengths.count, stream->size};
    if (stream->is_json) {
        proto_json_lead(&stream->pending, &parent->last_field, field);
        jfr_buffer_put_u8(&stream->pending, '{');
    } else if (stream->output && stream->next_length == stream->lengths.count) {
        stream->failed = stream->pending.failed = true;
    } else if (stream->output) {
        jfr_buffer_put_varint(&stream->pending, tag_of(field));
        jfr_buffer_put_varint(&stream->pending, stream->lengths.items[stream->next_length++]);
    } else {
        stream->failed = !jfr_vec_push(&stream->lengths, 0);
    }
    parent->last_field = field;
}

void proto_end(proto_stream *stream)
{
    if (stream->failed)
        return;
    const proto_level *level = &stream->levels[stream->depth--];
    if (stream->is_json) {
        proto_json_close(&stream->pending, level->last_field);
    } else if (!stream->output) {
        uint64_t length = stream->lengths.items[level->length_index] = stream->size - level->start;
        stream->size += jfr_varint_size(tag_of(level[-1].last_field)) + jfr_varint_size(length);
    }
}

static void put_binary(proto_stream *stream, const ProtobufCMessage *part)
{
    size_t size = protobuf_c_message_get_packed_size(part);
    if (!stream->output) {
        stream->size += size;
        return;
    }
    uint8_t *to = jfr_buffer_reserve(&stream->pending, size);
    if (to)
        stream->pending.size += protobuf_c_message_pack(part, to);
}

static void flush_if_full(proto_stream *stream)
{
    if (stream->pending.size >= PENDING_BYTES || stream->pending.failed)
        flush(stream);
}

void proto_put(proto_stream *stream, const ProtobufCMessage *part)
{
    if (stream->failed)
        return;
    if (stream->is_json)
        proto_json_fields(&stream->pending, &stream->levels[stream->depth].last_field, part);
    else
        put_binary(stream, part);
    flush_if_full(stream);
}

void proto_put_packed(proto_stream *stream, const void *bytes, size_t size)
{
    if (stream->failed)
        return;
    if (stream->is_json) {
        const ProtobufCMessageDescriptor *type = stream->levels[stream->depth].type;
        ProtobufCMessage *part = protobuf_c_message_unpack(type, NULL, size, bytes);
        stream->pending.failed |= !part;
        if (part)
            proto_put(stream, part);
        protobuf_c_message_free_unpacked(part, NULL);
    } else if (stream->output) {
        jfr_buffer_put(&stream->pending, bytes, size);
    } else {
        stream->size += size;
    }
    flush_if_full(stream);
}

/* Gives where to write the field's `size` bytes, or NULL if they are not to be written. There is
 * room for one more. */
static uint8_t *begin_packed(proto_stream *stream, const char *field_name, size_t size)
{
    flush_if_full(stream);
    if (stream->failed)
        return NULL;
    uint64_t tag = tag_of(protobuf_c_message_descriptor_get_field_by_name(
        stream->levels[stream->depth].type, field_name));
    size_t whole_size = jfr_varint_size(tag) + jfr_varint_size(size) + size;
    if (!stream->output) {
        stream->size += whole_size;
        return NULL;
    }
    uint8_t *to = jfr_buffer_reserve(&stream->pending, whole_size + 1);
    if (!to)
        return NULL;
    stream->pending.size += whole_size;
    return jfr_varint_put(jfr_varint_put(to, tag), size);
}

/* Unlike JFR's varints, these take a tenth byte for a negative number. */
void proto_put_varints(proto_stream *stream, const char *field_name, const int64_t *numbers,
                       size_t count)
{
    size_t small = 0;
    while (small < count && (uint64_t)numbers[small] < 0x80)
        small++;
    size_t size = count;
    for (size_t at = small; at < count; at++) {
        uint64_t number = (uint64_t)numbers[at];
        size += number >= 0x80;
        for (number >>= 14; JFR_UNLIKELY(number > 0); number >>= 7)
            size++;
    }
    uint8_t *to = begin_packed(stream, field_name, size);
    if (!to)
        return;
    for (size_t at = 0; at < small; at++)
        *to++ = (uint8_t)numbers[at];
    for (size_t at = small; at < count; at++) {
        uint64_t left = (uint64_t)numbers[at];
        for (; JFR_UNLIKELY(left >= 1 << 14); left >>= 7)
            *to++ = (uint8_t)(left | 0x80);
        to = jfr_varint_put_short(to, (uint32_t)left);
    }
}

void proto_put_fixed64s(proto_stream *stream, const char *field_name, const int64_t *numbers,
                        size_t count)
{
    uint8_t *to = begin_packed(stream, field_name, count * sizeof *numbers);
    for (size_t at = 0; to && at < count; at++)
        memcpy(to + at * sizeof *numbers, &(uint64_t){htole64((uint64_t)numbers[at])},
               sizeof *numbers);
}

void proto_put_field(proto_stream *stream, const char *field_name, const ProtobufCMessage *value)
{
    proto_begin(stream, field_name);
    proto_put(stream, value);
    proto_end(stream);
}
