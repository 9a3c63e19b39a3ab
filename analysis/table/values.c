#include "analysis/table/values.h"

#include "base/clamped.h"

#include <math.h>

static bool has_text_name(const jfr_type *type)
{
    const jfr_field *name = jfr_type_find_field(type, "name");
    return name && jfr_type_kind(held_type(name)) == JFR_KIND_STRING;
}

static column_type number_type(const jfr_field *field, jfr_kind kind)
{
    jfr_meaning meaning = jfr_field_meaning(field);
    if (meaning == JFR_MEANING_TIMESTAMP)
        return COLUMN_TIMESTAMP;
    if (!is_integer_kind(kind))
        return kind == JFR_KIND_FLOAT && meaning != JFR_MEANING_TIMESPAN ? COLUMN_FLOAT
                                                                         : COLUMN_DOUBLE;
    if (meaning == JFR_MEANING_TIMESPAN)
        return COLUMN_DURATION;
    return kind == JFR_KIND_LONG && jfr_field_is_unsigned(field) ? COLUMN_UINT64 : COLUMN_INT64;
}

void set_column_type(batch_column *target, column_form form, const jfr_field *field)
{
    const jfr_type *type = field ? held_type(field) : NULL;
    jfr_kind kind = type ? jfr_type_kind(type) : JFR_KIND_ARRAY;
    target->type = COLUMN_TEXT;
    if (form == FORM_COUNT || (field && form == FORM_TOP_LINE)) {
        target->type = COLUMN_INT64;
    } else if (!field) {
        target->type = form == FORM_FILE ? COLUMN_TEXT : COLUMN_NULL;
    } else if (form != FORM_VALUE) {
        target->type = form == FORM_STACK_ID ? COLUMN_STACK : COLUMN_TEXT;
    } else if (kind == JFR_KIND_BOOLEAN) {
        target->type = COLUMN_BOOLEAN;
    } else if (is_integer_kind(kind) || kind == JFR_KIND_FLOAT || kind == JFR_KIND_DOUBLE) {
        target->type = number_type(field, kind);
        target->unit_ns = JFR_MAX(jfr_field_unit_ns(field), 1);
    } else if (kind == JFR_KIND_OBJECT) {
        type_role role = role_of(type);
        target->is_json = (role == ROLE_OTHER || role == ROLE_FRAME) && !has_text_name(type);
    } else {
        target->is_json = kind == JFR_KIND_ARRAY;
    }
}

integer_rule integer_rule_of(const jfr_field *field)
{
    jfr_meaning meaning = jfr_field_meaning(field);
    bool is_time = meaning == JFR_MEANING_TIMESTAMP || meaning == JFR_MEANING_TIMESPAN;
    bool is_int = jfr_type_kind(jfr_field_type(field)) == JFR_KIND_INT;
    return (integer_rule){
        .meaning = !is_time                           ? INTEGER_PLAIN
                   : meaning == JFR_MEANING_TIMESTAMP ? INTEGER_TIMESTAMP
                                                      : INTEGER_TIMESPAN,
        .unit_ns = jfr_field_unit_ns(field),
        .no_value = meaning == JFR_MEANING_TIMESTAMP ? INT64_MAX
                    : is_int && !is_time             ? INT32_MIN
                                                     : INT64_MIN,
        .has_no_value = is_time || !jfr_field_is_unsigned(field),
    };
}

batch_cell time_cell(const jfr_chunk *chunk, const integer_rule *rule, int64_t number)
{
    if (rule->meaning == INTEGER_TIMESTAMP)
        return (batch_cell){rule->unit_ns ? number : jfr_chunk_ticks_to_epoch_ns(chunk, number),
                            true};
    if (number != INT64_MAX) /* "Forever" in any unit. */
        number = rule->unit_ns ? multiply_clamped(number, rule->unit_ns)
                               : jfr_chunk_ticks_to_duration_ns(chunk, number);
    return (batch_cell){JFR_MAX(number, -INT64_MAX), true};
}

batch_cell floating_cell(column_type type, jfr_value value)
{
    double number = jfr_value_double(value);
    if (jfr_field_meaning(value.field) == JFR_MEANING_TIMESPAN) {
        int64_t unit_ns = jfr_field_unit_ns(value.field);
        double ticks_per_second = (double)jfr_chunk_get_info(value.chunk)->ticks_per_second;
        number *= unit_ns ? (double)unit_ns : NS_PER_SECOND / ticks_per_second;
    }
    batch_cell cell = {.is_valid = isfinite(number) != 0};
    if (cell.is_valid && type == COLUMN_DOUBLE) {
        memcpy(&cell.bits, &number, sizeof number);
    } else if (cell.is_valid) {
        int32_t bits;
        memcpy(&bits, &(float){(float)number}, sizeof bits);
        cell.bits = bits;
    }
    return cell;
}

jfr_value value_in_form(column_form form, jfr_value value)
{
    if (form != FORM_TOP_FRAME && form != FORM_TOP_METHOD && form != FORM_TOP_LINE)
        return value;
    jfr_value frame = {0};
    jfr_items frames = jfr_value_items(jfr_value_get(value, "frames"));
    jfr_items_next(&frames, &frame);
    if (form != FORM_TOP_LINE)
        return jfr_value_get(frame, "method");
    jfr_value line = jfr_value_get(frame, "lineNumber");
    return jfr_value_long(line) > 0 ? line : (jfr_value){0};
}

