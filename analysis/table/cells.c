#include "analysis/table/cells.h"

#include "base/json.h"

#include <math.h>

const char STACKS_HEADER[] = "\"stackId\",\"depth\",\"truncated\",\"stackTrace\"\n";

void cells_begin_chunk(cell_writer *cells)
{
    text_cache_clear(&cells->methods);
}

void cells_free(cell_writer *cells)
{
    jfr_buffer_free(&cells->text);
    jfr_buffer_free(&cells->new_stacks);
    text_cache_free(&cells->methods);
    jfr_vec_free(&cells->frames);
    jfr_interner_free(&cells->stack_digests);
}

void put_cell_lead(const cell_writer *cells, const char *header, bool first, jfr_buffer *out)
{
    if (cells->syntax == CELLS_JSON) {
        jfr_buffer_put_u8(out, first ? '{' : ',');
        jfr_json_put_string(out, jfr_string_of(header));
        jfr_buffer_put_u8(out, ':');
    } else if (!first) {
        jfr_buffer_put_u8(out, ',');
    }
}

const char *row_end(const cell_writer *cells)
{
    return cells->syntax == CELLS_JSON ? "}\n" : "\n";
}

void put_null_cell(const cell_writer *cells, jfr_buffer *out)
{
    if (cells->syntax == CELLS_JSON)
        jfr_buffer_put_text(out, "null");
}

/* Some spreadsheets trim a cell before they look at it. */
static bool looks_like_formula(jfr_string text)
{
    size_t at = 0;
    while (at < text.size && (text.data[at] == ' ' || text.data[at] == '\n'))
        at++;
    return at < text.size && text.data[at] && strchr("=+-@\t\r", text.data[at]);
}

/* Text is always quoted: a loader that guesses the dialect from the first rows must see quotes. */
void put_text_cell(const cell_writer *cells, jfr_string text, jfr_buffer *out)
{
    if (cells->syntax == CELLS_JSON) {
        jfr_json_put_string(out, text);
        return;
    }
    if (!text.data)
        return;
    jfr_buffer_put_u8(out, '"');
    if (cells->syntax == CELLS_CSV && looks_like_formula(text))
        jfr_buffer_put_u8(out, '\'');
    for (const char *quote; (quote = memchr(text.data, '"', text.size));) {
        size_t size = (size_t)(quote - text.data) + 1;
        jfr_buffer_put(out, text.data, size);
        jfr_buffer_put_u8(out, '"');
        text = (jfr_string){quote + 1, text.size - size};
    }
    jfr_buffer_put_string(out, text);
    jfr_buffer_put_u8(out, '"');
}

/* In the column's unit. False for the JDK's "no value", which would spoil a sum. */
static bool plain_number(const cell_writer *cells, int64_t number, const jfr_field *field,
                         wide_int *plain)
{
    jfr_meaning meaning = jfr_field_meaning(field);
    if (meaning != JFR_MEANING_TIMESTAMP && meaning != JFR_MEANING_TIMESPAN) {
        *plain = widen(number, field);
        return *plain != INT64_MIN &&
               (*plain != INT32_MIN || jfr_type_kind(jfr_field_type(field)) != JFR_KIND_INT);
    }
    int64_t unit_ns = jfr_field_unit_ns(field);
    const jfr_chunk *chunk = cells->printer->chunk;
    if (meaning == JFR_MEANING_TIMESTAMP) {
        *plain = unit_ns ? (wide_int)number * unit_ns : jfr_chunk_ticks_to_epoch_ns(chunk, number);
        return number != INT64_MIN && number != INT64_MAX;
    }
    if (number == INT64_MAX)
        *plain = number;
    else
        *plain =
            unit_ns ? (wide_int)number * unit_ns : jfr_chunk_ticks_to_duration_ns(chunk, number);
    *plain = JFR_MAX(-INT64_MAX, JFR_MIN(*plain, INT64_MAX));
    return number != INT64_MIN;
}

void put_integer_cell(cell_writer *cells, int64_t number, const jfr_field *field, jfr_buffer *out)
{
    wide_int plain;
    if (!plain_number(cells, number, field, &plain)) {
        put_null_cell(cells, out);
    } else if (jfr_field_meaning(field) != JFR_MEANING_TIMESTAMP) {
        put_wide(out, plain);
    } else if (cells->syntax == CELLS_JSON) {
        jfr_buffer_put_u8(out, '"');
        put_iso_time(out, &cells->utc, plain);
        jfr_buffer_put_u8(out, '"');
    } else {
        put_iso_time(out, &cells->utc, plain);
    }
}

static void put_frame_method(cell_writer *cells, const jfr_type *method_type, int64_t id)
{
    jfr_buffer *text = &cells->text;
    if (text_cache_put_known(&cells->methods, (uint64_t)id, text))
        return;
    size_t start = text->size;
    put_method(text, jfr_chunk_constant(cells->printer->chunk, method_type, (uint64_t)id));
    for (size_t at = start; at < text->size; at++)
        if (text->data[at] == ';')
            text->data[at] = '|';
    text_cache_keep(&cells->methods, (uint64_t)id, text, start);
}

