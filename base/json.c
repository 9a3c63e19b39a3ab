#include "base/json.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void put_escape(jfr_buffer *out, unsigned code_point)
{
    static const char plain[] = "\"\\\n\r\t", letters[] = "\"\\nrt", hex[] = "0123456789abcdef";
    const char *known = code_point < 0x80 ? memchr(plain, (int)code_point, sizeof plain - 1) : NULL;
    if (known) {
        jfr_buffer_put(out, (char[]){'\\', letters[known - plain]}, 2);
        return;
    }
    char escape[6] = {'\\', 'u'};
    for (size_t at = sizeof escape; at-- > 2; code_point >>= 4)
        escape[at] = hex[code_point & 15];
    jfr_buffer_put(out, escape, sizeof escape);
}

/* The length of the character at `at` if it needs an escape, or else 0. The text is valid UTF-8. */
static inline size_t escaped_length(const uint8_t *at, bool html_safe, unsigned *code_point)
{
    *code_point = *at;
    if (*at < 0x80)
        return *at < 0x20 || *at == '"' || *at == '\\' || *at == 0x7f ||
               (html_safe && (*at == '<' || *at == '>' || *at == '&'));
    if (*at == 0xc2 && at[1] < 0xa0) {
        *code_point = at[1];
        return 2;
    }
    if (*at == 0xe2 && at[1] == 0x80 && (at[2] == 0xa8 || at[2] == 0xa9)) {
        *code_point = 0x2000u + at[2] - 0x80;
        return 3;
    }
    return 0;
}

static void put_valid_string(jfr_buffer *out, jfr_string text, bool html_safe)
{
    const uint8_t *run = (const uint8_t *)text.data, *end = run + text.size;
    jfr_buffer_put_u8(out, '"');
    for (const uint8_t *at = run; at < end;) {
        unsigned code_point;
        size_t length = escaped_length(at, html_safe, &code_point);
        if (JFR_LIKELY(length == 0)) {
            at++;
            continue;
        }
        jfr_buffer_put(out, run, (size_t)(at - run));
        put_escape(out, code_point);
        run = at += length;
    }
    jfr_buffer_put(out, run, (size_t)(end - run));
    jfr_buffer_put_u8(out, '"');
}

/* Whether all eight bytes are ASCII that needs no escape. A carry between bytes comes only from one
 * that is not. */
static inline bool is_plain_word(uint64_t word)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t marks = word | (word + ones) | (word - ones * 0x20) | ((word ^ ones * '"') - ones) |
                     ((word ^ ones * '\\') - ones);
    return (marks & ones * 0x80) == 0;
}

/* Most keys and names are plain. The words may overlap; shorter text than four bytes gives false.
 */
static inline bool is_plain(jfr_string text)
{
    uint64_t word;
    if (text.size < sizeof word) {
        uint32_t first, last;
        if (text.size < sizeof first)
            return false;
        memcpy(&first, text.data, sizeof first);
        memcpy(&last, text.data + text.size - sizeof last, sizeof last);
        return is_plain_word((uint64_t)first << 32 | last);
    }
    for (size_t at = 0; at < text.size; at += sizeof word) {
        memcpy(&word, text.data + JFR_MIN(at, text.size - sizeof word), sizeof word);
        if (!is_plain_word(word))
            return false;
    }
    return true;
}

static void put_string(jfr_buffer *out, jfr_string text, bool html_safe)
{
    if (!text.data) {
        jfr_buffer_put_text(out, "null");
    } else if (!html_safe && is_plain(text)) {
        jfr_buffer_put_u8(out, '"');
        jfr_buffer_put_string(out, text);
        jfr_buffer_put_u8(out, '"');
    } else if (jfr_is_utf8(text.data, text.size)) {
        put_valid_string(out, text, html_safe);
    } else {
        jfr_buffer mended = {0};
        jfr_buffer_put_java_utf8(&mended, text.data, text.size);
        if (mended.failed)
            out->failed = true;
        else
            put_valid_string(out, jfr_buffer_string(&mended), html_safe);
        jfr_buffer_free(&mended);
    }
}

