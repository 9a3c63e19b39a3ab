#include "writer/values.h"

#include "base/format.h"
#include "base/text.h"
#include "base/value_bounds.h"

static const jfr_arg_kind ARG_KINDS[] = {
    [STORED_BOOLEAN] = JFR_ARG_LONG,  [STORED_BYTE] = JFR_ARG_LONG,
    [STORED_16_BITS] = JFR_ARG_LONG,  [STORED_32_BITS] = JFR_ARG_LONG,
    [STORED_64_BITS] = JFR_ARG_LONG,  [STORED_FLOAT] = JFR_ARG_DOUBLE,
    [STORED_DOUBLE] = JFR_ARG_DOUBLE, [STORED_STRING] = JFR_ARG_STRING,
    [STORED_SYMBOL] = JFR_ARG_STRING, [STORED_TYPE_ID] = JFR_ARG_LONG,
    [STORED_ID] = JFR_ARG_ID,
};

static const char *const ARG_NAMES[] = {
    [JFR_ARG_LONG] = "jfr_arg_long",     [JFR_ARG_DOUBLE] = "jfr_arg_double",
    [JFR_ARG_STRING] = "jfr_arg_string", [JFR_ARG_ID] = "jfr_arg_id",
    [JFR_ARG_COUNT] = "jfr_arg_count",
};

void jfr_put_utf8_value(jfr_buffer *out, jfr_string text)
{
    jfr_buffer mended = {0};
    if (!jfr_is_utf8(text.data, text.size)) {
        jfr_buffer_put_java_utf8(&mended, text.data, text.size);
        out->failed |= mended.failed;
        text = jfr_buffer_string(&mended);
    }
    jfr_buffer_put_u8(out, JFR_STRING_UTF8);
    jfr_buffer_put_varint(out, text.size);
    jfr_buffer_put_string(out, text);
    jfr_buffer_free(&mended);
}

/* ---- Encoding ---- */

typedef struct {
    value_encoding *out;
    const jfr_catalog *catalog;
    const jfr_arg *args;
    size_t used, count;
    jfr_error *err;
} encoder;

static jfr_status take(encoder *e, const catalog_field *field, jfr_arg_kind kind,
                       const jfr_arg **arg)
{
    if (JFR_UNLIKELY(e->used == e->count))
        return jfr_fail(e->err, JFR_INVALID, "no value for the field %s", field->name);
    *arg = &e->args[e->used++];
    if (JFR_UNLIKELY((*arg)->kind != kind))
        return jfr_fail(e->err, JFR_INVALID, "value %zu, for the field %s, should be a %s", e->used,
                        field->name, ARG_NAMES[kind]);
    return JFR_OK;
}

static void put_real(jfr_buffer *out, double value, stored_as stored)
{
    if (stored == STORED_FLOAT) {
        float narrow = (float)value;
        uint32_t bits;
        memcpy(&bits, &narrow, sizeof bits);
        jfr_buffer_put_big_endian(out, bits, sizeof bits);
    } else {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        jfr_buffer_put_big_endian(out, bits, sizeof bits);
    }
}

static jfr_status encode_string(encoder *e, const catalog_field *field, const jfr_arg *arg)
{
    if (arg->size > JFR_MAX_STRING_BYTES)
        return jfr_fail(e->err, JFR_INVALID, "the field %s has over 256 MiB of text", field->name);
    if (arg->as.text)
        jfr_put_utf8_value(&e->out->bytes, (jfr_string){arg->as.text, arg->size});
    else if (field->stored == STORED_SYMBOL)
        jfr_put_utf8_value(&e->out->bytes, jfr_string_of(""));
    else
        jfr_buffer_put_u8(&e->out->bytes, JFR_STRING_NULL);
    return JFR_OK;
}