/* Root first, as in collapsed stacks. Gives the depth. */
static size_t make_stack_text(cell_writer *cells, jfr_value trace)
{
    jfr_value frames = jfr_value_get(trace, "frames");
    size_t depth = frames.kind == JFR_KIND_ARRAY ? jfr_value_count(frames) : 0;
    if (depth == 0)
        return 0;
    if (!jfr_vec_reserve(&cells->frames, 2 * depth)) {
        cells->text.failed = true;
        return 0;
    }
    const jfr_field *fields[] = {jfr_type_find_field(frames.type, "method"),
                                 jfr_type_find_field(frames.type, "lineNumber")};
    int64_t *methods = cells->frames.items, *lines = methods + depth;
    if (!fields[0] || !jfr_value_columns(frames, fields, 2, (int64_t *[]){methods, lines}))
        return 0;
    for (size_t at = depth; at-- > 0 && !printer_is_full(cells->printer, &cells->text);) {
        put_frame_method(cells, jfr_field_type(fields[0]), methods[at]);
        if (lines[at] > 0) {
            jfr_buffer_put_u8(&cells->text, ':');
            jfr_buffer_put_signed(&cells->text, lines[at]);
        }
        if (at > 0)
            jfr_buffer_put_u8(&cells->text, ';');
    }
    return depth;
}

static jfr_value top_frame(jfr_value trace)
{
    jfr_value frame = {0};
    jfr_items frames = jfr_value_items(jfr_value_get(trace, "frames"));
    jfr_items_next(&frames, &frame);
    return frame;
}

/* False if the object is best shown as JSON. */
static bool make_object_text(cell_writer *cells, jfr_value object)
{
    jfr_value name = jfr_value_get(object, "name");
    switch (role_of(object.type)) {
    case ROLE_THREAD:
        jfr_buffer_put_string(&cells->text, thread_name(object));
        return true;
    case ROLE_CLASS:
        put_class(&cells->text, object);
        return true;
    case ROLE_METHOD:
        put_method(&cells->text, object);
        return true;
    case ROLE_STACK_TRACE:
        make_stack_text(cells, object);
        return true;
    case ROLE_CLASS_LOADER:
    case ROLE_OLD_OBJECT:
        if (jfr_value_string(name).size > 0)
            jfr_buffer_put_string(&cells->text, jfr_value_string(name));
        else
            put_class(&cells->text, jfr_value_get(object, "type"));
        return true;
    default:
        jfr_buffer_put_string(&cells->text, jfr_value_string(name));
        return jfr_type_find_field(object.type, "name") &&
               (name.kind == JFR_KIND_STRING || name.kind == JFR_KIND_NULL);
    }
}

/* Of a value that is neither null nor a number. *is_json tells a structure from text. */
static jfr_string text_of(cell_writer *cells, jfr_value value, bool *is_json)
{
    *is_json = false;
    if (value.kind == JFR_KIND_STRING)
        return jfr_value_string(value);
    cells->text.size = 0;
    if (value.kind == JFR_KIND_CHAR) {
        jfr_buffer_put_code_point(&cells->text, (uint16_t)jfr_value_long(value));
    } else if (value.kind != JFR_KIND_OBJECT || !make_object_text(cells, value)) {
        *is_json = true;
        put_json_value(cells->printer, value, &cells->text);
    }
    return jfr_buffer_string(&cells->text);
}

static void put_stack_row(cell_writer *cells, uint32_t id, size_t depth, bool truncated)
{
    jfr_buffer *out = &cells->new_stacks;
    put_cell_lead(cells, "stackId", true, out);
    jfr_buffer_put_unsigned(out, id);
    put_cell_lead(cells, "depth", false, out);
    jfr_buffer_put_unsigned(out, depth);
    put_cell_lead(cells, "truncated", false, out);
    jfr_buffer_put_text(out, truncated ? "true" : "false");
    put_cell_lead(cells, "stackTrace", false, out);
    put_text_cell(cells, jfr_buffer_string(&cells->text), out);
    jfr_buffer_put_text(out, row_end(cells));
}

