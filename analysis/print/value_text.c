#include "analysis/print/printer.h"
#include "base/json.h"
#include "base/visible.h"

#include <inttypes.h>
#include <math.h>

/* The cache holds both an event's field and a frame's method under the constant's address. */
#define FRAME_METHOD_KEY (UINT64_C(1) << 63)

enum {
    MAX_CHAIN_LINKS = 1024
};

static void put_value(printer *p, jfr_value value, jfr_buffer *out);

static void new_line(jfr_buffer *out, unsigned depth)
{
    jfr_buffer_put_u8(out, '\n');
    for (unsigned level = 0; level < depth; level++)
        jfr_buffer_put_text(out, "  ");
}

static void put_quoted(jfr_buffer *out, jfr_string text)
{
    jfr_buffer_put_u8(out, '"');
    jfr_buffer_put_visible(out, text);
    jfr_buffer_put_u8(out, '"');
}

/* A thread dump is one string. The indent keeps its lines from passing for fields or events. */
static void put_string(jfr_buffer *out, jfr_string text)
{
    if (!jfr_string_contains(text, "\n")) {
        put_quoted(out, text);
        return;
    }
    jfr_buffer_put_u8(out, '"');
    put_visible_lines(out, text, "    ");
    jfr_buffer_put_text(out, jfr_string_ends_with(text, "\n") ? "\n    \"" : "\"");
}

static void put_plain_number(jfr_value value, jfr_buffer *out)
{
    double number = jfr_value_double(value);
    if (is_integer_kind(value.kind))
        put_wide(out, widen(jfr_value_long(value), value.field));
    else if (isinf(number))
        jfr_buffer_put_text(out, "Infinity");
    else if (value.kind == JFR_KIND_FLOAT)
        jfr_json_put_float(out, (float)number);
    else
        jfr_json_put_double(out, number);
}

static void put_amount(const printer *p, jfr_value value, bool bits, jfr_buffer *out)
{
    bool rate = jfr_field_find_annotation(value.field, "jdk.jfr.Frequency") != NULL;
    double amount = jfr_value_double(value);
    if (p->exact || fabs(amount) < 1024) {
        if (p->exact)
            put_plain_number(value, out);
        else
            jfr_buffer_put_signed(out, (int64_t)amount);
        jfr_buffer_put_text(out, bits ? " bit" : " byte");
        jfr_buffer_put_text(out, rate || fabs(amount) == 1 ? "" : "s");
    } else {
        (bits ? put_rounded_bits : put_rounded_bytes)(out, amount);
    }
    jfr_buffer_put_text(out, rate ? "/s" : "");
}

static bool is_no_value(jfr_value value)
{
    if (!is_integer_kind(value.kind))
        return !(jfr_value_double(value) > -INFINITY);
    wide_int number = widen(jfr_value_long(value), value.field);
    return number == INT64_MIN || (value.kind == JFR_KIND_INT && number == INT32_MIN);
}

static void put_number(printer *p, jfr_value value, jfr_buffer *out)
{
    int64_t number = jfr_value_long(value);
    jfr_meaning meaning = jfr_field_meaning(value.field);
    if (is_no_value(value)) {
        jfr_buffer_put_text(out, "N/A");
    } else if (meaning == JFR_MEANING_TIMESTAMP) {
        put_clock_time(out, &p->zone, printer_ns(p, number, value.field), p->exact ? 9 : 3);
    } else if (meaning == JFR_MEANING_TIMESPAN && number == INT64_MAX) {
        jfr_buffer_put_text(out, "Forever");
    } else if (meaning == JFR_MEANING_TIMESPAN && is_integer_kind(value.kind)) {
        wide_int span = printer_ns(p, number, value.field);
        (p->exact ? put_exact_duration : put_rounded_duration)(out, span);
    } else if (meaning == JFR_MEANING_BYTES || meaning == JFR_MEANING_BITS) {
        put_amount(p, value, meaning == JFR_MEANING_BITS, out);
    } else if (meaning == JFR_MEANING_ADDRESS) {
        jfr_buffer_printf(out, "0x%08" PRIX64, (uint64_t)number);
    } else if (meaning == JFR_MEANING_FRACTION) {
        jfr_buffer_printf(out, "%.*f%%", p->exact ? 9 : 2, jfr_value_double(value) * 100);
    } else {
        put_plain_number(value, out);
        jfr_buffer_put_text(out, meaning == JFR_MEANING_FREQUENCY ? " Hz" : "");
    }
}