static jfr_status encode_scalar(encoder *e, const catalog_field *field)
{
    const jfr_arg *arg;
    JFR_TRY(take(e, field, ARG_KINDS[field->stored], &arg));
    jfr_buffer *bytes = &e->out->bytes;
    uint64_t number = arg->as.id;
    switch (field->stored) {
    case STORED_BOOLEAN:
    case STORED_BYTE:
        jfr_buffer_put_u8(bytes, field->stored == STORED_BYTE ? (uint8_t)number : number != 0);
        return JFR_OK;
    case STORED_FLOAT:
    case STORED_DOUBLE:
        put_real(bytes, arg->as.real, field->stored);
        return JFR_OK;
    case STORED_STRING:
    case STORED_SYMBOL:
        return encode_string(e, field, arg);
    case STORED_16_BITS:
        number = (uint16_t)number;
        break;
    case STORED_32_BITS: /* Five bytes at most: jfrconv misparses a longer int. */
        number = (uint32_t)number;
        break;
    case STORED_TYPE_ID:
        e->out->named_type = jfr_catalog_get(e->catalog, number);
        if (!e->out->named_type || !(e->out->named_type->flags & JFR_TYPE_EVENT))
            return jfr_fail(e->err, JFR_INVALID, "the field %s names no event type", field->name);
        break;
    case STORED_ID:
        bytes->failed |= !jfr_vec_push(&e->out->references, (value_reference){field->type, number});
        break;
    default:
        break;
    }
    jfr_buffer_put_varint(bytes, number);
    return JFR_OK;
}

static jfr_status encode_object(encoder *e, const catalog_type *type, unsigned depth)
{
    if (depth > JFR_MAX_VALUE_NESTING)
        return jfr_fail(e->err, JFR_INVALID, "objects are nested over %d deep",
                        JFR_MAX_VALUE_NESTING);
    for (size_t at = 0; at < type->field_count; at++) {
        const catalog_field *field = &type->fields[at];
        uint64_t elements = 1;
        if (field->is_array) {
            const jfr_arg *arg;
            JFR_TRY(take(e, field, JFR_ARG_COUNT, &arg));
            elements = arg->as.id;
            if (elements > e->count - e->used)
                return jfr_fail(e->err, JFR_INVALID, "too few values for the array %s",
                                field->name);
            jfr_buffer_put_varint(&e->out->bytes, elements);
        }
        while (elements-- > 0)
            JFR_TRY(field->stored == STORED_OBJECT ? encode_object(e, field->type, depth + 1)
                                                   : encode_scalar(e, field));
    }
    return JFR_OK;
}

jfr_status jfr_values_encode(value_encoding *out, const jfr_catalog *catalog,
                             const catalog_type *type, const jfr_arg *args, size_t count,
                             jfr_error *err)
{
    out->bytes.size = out->references.count = 0;
    out->named_type = NULL;
    encoder e = {out, catalog, args, 0, count, err};
    jfr_status status =
        type->stored == STORED_OBJECT
            ? encode_object(&e, type, 0)
            : encode_scalar(&e, &(catalog_field){.name = "value", .stored = type->stored});
    if (status == JFR_OK && e.used != count)
        status = jfr_fail(err, JFR_INVALID, "%zu values, but its fields take %zu", count, e.used);
    if (status != JFR_OK)
        jfr_error_prefix(err, "%s", type->name);
    return out->bytes.failed ? jfr_fail_nomem(err) : status;
}

/* ---- Finding references ---- */

typedef struct {
    const uint8_t *pos;
    value_references *out;
    bool failed;
} tracer;

static uint64_t next_number(tracer *t)
{
    uint64_t number;
    t->pos = jfr_varint_get(t->pos, &number);
    return number;
}

static void trace_scalar(tracer *t, const catalog_field *field)
{
    size_t size = 0;
    switch (field->stored) {
    case STORED_BOOLEAN:
    case STORED_BYTE:
        size = 1;
        break;
    case STORED_FLOAT:
        size = sizeof(float);
        break;
    case STORED_DOUBLE:
        size = sizeof(double);
        break;
    case STORED_STRING:
    case STORED_SYMBOL:
        size = *t->pos++ == JFR_STRING_UTF8 ? next_number(t) : 0;
        break;
    case STORED_ID: {
        value_reference reference = {field->type, next_number(t)};
        t->failed |= !jfr_vec_push(t->out, reference);
        break;
    }
    default:
        next_number(t);
    }
    t->pos += size;
}

static void trace_object(tracer *t, const catalog_type *type)
{
    for (size_t at = 0; at < type->field_count; at++) {
        const catalog_field *field = &type->fields[at];
        for (uint64_t elements = field->is_array ? next_number(t) : 1; elements > 0; elements--) {
            if (field->stored == STORED_OBJECT)
                trace_object(t, field->type);
            else
                trace_scalar(t, field);
        }
    }
}

bool jfr_values_trace(const catalog_type *type, const uint8_t *bytes, value_references *out)
{
    tracer t = {bytes, out, false};
    trace_object(&t, type);
    return !t.failed;
}
