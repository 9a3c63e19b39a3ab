#include "reader/skip.h"

#include "base/varint_bulk.h"
#include "reader/bounds.h"
#include "reader/string_encoding.h"

static void skip_field(jfr_cursor *c, const jfr_field *field, unsigned depth);

/* Neighbouring fields that are only varints go in one step. */
static void skip_fields(jfr_cursor *c, const jfr_field *field, size_t count, unsigned depth)
{
    uint64_t pending = 0;
    for (; count > 0 && !c->failed; count--, field++) {
        if (field->varint_count != JFR_NOT_FLAT && !field->is_array) {
            pending += field->varint_count;
            continue;
        }
        if (pending)
            jfr_skip_varints(c, pending);
        pending = 0;
        skip_field(c, field, depth);
    }
    if (pending)
        jfr_skip_varints(c, pending);
}

static void skip_value(jfr_cursor *c, const jfr_type *type, unsigned depth)
{
    if (type->varint_count != JFR_NOT_FLAT)
        jfr_skip_varints(c, type->varint_count);
    else if (type->kind == JFR_KIND_STRING)
        jfr_read_encoded_string(c);
    else if (type->kind != JFR_KIND_OBJECT)
        jfr_cursor_take(c, type->kind == JFR_KIND_DOUBLE  ? 8
                           : type->kind == JFR_KIND_FLOAT ? 4
                                                          : 1);
    else if (depth > JFR_MAX_VALUE_NESTING || (depth > 0 && type->field_count == 0))
        jfr_cursor_fail(c);
    else
        skip_fields(c, type->fields, type->field_count, depth + 1);
}

static void skip_field(jfr_cursor *c, const jfr_field *field, unsigned depth)
{
    size_t count = field->is_array ? jfr_cursor_count(c) : 1;
    if (field->varint_count != JFR_NOT_FLAT) {
        jfr_skip_varints(c, (uint64_t)count * field->varint_count);
        return;
    }
    for (; count > 0 && !c->failed; count--)
        skip_value(c, field->type, depth);
}

void jfr_skip_value(jfr_cursor *c, const jfr_type *type)
{
    skip_value(c, type, 0);
}

void jfr_skip_element(jfr_cursor *c, const jfr_field *field)
{
    if (field->varint_count != JFR_NOT_FLAT)
        jfr_skip_varints(c, field->varint_count);
    else
        skip_value(c, field->type, 1);
}

void jfr_skip_field(jfr_cursor *c, const jfr_field *field)
{
    skip_field(c, field, 1);
}

void jfr_skip_to_field(jfr_cursor *c, const jfr_field *field)
{
    if (field->varints_before == JFR_NOT_FLAT)
        skip_fields(c, field->owner->fields, field->index, 1);
    else if (field->varints_before > 0)
        jfr_skip_varints(c, field->varints_before);
}
