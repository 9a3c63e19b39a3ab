/* Protobuf messages as OTLP's JSON: camelCase keys, 64-bit numbers in strings, and bytes in hex. */
#ifndef JFRKIT_CONVERT_PROTO_JSON_H
#define JFRKIT_CONVERT_PROTO_JSON_H

#include "base/buffer.h"

#include <protobuf-c/protobuf-c.h>

/* In all of these, *last is the field that the open object got last, at first NULL. */

/* Writes what must come before a value of this field. */
void proto_json_lead(jfr_buffer *out, const ProtobufCFieldDescriptor **last,
                     const ProtobufCFieldDescriptor *field);
void proto_json_fields(jfr_buffer *out, const ProtobufCFieldDescriptor **last,
                       const ProtobufCMessage *message);
void proto_json_close(jfr_buffer *out, const ProtobufCFieldDescriptor *last);

#endif
