#include "base/visible.h"

/* The length of a character that moves the cursor or reorders the line, or else 0. */
static size_t control_at(jfr_string text, size_t at, unsigned *code_point)
{
    const uint8_t *bytes = (const uint8_t *)text.data + at;
    size_t left = text.size - at;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return bytes[0] < 0x20 || bytes[0] == 0x7f;
    if (bytes[0] == 0xc2 && left >= 2 && bytes[1] < 0xa0) {
        *code_point = bytes[1];
        return 2;
    }
    if (bytes[0] != 0xe2 || left < 3)
        return 0;
    unsigned wide = *code_point = 0x2000u | (bytes[1] & 0x3fu) << 6 | (bytes[2] & 0x3fu);
    return (wide >= 0x2028 && wide <= 0x202e) || (wide >= 0x2066 && wide <= 0x2069) ? 3 : 0;
}

size_t jfr_buffer_put_visible(jfr_buffer *out, jfr_string text)
{
    size_t run = 0, width = 0;
    for (size_t at = 0; at < text.size;) {
        unsigned code_point;
        size_t length = control_at(text, at, &code_point);
        if (JFR_LIKELY(length == 0)) {
            width += (text.data[at++] & 0xc0) != 0x80;
            continue;
        }
        jfr_buffer_put(out, text.data + run, at - run);
        size_t before = out->size;
        if (code_point == '\n' || code_point == '\r' || code_point == '\t')
            jfr_buffer_put_text(out, code_point == '\n'   ? "\\n"
                                     : code_point == '\r' ? "\\r"
                                                          : "\\t");
        else
            jfr_buffer_printf(out, "\\u%04x", code_point);
        width += out->size - before;
        run = at += length;
    }
    if (run < text.size)
        jfr_buffer_put(out, text.data + run, text.size - run);
    return width;
}

void jfr_buffer_make_visible(jfr_buffer *out, size_t start)
{
    jfr_string all = jfr_buffer_string(out);
    unsigned code_point;
    while (start < all.size && control_at(all, start, &code_point) == 0)
        start++;
    if (start >= all.size)
        return;
    jfr_buffer rest = {0};
    jfr_buffer_put_visible(&rest, (jfr_string){all.data + start, all.size - start});
    out->size = start;
    out->failed |= rest.failed;
    jfr_buffer_put(out, rest.data, rest.size);
    jfr_buffer_free(&rest);
}

void jfr_buffer_blank_controls(jfr_buffer *text)
{
    jfr_string all = jfr_buffer_string(text);
    text->size = 0;
    for (size_t at = 0; at < all.size;) {
        unsigned code_point;
        size_t length = control_at(all, at, &code_point);
        text->data[text->size++] = length ? ' ' : text->data[at];
        at += length ? length : 1;
    }
}

void put_visible_lines(jfr_buffer *out, jfr_string text, const char *indent)
{
    size_t start = 0;
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] != '\n' && text.data[at] != '\t')
            continue;
        jfr_buffer_put_visible(out, (jfr_string){text.data + start, at - start});
        start = at + 1;
        if (text.data[at] == '\t')
            jfr_buffer_put_u8(out, '\t');
        else if (start < text.size)
            jfr_buffer_printf(out, "\n%s", indent);
    }
    if (start < text.size)
        jfr_buffer_put_visible(out, (jfr_string){text.data + start, text.size - start});
}