static void put_thread(jfr_value thread, jfr_buffer *out)
{
    int64_t java_id = jfr_value_long(jfr_value_get(thread, "javaThreadId"));
    put_quoted(out, thread_name(thread));
    jfr_buffer_put_text(out, java_id > 0 ? " (javaThreadId = " : " (osThreadId = ");
    jfr_buffer_put_signed(out, java_id > 0 ? java_id
                                           : jfr_value_long(jfr_value_get(thread, "osThreadId")));
    jfr_buffer_put_text(out, jfr_value_long(jfr_value_get(thread, "virtual")) ? ", virtual)" : ")");
}

/* By its name, or else its class. */
static void put_class_loader(jfr_value loader, jfr_buffer *out)
{
    jfr_string name = jfr_value_string(jfr_value_get(loader, "name"));
    jfr_value type = jfr_value_get(loader, "type");
    if (name.size > 0)
        jfr_buffer_put_string(out, name);
    else if (type.kind != JFR_KIND_NULL)
        put_class(out, type);
    else
        jfr_buffer_put_text(out, "null");
}

static void put_signature(jfr_value method, jfr_buffer *out)
{
    put_method(out, method);
    put_parameters(out, jfr_value_string(jfr_value_get(method, "descriptor")));
}

/* False, with nothing written, for a method that the JVM hides. */
static bool put_frame(printer *p, jfr_value frame, jfr_buffer *out)
{
    jfr_value method = jfr_value_get(frame, "method");
    if (jfr_value_long(jfr_value_get(method, "hidden")))
        return false;
    new_line(out, p->depth + 1);
    uint64_t key = method.kind == JFR_KIND_OBJECT ? (uintptr_t)method.data : 0;
    if (!text_cache_put_known(&p->cache, key | FRAME_METHOD_KEY, out)) {
        size_t start = out->size;
        put_signature(method, out);
        jfr_buffer_make_visible(out, start);
        text_cache_keep(&p->cache, key | FRAME_METHOD_KEY, out, start);
    }
    int64_t line = jfr_value_long(jfr_value_get(frame, "lineNumber"));
    if (line > 0) {
        jfr_buffer_put_text(out, " line: ");
        jfr_buffer_put_signed(out, line);
    }
    return true;
}

static void put_stack_trace(printer *p, jfr_value trace, jfr_buffer *out)
{
    jfr_buffer_put_u8(out, '[');
    jfr_items frames = jfr_value_items(jfr_value_get(trace, "frames"));
    jfr_value frame;
    for (size_t shown = 0;
         shown < p->stack_depth && !printer_is_full(p, out) && jfr_items_next(&frames, &frame);)
        shown += put_frame(p, frame, out);
    if (jfr_items_next(&frames, &frame) || jfr_value_long(jfr_value_get(trace, "truncated"))) {
        new_line(out, p->depth + 1);
        jfr_buffer_put_text(out, "...");
    }
    new_line(out, p->depth);
    jfr_buffer_put_u8(out, ']');
}

/* One line of an old object's chain: where in `object` the pointer is, and what `object` is. */
static void put_link(jfr_value reference, jfr_value object, jfr_buffer *out)
{
    size_t start = out->size;
    jfr_value array = jfr_value_get(reference, "array");
    jfr_string field = jfr_value_string(jfr_value_get(reference, "field.name"));
    int64_t skipped = jfr_value_long(jfr_value_get(reference, "skip"));
    if (skipped > 0)
        jfr_buffer_printf(out, "... %" PRId64 " more : ", skipped);
    else if (array.kind != JFR_KIND_NULL)
        jfr_buffer_printf(out, "[%" PRId64 "] : ", jfr_value_long(jfr_value_get(array, "index")));
    else if (field.data)
        jfr_buffer_printf(out, "%.*s : ", JFR_STRING_ARGS(field));
    put_class(out, jfr_value_get(object, "type"));
    if (array.kind != JFR_KIND_NULL && jfr_string_ends_with(jfr_buffer_string(out), "[]")) {
        out->size--;
        jfr_buffer_printf(out, "%" PRId64 "]", jfr_value_long(jfr_value_get(array, "size")));
    }
    jfr_string description = jfr_value_string(jfr_value_get(object, "description"));
    if (description.size > 0)
        jfr_buffer_printf(out, " %.*s", JFR_STRING_ARGS(description));
    jfr_buffer_make_visible(out, start);
}

static void put_old_object(printer *p, jfr_value object, jfr_buffer *out)
{
    jfr_buffer_put_u8(out, '[');
    jfr_value reference = {0};
    for (unsigned links = 0; object.kind != JFR_KIND_NULL && !printer_is_full(p, out); links++) {
        if (links == MAX_CHAIN_LINKS) {
            p->cut_nesting = true;
            break;
        }
        new_line(out, p->depth + 1);
        put_link(reference, object, out);
        reference = jfr_value_get(object, "referrer");
        object = jfr_value_get(reference, "object");
    }
    new_line(out, p->depth);
    jfr_buffer_put_u8(out, ']');
}