static int32_t method_index(value_reader *reader, stack_array *stacks, int64_t id)
{
    uint32_t index = jfr_idmap_get(&reader->method_indexes, (uint64_t)id);
    if (JFR_LIKELY(index != JFR_ABSENT))
        return (int32_t)index;
    index = (uint32_t)stacks->class_sizes.count;
    jfr_buffer *text = &reader->text;
    text->size = 0;
    jfr_value method = stack_method(&reader->layout, id);
    size_t class_size = put_method(text, method), name_size = text->size;
    if (class_size > 0)
        put_parameters(text, jfr_value_string(jfr_value_get(method, "descriptor")));
    if (text->failed || !printer_charge(reader->printer, text->size))
        text->size = class_size = name_size = 0;
    const char *name = jfr_buffer_string(text).data;
    reader->failed |= text->failed ||
                      !text_array_add(&stacks->method_names, (jfr_string){name, name_size}) ||
                      !text_array_add(&stacks->parameters,
                                      (jfr_string){name + name_size, text->size - name_size}) ||
                      !jfr_vec_push(&stacks->class_sizes, (int32_t)class_size) ||
                      !jfr_idmap_put(&reader->method_indexes, (uint64_t)id, index);
    return (int32_t)index;
}

static bool add_stack(value_reader *reader, stack_array *stacks, jfr_value trace)
{
    if (reader->layout.type != trace.type) {
        reader->layout = stack_layout_of(trace.chunk, trace.type);
        jfr_idmap_clear(&reader->method_indexes);
    }
    stack_frames *frames = &reader->frames;
    bool has_frames = reader->layout.frame_fields[FRAME_METHOD] &&
                      stack_read(&reader->layout, trace, FRAME_LINE + 1, frames);
    size_t depth = has_frames ? frames->depth : 0, start = stacks->methods.count;
    size_t end = start + depth;
    if (frames->failed || end > INT32_MAX || !jfr_vec_reserve(&stacks->methods, end) ||
        !jfr_vec_reserve(&stacks->lines, end) || !jfr_vec_reserve(&stacks->types, end) ||
        (stacks->offsets.count == 0 && !jfr_vec_push(&stacks->offsets, 0)))
        return false;
    for (size_t at = 0; at < depth; at++) {
        int64_t line = frames->columns[FRAME_LINE][at];
        stacks->methods.items[start + at] =
            method_index(reader, stacks, frames->columns[FRAME_METHOD][at]);
        stacks->lines.items[start + at] = line > 0 ? (int32_t)JFR_MIN(line, INT32_MAX) : 0;
        stacks->types.items[start + at] =
            (uint8_t)stack_frame_type(&reader->layout, (uint64_t)frames->columns[FRAME_KIND][at]);
    }
    stacks->methods.count = stacks->lines.count = stacks->types.count = end;
    bool truncated = jfr_value_long(jfr_value_field(trace, reader->layout.truncated));
    return jfr_vec_push(&stacks->offsets, (int32_t)end) &&
           jfr_vec_push(&stacks->truncated, truncated);
}

int32_t value_stack(value_reader *reader, stack_array *stacks, jfr_value trace)
{
    uint32_t index = jfr_idmap_get(&reader->stack_indexes, (uintptr_t)trace.data);
    if (index == JFR_ABSENT) {
        index = (uint32_t)stack_array_count(stacks);
        reader->failed |= !add_stack(reader, stacks, trace) ||
                          !jfr_idmap_put(&reader->stack_indexes, (uintptr_t)trace.data, index);
    }
    return (int32_t)index;
}

static void put_object(value_reader *reader, stack_array *stacks, jfr_value object)
{
    jfr_buffer *text = &reader->text;
    type_role role = role_of(object.type);
    if (role == ROLE_THREAD) {
        jfr_buffer_put_string(text, thread_name(object));
    } else if (role == ROLE_CLASS) {
        put_class(text, object);
    } else if (role == ROLE_METHOD) {
        put_method(text, object);
    } else if (role == ROLE_STACK_TRACE) {
        int32_t index = value_stack(reader, stacks, object);
        text->size = 0;
        if (!reader->failed)
            put_stack_text(text, stacks, (size_t)index, reader->printer->event_end);
    } else {
        jfr_buffer_put_string(text, jfr_value_string(jfr_value_get(object, "name")));
        if (text->size == 0 && (role == ROLE_CLASS_LOADER || role == ROLE_OLD_OBJECT))
            put_class(text, jfr_value_get(object, "type"));
    }
}

jfr_string value_text(value_reader *reader, stack_array *stacks, column_form form, bool is_json,
                      jfr_value value)
{
    if (value.kind == JFR_KIND_NULL || (value.kind == JFR_KIND_STRING && !is_json))
        return jfr_value_string(value);
    jfr_buffer *text = &reader->text;
    text->size = 0;
    if (value.kind == JFR_KIND_CHAR)
        jfr_buffer_put_code_point(text, (uint16_t)jfr_value_long(value));
    else if (value.kind == JFR_KIND_OBJECT && !is_json)
        put_object(reader, stacks, value);
    else
        put_json_value(reader->printer, value, text);
    jfr_value descriptor =
        form == FORM_TOP_METHOD ? jfr_value_get(value, "descriptor") : (jfr_value){0};
    if (jfr_value_string(descriptor).size > 0 && !is_native_descriptor(descriptor))
        put_parameters(text, jfr_value_string(descriptor));
    reader->failed |= text->failed;
    return jfr_buffer_string(text);
}

void value_reader_reset(value_reader *reader)
{
    reader->layout = (stack_layout){0};
    jfr_idmap_free(&reader->method_indexes);
    jfr_idmap_free(&reader->stack_indexes);
}

void value_reader_free(value_reader *reader)
{
    value_reader_reset(reader);
    jfr_buffer_free(&reader->text);
    stack_frames_free(&reader->frames);
}