void jfr_json_put_string(jfr_buffer *out, jfr_string text)
{
    put_string(out, text, false);
}

void jfr_json_put_html_safe_string(jfr_buffer *out, jfr_string text)
{
    put_string(out, text, true);
}

static void put_shortest(jfr_buffer *out, double value, bool single)
{
    if (!isfinite(value)) {
        jfr_buffer_put_text(out, "null");
        return;
    }
    char text[48];
    int max = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    /* %g drops trailing zeros, so the first try covers all shorter forms, except of subnormals. */
    int digits = fabs(value) < (single ? FLT_MIN : DBL_MIN) ? 2 : single ? FLT_DIG : DBL_DIG;
    for (; digits <= max; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((single ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    jfr_buffer_put_text(out, text);
    if (!strpbrk(text, ".e"))
        jfr_buffer_put_text(out, ".0");
}

void jfr_json_put_double(jfr_buffer *out, double value)
{
    put_shortest(out, value, false);
}

void jfr_json_put_float(jfr_buffer *out, float value)
{
    put_shortest(out, value, true);
}

static void break_line(jfr_json *json)
{
    if (!json->indented)
        return;
    jfr_buffer_put_u8(json->out, '\n');
    for (unsigned level = 0; level < json->depth; level++)
        jfr_buffer_put_text(json->out, "  ");
}

void jfr_json_key(jfr_json *json, const char *key)
{
    if (json->has_items)
        jfr_buffer_put_u8(json->out, ',');
    json->has_items = true;
    if (json->depth > 0)
        break_line(json);
    if (key) {
        put_string(json->out, jfr_string_of(key), json->html_safe);
        jfr_buffer_put_text(json->out, json->indented ? ": " : ":");
    }
}

static void begin(jfr_json *json, const char *key, char bracket)
{
    jfr_json_key(json, key);
    jfr_buffer_put_u8(json->out, (uint8_t)bracket);
    json->has_items = false;
    json->depth++;
}

static void end(jfr_json *json, char bracket)
{
    json->depth--;
    if (json->has_items)
        break_line(json);
    jfr_buffer_put_u8(json->out, (uint8_t)bracket);
    json->has_items = true;
}

void jfr_json_begin_object(jfr_json *json, const char *key)
{
    begin(json, key, '{');
}

void jfr_json_end_object(jfr_json *json)
{
    end(json, '}');
}

void jfr_json_begin_array(jfr_json *json, const char *key)
{
    begin(json, key, '[');
}

void jfr_json_end_array(jfr_json *json)
{
    end(json, ']');
}

void jfr_json_string(jfr_json *json, const char *key, jfr_string value)
{
    jfr_json_key(json, key);
    put_string(json->out, value, json->html_safe);
}

void jfr_json_text(jfr_json *json, const char *key, const char *value)
{
    jfr_json_string(json, key, jfr_string_of(value));
}

void jfr_json_signed(jfr_json *json, const char *key, int64_t value)
{
    jfr_json_key(json, key);
    jfr_buffer_put_signed(json->out, value);
}

void jfr_json_unsigned(jfr_json *json, const char *key, uint64_t value)
{
    jfr_json_key(json, key);
    jfr_buffer_put_unsigned(json->out, value);
}

void jfr_json_double(jfr_json *json, const char *key, double value)
{
    jfr_json_key(json, key);
    jfr_json_put_double(json->out, value);
}

void jfr_json_bool(jfr_json *json, const char *key, bool value)
{
    jfr_json_key(json, key);
    jfr_buffer_put_text(json->out, value ? "true" : "false");
}

void jfr_json_null(jfr_json *json, const char *key)
{
    jfr_json_key(json, key);
    jfr_buffer_put_text(json->out, "null");
}