static void put_field(printer *p, const char *name, jfr_value value, jfr_buffer *out)
{
    new_line(out, p->depth);
    jfr_buffer_put_visible(out, jfr_string_of(name));
    jfr_buffer_put_text(out, " = ");
    bool cached = p->depth == 1 && is_constant_object(value);
    if (cached && text_cache_put_known(&p->cache, (uintptr_t)value.data, out))
        return;
    size_t start = out->size;
    put_value(p, value, out);
    if (cached)
        text_cache_keep(&p->cache, (uintptr_t)value.data, out, start);
}

static void put_members(printer *p, jfr_value value, jfr_buffer *out)
{
    if (!printer_enter(p, value, out)) {
        jfr_buffer_put_text(out, "...");
        return;
    }
    bool array = value.kind == JFR_KIND_ARRAY;
    jfr_buffer_put_u8(out, array ? '[' : '{');
    jfr_items items = jfr_value_items(value);
    jfr_value item;
    for (size_t at = 0; !printer_is_full(p, out) && jfr_items_next(&items, &item); at++) {
        if (array) {
            new_line(out, p->depth);
            put_value(p, item, out);
        } else {
            put_field(p, jfr_field_name(jfr_type_field(value.type, at)), item, out);
        }
    }
    printer_leave(p, value);
    new_line(out, p->depth);
    jfr_buffer_put_u8(out, array ? ']' : '}');
}

static void put_object(printer *p, jfr_value object, jfr_buffer *out)
{
    size_t start = out->size;
    switch (role_of(object.type)) {
    case ROLE_THREAD:
        put_thread(object, out);
        return;
    case ROLE_STACK_TRACE:
        put_stack_trace(p, object, out);
        return;
    case ROLE_OLD_OBJECT:
        put_old_object(p, object, out);
        return;
    case ROLE_CLASS:
        put_class(out, object);
        jfr_buffer_put_text(out, " (classLoader = ");
        put_class_loader(jfr_value_get(object, "classLoader"), out);
        jfr_buffer_put_u8(out, ')');
        break;
    case ROLE_CLASS_LOADER:
        put_class_loader(object, out);
        break;
    case ROLE_METHOD:
        put_signature(object, out);
        break;
    default:
        put_members(p, object, out);
        return;
    }
    jfr_buffer_make_visible(out, start);
}

static void put_value(printer *p, jfr_value value, jfr_buffer *out)
{
    size_t start = out->size;
    switch (value.kind) {
    case JFR_KIND_NULL:
        jfr_buffer_put_text(out, "N/A");
        break;
    case JFR_KIND_BOOLEAN:
        jfr_buffer_put_text(out, jfr_value_long(value) ? "true" : "false");
        break;
    case JFR_KIND_CHAR:
        jfr_buffer_put_code_point(out, (uint16_t)jfr_value_long(value));
        jfr_buffer_make_visible(out, start);
        break;
    case JFR_KIND_STRING:
        put_string(out, jfr_value_string(value));
        break;
    case JFR_KIND_OBJECT:
        put_object(p, value, out);
        break;
    case JFR_KIND_ARRAY:
        put_members(p, value, out);
        break;
    default:
        put_number(p, value, out);
    }
}

void put_text_event(printer *p, const jfr_event *event, jfr_buffer *out)
{
    jfr_buffer_put_visible(out, jfr_string_of(jfr_type_name(event->type)));
    jfr_buffer_put_text(out, " {");
    p->depth++;
    jfr_value item, thread = {0}, trace = {0};
    jfr_items items = jfr_value_items(event->value);
    for (size_t at = 0; !printer_is_full(p, out) && jfr_items_next(&items, &item); at++) {
        const char *name = jfr_field_name(jfr_type_field(event->type, at));
        if (strcmp(name, "eventThread") == 0)
            thread = item;
        else if (strcmp(name, "stackTrace") == 0)
            trace = item;
        else if (strcmp(name, "duration") != 0 || !is_integer_kind(item.kind) ||
                 jfr_value_long(item) != 0)
            put_field(p, name, item, out);
    }
    if (thread.kind != JFR_KIND_NULL)
        put_field(p, "eventThread", thread, out);
    if (trace.kind != JFR_KIND_NULL)
        put_field(p, "stackTrace", trace, out);
    p->depth--;
    jfr_buffer_put_text(out, "\n}\n\n");
}