/* Stacks are told apart by 128 bits of hash, so that their text need not be kept. */
static void put_stack_id(cell_writer *cells, jfr_value trace, jfr_buffer *out)
{
    cells->text.size = 0;
    size_t depth = make_stack_text(cells, trace);
    bool truncated = jfr_value_long(jfr_value_get(trace, "truncated"));
    if (!printer_charge(cells->printer, cells->text.size))
        return;
    uint32_t known = jfr_interner_count(&cells->stack_digests);
    if (known == 0) {
        cells->digest_seeds[0] = jfr_hash_seed();
        cells->digest_seeds[1] = jfr_hash_u64(cells->digest_seeds[0], jfr_hash_seed() + 1);
    }
    jfr_string text = jfr_buffer_string(&cells->text);
    uint64_t digest[] = {jfr_hash_bytes(text.data, text.size, cells->digest_seeds[0]),
                         jfr_hash_bytes(text.data, text.size, cells->digest_seeds[1]) ^ truncated};
    uint32_t index = jfr_intern(&cells->stack_digests, digest, sizeof digest);
    if (index == known)
        put_stack_row(cells, index + 1, depth, truncated);
    out->failed |= index == JFR_ABSENT;
    jfr_buffer_put_unsigned(out, (uint64_t)index + 1);
}

static jfr_value value_in_form(column_form form, jfr_value value)
{
    if (form == FORM_TOP_FRAME)
        return jfr_value_get(top_frame(value), "method");
    if (form != FORM_TOP_LINE)
        return value;
    jfr_value line = jfr_value_get(top_frame(value), "lineNumber");
    return jfr_value_long(line) > 0 ? line : (jfr_value){0};
}

static bool is_floating(jfr_value value)
{
    return value.kind == JFR_KIND_FLOAT || value.kind == JFR_KIND_DOUBLE;
}

/* A timestamp is shown as a time, whatever its type. */
static bool is_whole_number(jfr_value value)
{
    return is_integer_kind(value.kind) ||
           (is_floating(value) && jfr_field_meaning(value.field) == JFR_MEANING_TIMESTAMP);
}

static bool is_floating_timespan(jfr_value value)
{
    return is_floating(value) && jfr_field_meaning(value.field) == JFR_MEANING_TIMESPAN;
}

/* In the column's unit. */
static double floating_number(jfr_value value)
{
    double number = jfr_value_double(value);
    if (!is_floating_timespan(value))
        return number;
    int64_t unit_ns = jfr_field_unit_ns(value.field);
    double ticks_per_second = (double)jfr_chunk_get_info(value.chunk)->ticks_per_second;
    return number * (unit_ns ? (double)unit_ns : NS_PER_SECOND / ticks_per_second);
}

static bool is_null(jfr_value value)
{
    return value.kind == JFR_KIND_NULL || (is_floating(value) && !isfinite(floating_number(value)));
}

void put_value_cell(cell_writer *cells, column_form form, jfr_value value, jfr_buffer *out)
{
    value = value_in_form(form, value);
    if (is_null(value)) {
        put_null_cell(cells, out);
    } else if (form == FORM_STACK_ID) {
        put_stack_id(cells, value, out);
    } else if (is_whole_number(value)) {
        put_integer_cell(cells, jfr_value_long(value), value.field, out);
    } else if (is_floating_timespan(value)) {
        jfr_json_put_double(out, floating_number(value));
    } else if (is_floating(value) || value.kind == JFR_KIND_BOOLEAN) {
        put_json_value(cells->printer, value, out);
    } else {
        bool is_json;
        jfr_string text = text_of(cells, value, &is_json);
        if (is_json && cells->syntax == CELLS_JSON)
            jfr_buffer_put_string(out, text);
        else
            put_text_cell(cells, text, out);
    }
    out->failed |= cells->text.failed;
}

static void put_whole_key(wide_int number, jfr_buffer *out)
{
    jfr_buffer_put_big_endian(out, (uint64_t)(number >> 64) ^ UINT64_C(1) << 63, 8);
    jfr_buffer_put_big_endian(out, (uint64_t)number, 8);
}

/* It begins with the key of its whole part, since another recording may have integers there. */
static void put_floating_key(double number, jfr_buffer *out)
{
    const double far = 0x1p100;
    double whole = JFR_MAX(-far, JFR_MIN(floor(number), far));
    put_whole_key((wide_int)whole, out);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    if (number != whole || whole == -far)
        jfr_buffer_put_big_endian(out, number < 0 ? ~bits : bits | UINT64_C(1) << 63, 8);
}

void put_integer_sort_key(cell_writer *cells, int64_t number, const jfr_field *field,
                          jfr_buffer *out)
{
    wide_int plain;
    if (plain_number(cells, number, field, &plain))
        put_whole_key(plain, out);
}

void put_sort_key(cell_writer *cells, column_form form, jfr_value value, jfr_buffer *out)
{
    value = value_in_form(form, value);
    if (is_null(value))
        return;
    if (is_whole_number(value)) {
        put_integer_sort_key(cells, jfr_value_long(value), value.field, out);
    } else if (is_floating(value) || value.kind == JFR_KIND_BOOLEAN) {
        put_floating_key(floating_number(value), out);
    } else {
        bool is_json;
        jfr_buffer_put_u8(out, 0); /* Empty text is not a null. */
        jfr_buffer_put_string(out, text_of(cells, value, &is_json));
        out->failed |= cells->text.failed;
    }
}
