#include "reader/string_encoding.h"

#include "base/varint_bulk.h"

jfr_encoded_string jfr_read_encoded_string(jfr_cursor *c)
{
    jfr_encoded_string stored = {.tag = jfr_cursor_u8(c), .bytes = {"", 0}};
    if (stored.tag > JFR_STRING_LATIN1) {
        jfr_cursor_fail(c);
    } else if (stored.tag == JFR_STRING_POOLED) {
        stored.pool_id = jfr_cursor_varint(c);
    } else if (stored.tag > JFR_STRING_POOLED) {
        size_t length = jfr_cursor_count(c);
        const uint8_t *first = c->pos;
        if (stored.tag == JFR_STRING_UTF16)
            jfr_skip_varints(c, length);
        else
            jfr_cursor_take(c, length);
        if (!c->failed)
            stored.bytes = (jfr_string){(const char *)first, (size_t)(c->pos - first)};
    }
    return stored;
}

void jfr_buffer_put_encoded_string(jfr_buffer *out, jfr_encoded_string stored)
{
    jfr_cursor in = jfr_cursor_over(stored.bytes.data, stored.bytes.size);
    if (stored.tag == JFR_STRING_UTF16) {
        uint16_t pending = 0;
        while (jfr_cursor_left(&in) > 0)
            jfr_buffer_put_utf16(out, (uint16_t)jfr_cursor_varint(&in), &pending);
        jfr_buffer_end_utf16(out, &pending);
    } else if (stored.tag == JFR_STRING_LATIN1) {
        while (jfr_cursor_left(&in) > 0)
            jfr_buffer_put_code_point(out, jfr_cursor_u8(&in));
    } else {
        jfr_buffer_put_java_utf8(out, stored.bytes.data, stored.bytes.size);
    }
}
