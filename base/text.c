#include "base/text.h"

enum {
    REPLACEMENT = 0xfffd,
    HIGH_SURROGATES = 0xd800,
    LOW_SURROGATES = 0xdc00,
    SURROGATES_END = 0xe000,
    UNICODE_END = 0x110000,
};

static bool is_surrogate(uint32_t code)
{
    return code >= HIGH_SURROGATES && code < SURROGATES_END;
}

bool jfr_is_ascii(const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint64_t seen = 0;
    size_t at = 0;
    for (; at + sizeof seen <= size; at += sizeof seen) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        seen |= word;
    }
    for (; at < size; at++)
        seen |= bytes[at];
    return (seen & 0x8080808080808080u) == 0;
}

/* The length of the sequence at bytes, or 0 if there is none. Surrogates pass. */
static size_t decode(const uint8_t *bytes, size_t left, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > left)
        return 0;
    *code &= 0x7fu >> length;
    for (size_t at = 1; at < length; at++) {
        if ((bytes[at] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[at] & 0x3f);
    }
    return *code >= smallest[length] && *code < UNICODE_END ? length : 0;
}

bool jfr_is_utf8(const void *data, size_t size)
{
    if (jfr_is_ascii(data, size))
        return true;
    for (size_t at = 0, length; at < size; at += length) {
        uint32_t code;
        length = decode((const uint8_t *)data + at, size - at, &code);
        if (length == 0 || is_surrogate(code))
            return false;
    }
    return true;
}

void jfr_buffer_put_code_point(jfr_buffer *out, uint32_t code_point)
{
    uint32_t code =
        is_surrogate(code_point) || code_point >= UNICODE_END ? REPLACEMENT : code_point;
    if (code < 0x80) {
        jfr_buffer_put_u8(out, (uint8_t)code);
        return;
    }
    unsigned following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    jfr_buffer_put_u8(out, (uint8_t)(0xff80u >> following | code >> 6 * following));
    while (following-- > 0)
        jfr_buffer_put_u8(out, 0x80 | (code >> 6 * following & 0x3f));
}

void jfr_buffer_end_utf16(jfr_buffer *out, uint16_t *pending)
{
    if (*pending)
        jfr_buffer_put_code_point(out, REPLACEMENT);
    *pending = 0;
}

void jfr_buffer_put_utf16(jfr_buffer *out, uint16_t unit, uint16_t *pending)
{
    if (*pending && unit >= LOW_SURROGATES && unit < SURROGATES_END) {
        uint32_t high = *pending - HIGH_SURROGATES, low = unit - LOW_SURROGATES;
        jfr_buffer_put_code_point(out, 0x10000 + (high << 10 | low));
        *pending = 0;
        return;
    }
    jfr_buffer_end_utf16(out, pending);
    if (unit >= HIGH_SURROGATES && unit < LOW_SURROGATES)
        *pending = unit;
    else
        jfr_buffer_put_code_point(out, unit);
}

void jfr_buffer_put_java_utf8(jfr_buffer *out, const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint16_t pending = 0;
    for (size_t at = 0, length; at < size; at += length) {
        uint32_t code;
        length = decode(bytes + at, size - at, &code);
        if (length == 0) {
            bool is_java_nul = size - at >= 2 && bytes[at] == 0xc0 && bytes[at + 1] == 0x80;
            length = is_java_nul ? 2 : 1;
            code = is_java_nul ? 0 : REPLACEMENT;
        }
        if (code <= UINT16_MAX) {
            jfr_buffer_put_utf16(out, (uint16_t)code, &pending);
        } else {
            jfr_buffer_end_utf16(out, &pending);
            jfr_buffer_put_code_point(out, code);
        }
    }
    jfr_buffer_end_utf16(out, &pending);
}

void jfr_buffer_put_utf16_text(jfr_buffer *out, const uint16_t *units, size_t count)
{
    uint16_t pending = 0;
    for (size_t at = 0; at < count; at++)
        jfr_buffer_put_utf16(out, units[at], &pending);
    jfr_buffer_end_utf16(out, &pending);
}
