#include "dataset/labels.h"

#include "base/macros.h"
#include "dataset/java_names.h"

#include <inttypes.h>

enum {
    MAX_LABEL_BYTES = 1024, /* Of a key or a value. The rest is cut off. */
    MAX_LABEL_FIELDS = 64,
};

/* Datadog appends the first two; pyroscope-java all but the second. The latter keeps the names of
 * spans, and the labels of contexts, in a file of its own. */
static const struct {
    const char *field, *high_field, *key;
    label_form form;
} appended_fields[] = {
    {"spanId", NULL, LABEL_SPAN_ID, LABEL_AS_ID},
    {"localRootSpanId", NULL, LABEL_ROOT_SPAN_ID, LABEL_AS_ID},
    {"traceIdLo", "traceIdHi", LABEL_TRACE_ID, LABEL_AS_ID},
    {"traceIdLow", "traceIdHigh", LABEL_TRACE_ID, LABEL_AS_ID},
    {"spanName", NULL, "span_name", LABEL_AS_INDEX},
    {"contextId", NULL, "context_id", LABEL_AS_INDEX},
};

bool label_is_trace_id(jfr_string key)
{
    return jfr_string_is(key, LABEL_TRACE_ID) || jfr_string_is(key, LABEL_SPAN_ID) ||
           jfr_string_is(key, LABEL_ROOT_SPAN_ID);
}

static bool add_label(label_fields *labels, label_field label)
{
    return labels->count == MAX_LABEL_FIELDS || jfr_vec_push(labels, label);
}

static bool add_as_text(label_fields *labels, const jfr_field *field)
{
    return add_label(labels, (label_field){.key = jfr_field_name(field), .field = field});
}

static bool add_appended_fields(label_fields *labels, const jfr_type *type)
{
    bool has_memory = true;
    for (size_t at = 0; at < JFR_COUNT_OF(appended_fields); at++) {
        label_field label = {
            .key = appended_fields[at].key,
            .field = jfr_type_find_field(type, appended_fields[at].field),
            .high_field = jfr_type_find_field(type, appended_fields[at].high_field),
            .form = appended_fields[at].form,
        };
        if (jfr_type_kind(jfr_field_type(label.field)) != JFR_KIND_LONG)
            label.form = LABEL_AS_TEXT;
        has_memory &= !label.field || add_label(labels, label);
    }
    return has_memory;
}

bool find_sample_labels(label_fields *labels, const jfr_type *type)
{
    bool has_memory = add_appended_fields(labels, type);
    /* After its ids Datadog has a field for each tag that was configured. */
    const jfr_field *last_id = jfr_type_find_field(type, "localRootSpanId");
    for (size_t at = last_id ? jfr_field_index(last_id) + 1 : SIZE_MAX;
         at < jfr_type_field_count(type); at++) {
        if (jfr_field_is_constant(jfr_type_field(type, at)))
            has_memory &= add_as_text(labels, jfr_type_field(type, at));
    }
    return has_memory;
}

static bool is_own_field(const jfr_field *field)
{
    static const char *const common[] = {"startTime", "duration", "eventThread", "stackTrace"};
    for (size_t at = 0; at < JFR_COUNT_OF(common); at++) {
        if (strcmp(jfr_field_name(field), common[at]) == 0)
            return false;
    }
    return !jfr_field_is_array(field);
}

bool find_span_labels(label_fields *labels, const jfr_type *type)
{
    if (strcmp(jfr_type_name(type), EVENT_LABEL) == 0)
        return add_label(labels, (label_field){.key_field = jfr_type_find_field(type, "key"),
                                               .field = jfr_type_find_field(type, "value")});
    bool is_endpoint = strcmp(jfr_type_name(type), EVENT_ENDPOINT) == 0;
    bool has_memory = !is_endpoint || add_appended_fields(labels, type);
    for (size_t at = 0; at < jfr_type_field_count(type); at++) {
        const jfr_field *field = jfr_type_field(type, at);
        if (is_own_field(field) &&
            !(is_endpoint && jfr_type_kind(jfr_field_type(field)) == JFR_KIND_LONG))
            has_memory &= add_as_text(labels, field);
    }
    return has_memory;
}

static void put_object(jfr_buffer *out, jfr_value value)
{
    type_role role = role_of(value.type);
    if (role == ROLE_THREAD)
        jfr_buffer_put_string(out, thread_name(value));
    else if (role == ROLE_CLASS)
        put_class(out, value);
    else if (role == ROLE_METHOD)
        put_method(out, value);
}

static void put_text(jfr_buffer *out, jfr_value value)
{
    switch (value.kind) {
    case JFR_KIND_NULL:
    case JFR_KIND_ARRAY:
        break;
    case JFR_KIND_STRING:
        jfr_buffer_put_string(out, jfr_string_cut(jfr_value_string(value), MAX_LABEL_BYTES));
        break;
    case JFR_KIND_OBJECT:
        put_object(out, value);
        break;
    case JFR_KIND_BOOLEAN:
        jfr_buffer_put_text(out, jfr_value_long(value) ? "true" : "false");
        break;
    case JFR_KIND_CHAR:
        jfr_buffer_put_code_point(out, (uint32_t)jfr_value_long(value));
        break;
    case JFR_KIND_FLOAT:
    case JFR_KIND_DOUBLE:
        jfr_buffer_printf(out, "%.*g", value.kind == JFR_KIND_FLOAT ? 7 : 15,
                          jfr_value_double(value));
        break;
    default:
        if (jfr_field_is_unsigned(value.field))
            jfr_buffer_put_unsigned(out, (uint64_t)jfr_value_ns(value));
        else
            jfr_buffer_put_signed(out, jfr_value_ns(value));
    }
}

static void put_value(jfr_buffer *out, const label_field *label, const jfr_event *event)
{
    jfr_value value = jfr_value_field(event->value, label->field);
    uint64_t low = (uint64_t)jfr_value_long(value),
             high = (uint64_t)jfr_value_long(jfr_value_field(event->value, label->high_field));
    if (label->form == LABEL_AS_TEXT)
        put_text(out, value);
    else if (label->form == LABEL_AS_INDEX && low != 0)
        jfr_buffer_put_unsigned(out, low);
    else if (label->high_field && (low | high) != 0)
        jfr_buffer_printf(out, "%016" PRIx64 "%016" PRIx64, high, low);
    else if (low != 0)
        jfr_buffer_printf(out, "%016" PRIx64, low);
}

/* Ends the text that began at start. False if it is empty. */
static bool end_text(jfr_buffer *out, size_t start)
{
    for (size_t at = start; at < out->size; at++)
        out->data[at] = out->data[at] ? out->data[at] : ' ';
    bool has_text = out->size > start;
    jfr_buffer_put_u8(out, 0);
    return has_text;
}

void put_labels(jfr_buffer *out, const label_fields *labels, const jfr_event *event)
{
    JFR_VEC_FOR_EACH (label, labels) {
        size_t start = out->size;
        if (label->key)
            jfr_buffer_put_string(out, jfr_string_cut(jfr_string_of(label->key), MAX_LABEL_BYTES));
        else
            put_text(out, jfr_value_field(event->value, label->key_field));
        bool has_key = end_text(out, start);
        size_t value_start = out->size;
        put_value(out, label, event);
        if (!end_text(out, value_start) || !has_key)
            out->size = start;
    }
}
