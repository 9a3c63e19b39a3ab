#include "convert/formats/proto_json.h"

#include "base/json.h"

#include <ctype.h>

static bool is_repeated(const ProtobufCFieldDescriptor *field)
{
    return field && field->label == PROTOBUF_C_LABEL_REPEATED;
}

void proto_json_lead(jfr_buffer *out, const ProtobufCFieldDescriptor **last,
                     const ProtobufCFieldDescriptor *field)
{
    if (*last == field) {
        jfr_buffer_put_u8(out, ',');
        return;
    }
    jfr_buffer_put_text(out, is_repeated(*last) ? "],\"" : *last ? ",\"" : "\"");
    for (const char *at = field->name; *at; at++)
        jfr_buffer_put_u8(out, (uint8_t)(*at == '_' ? toupper((uint8_t) * ++at) : *at));
    jfr_buffer_put_text(out, is_repeated(field) ? "\":[" : "\":");
    *last = field;
}

void proto_json_close(jfr_buffer *out, const ProtobufCFieldDescriptor *last)
{
    jfr_buffer_put_text(out, is_repeated(last) ? "]}" : "}");
}

/* Only for the types that otlp.proto has. */
static size_t size_in_memory(ProtobufCType type)
{
    switch (type) {
    case PROTOBUF_C_TYPE_INT32:
        return sizeof(int32_t);
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    default:
        return sizeof(int64_t);
    }
}

static void put_quoted(jfr_buffer *out, ProtobufCType type, const void *value)
{
    jfr_buffer_put_u8(out, '"');
    if (type == PROTOBUF_C_TYPE_BYTES) {
        const ProtobufCBinaryData *bytes = value;
        for (size_t at = 0; at < bytes->len; at++)
            jfr_buffer_printf(out, "%02x", bytes->data[at]);
    } else if (type == PROTOBUF_C_TYPE_INT64) {
        jfr_buffer_put_signed(out, *(const int64_t *)value);
    } else {
        jfr_buffer_put_unsigned(out, *(const uint64_t *)value);
    }
    jfr_buffer_put_u8(out, '"');
}

static void put_value(jfr_buffer *out, ProtobufCType type, const void *value)
{
    if (type == PROTOBUF_C_TYPE_INT32) {
        jfr_buffer_put_signed(out, *(const int32_t *)value);
    } else if (type == PROTOBUF_C_TYPE_STRING) {
        jfr_json_put_string(out, jfr_string_of(*(const char *const *)value));
    } else if (type == PROTOBUF_C_TYPE_MESSAGE) {
        const ProtobufCFieldDescriptor *last = NULL;
        jfr_buffer_put_u8(out, '{');
        proto_json_fields(out, &last, *(const ProtobufCMessage *const *)value);
        proto_json_close(out, last);
    } else {
        put_quoted(out, type, value);
    }
}

static bool is_set(const ProtobufCFieldDescriptor *field, const void *quantifier, const void *value)
{
    static const uint8_t zeros[sizeof(ProtobufCBinaryData)];
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
        return *(const uint32_t *)quantifier == field->id;
    if (field->type == PROTOBUF_C_TYPE_STRING)
        return **(const char *const *)value != '\0';
    return memcmp(value, zeros, size_in_memory(field->type)) != 0;
}

void proto_json_fields(jfr_buffer *out, const ProtobufCFieldDescriptor **last,
                       const ProtobufCMessage *message)
{
    for (unsigned index = 0; index < message->descriptor->n_fields; index++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[index];
        const void *quantifier = (const char *)message + field->quantifier_offset;
        const void *member = (const char *)message + field->offset;
        size_t count =
            is_repeated(field) ? *(const size_t *)quantifier : is_set(field, quantifier, member);
        const char *values = is_repeated(field) ? *(const char *const *)member : member;
        for (size_t at = 0; at < count; at++) {
            proto_json_lead(out, last, field);
            put_value(out, field->type, values + at * size_in_memory(field->type));
        }
    }
}
