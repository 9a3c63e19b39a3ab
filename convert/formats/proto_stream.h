/* Writes one large protobuf message a piece at a time, in binary or as OTLP's JSON, so that it is
 * never in memory as a whole.
 *
 * The binary form puts each message's length before it. So if the caller uses proto_begin(), it
 * makes the same calls twice: first to measure, and then to write. If the calls differ, as when
 * memory runs out in one pass, the bytes are wrong and the caller must fail. */
#ifndef JFRKIT_CONVERT_PROTO_STREAM_H
#define JFRKIT_CONVERT_PROTO_STREAM_H

#include "base/output.h"
#include "base/vec.h"

#include <protobuf-c/protobuf-c.h>

enum {
    PROTO_DEEPEST = 8
};

typedef struct {
    const ProtobufCMessageDescriptor *type;
    const ProtobufCFieldDescriptor *last_field;
    size_t length_index;
    uint64_t start;
} proto_level;

/* Zero it, and set is_json. */
typedef struct {
    bool is_json;
    bool failed;        /* Memory ran out, or the output failed. */
    bool output_failed; /* Its commit will report that. */
    jfr_output *output; /* NULL while measuring. */
    jfr_buffer pending;
    uint64_t size; /* Of all that is no longer pending. */
    JFR_VEC(uint64_t) lengths;
    size_t next_length;
    proto_level levels[PROTO_DEEPEST];
    unsigned depth;
} proto_stream;

/* Begins a pass. With no output it only measures. */
void proto_start(proto_stream *stream, const ProtobufCMessageDescriptor *type, jfr_output *output);

/* Ends the pass, and gives the size of the whole. */
uint64_t proto_finish(proto_stream *stream);
void proto_stream_free(proto_stream *stream);

/* Opens and closes a field of the open message that is itself a message. */
void proto_begin(proto_stream *stream, const char *field_name);
void proto_end(proto_stream *stream);

/* Adds the fields that are set in `part`, which has the open message's type. A repeated field may
 * come in several parts, with no other field between them. */
void proto_put(proto_stream *stream, const ProtobufCMessage *part);

/* The same for a part that is packed already. */
void proto_put_packed(proto_stream *stream, const void *bytes, size_t size);

/* Only in binary, and faster than proto_put(): a part of a packed field of int64 or fixed64. The
 * latter's numbers are not read while measuring. */
void proto_put_varints(proto_stream *stream, const char *field_name, const int64_t *numbers,
                       size_t count);
void proto_put_fixed64s(proto_stream *stream, const char *field_name, const int64_t *numbers,
                        size_t count);

/* Room enough to pack a message of this many 32-bit numbers and a few other small fields. */
static inline size_t proto_max_bytes(size_t numbers)
{
    return 5 * numbers + 128;
}

/* Short for begin, put and end. */
void proto_put_field(proto_stream *stream, const char *field_name, const ProtobufCMessage *value);

#endif
