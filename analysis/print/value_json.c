#include "analysis/print/printer.h"
#include "base/json.h"

/* Keeping every link of a long chain would copy its tail once per link. */
enum {
    MAX_NESTED_CACHED_BYTES = 4096,
    EVENT_FIELD_DEPTH = 1,
};

static void put_time(printer *p, int64_t number, const jfr_field *field, jfr_buffer *out)
{
    jfr_buffer_put_u8(out, '"');
    if (jfr_field_meaning(field) == JFR_MEANING_TIMESTAMP) {
        if (number == INT64_MIN)
            jfr_buffer_put_text(out, "-999999999-01-01T00:00+18:00"); /* OffsetDateTime.MIN */
        else
            put_java_time(out, &p->zone, printer_ns(p, number, field));
    } else if (number == INT64_MIN) {
        put_java_duration(out, (wide_int)INT64_MIN * NS_PER_SECOND);
    } else if (number == INT64_MAX) {
        put_java_duration(out, ((wide_int)INT64_MAX + 1) * NS_PER_SECOND - 1);
    } else {
        put_java_duration(out, printer_ns(p, number, field));
    }
    jfr_buffer_put_u8(out, '"');
}

static void put_integer(printer *p, jfr_value value, jfr_buffer *out)
{
    int64_t number = jfr_value_long(value);
    jfr_meaning meaning = value.field ? jfr_field_meaning(value.field) : JFR_MEANING_NONE;
    if (meaning == JFR_MEANING_TIMESTAMP || meaning == JFR_MEANING_TIMESPAN)
        put_time(p, number, value.field, out);
    else
        put_wide(out, widen(number, value.field));
}

static void put_object(printer *p, jfr_value object, jfr_buffer *out)
{
    jfr_buffer_put_u8(out, '{');
    jfr_items fields = jfr_value_items(object);
    jfr_value item;
    for (size_t at = 0; !printer_is_full(p, out) && jfr_items_next(&fields, &item); at++) {
        if (at > 0)
            jfr_buffer_put_u8(out, ',');
        jfr_json_put_string(out, jfr_string_of(jfr_field_name(jfr_type_field(object.type, at))));
        jfr_buffer_put_u8(out, ':');
        put_json_value(p, item, out);
    }
    jfr_buffer_put_u8(out, '}');
}

static void put_array(printer *p, jfr_value array, jfr_buffer *out)
{
    size_t max = role_of(array.type) == ROLE_FRAME ? p->stack_depth : SIZE_MAX;
    jfr_buffer_put_u8(out, '[');
    jfr_items elements = jfr_value_items(array);
    jfr_value item;
    for (size_t at = 0; at < max && !printer_is_full(p, out) && jfr_items_next(&elements, &item);
         at++) {
        if (at > 0)
            jfr_buffer_put_u8(out, ',');
        put_json_value(p, item, out);
    }
    jfr_buffer_put_u8(out, ']');
}

static void put_composite(printer *p, jfr_value value, jfr_buffer *out)
{
    bool constant = is_constant_object(value);
    if (constant && text_cache_put_known(&p->cache, (uintptr_t)value.data, out))
        return;
    if (!printer_enter(p, value, out)) {
        jfr_buffer_put_text(out, "null");
        return;
    }
    size_t start = out->size;
    (value.kind == JFR_KIND_ARRAY ? put_array : put_object)(p, value, out);
    printer_leave(p, value);
    if (constant && (p->depth <= EVENT_FIELD_DEPTH || out->size - start <= MAX_NESTED_CACHED_BYTES))
        text_cache_keep(&p->cache, (uintptr_t)value.data, out, start);
}

void put_json_value(printer *p, jfr_value value, jfr_buffer *out)
{
    switch (value.kind) {
    case JFR_KIND_NULL:
        jfr_buffer_put_text(out, "null");
        break;
    case JFR_KIND_BOOLEAN:
        jfr_buffer_put_text(out, jfr_value_long(value) ? "true" : "false");
        break;
    case JFR_KIND_CHAR:
        jfr_buffer_printf(out, "\"\\u%04x\"", (unsigned)(uint16_t)jfr_value_long(value));
        break;
    case JFR_KIND_FLOAT:
        jfr_json_put_float(out, (float)jfr_value_double(value));
        break;
    case JFR_KIND_DOUBLE:
        jfr_json_put_double(out, jfr_value_double(value));
        break;
    case JFR_KIND_STRING:
        jfr_json_put_string(out, jfr_value_string(value));
        break;
    case JFR_KIND_OBJECT:
    case JFR_KIND_ARRAY:
        put_composite(p, value, out);
        break;
    default:
        put_integer(p, value, out);
    }
}
