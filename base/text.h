/* Borrowed strings, and Java's encodings as UTF-8. */
#ifndef JFRKIT_BASE_TEXT_H
#define JFRKIT_BASE_TEXT_H

#include "base/buffer.h"

#include <jfrkit/common.h>

#include <string.h>

/* The two arguments that "%.*s" takes. */
#define JFR_STRING_ARGS(string) (int)(string).size, (string).data ? (string).data : ""

static inline jfr_string jfr_string_of(const char *text)
{
    return (jfr_string){text, text ? strlen(text) : 0};
}

static inline bool jfr_string_equal(jfr_string a, jfr_string b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool jfr_string_is(jfr_string string, const char *text)
{
    return jfr_string_equal(string, jfr_string_of(text));
}

static inline bool jfr_string_starts_with(jfr_string string, const char *prefix)
{
    size_t size = strlen(prefix);
    return size == 0 || (string.size >= size && memcmp(string.data, prefix, size) == 0);
}

static inline bool jfr_string_ends_with(jfr_string string, const char *suffix)
{
    size_t size = strlen(suffix);
    return size == 0 ||
           (string.size >= size && memcmp(string.data + string.size - size, suffix, size) == 0);
}

static inline bool jfr_string_contains(jfr_string string, const char *part)
{
    return string.size > 0 && memmem(string.data, string.size, part, strlen(part)) != NULL;
}

/* At most that many bytes of UTF-8, not cut through a character. */
static inline jfr_string jfr_string_cut(jfr_string text, size_t max_bytes)
{
    if (text.size <= max_bytes)
        return text;
    for (text.size = max_bytes; text.size > 0 && (text.data[text.size] & 0xc0) == 0x80;)
        text.size--;
    return text;
}

/* Byte order; a prefix comes first. */
static inline int jfr_string_compare(jfr_string a, jfr_string b)
{
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline jfr_string jfr_buffer_string(const jfr_buffer *buffer)
{
    return (jfr_string){buffer->data ? (const char *)buffer->data : "", buffer->size};
}

static inline void jfr_buffer_put_string(jfr_buffer *buffer, jfr_string string)
{
    jfr_buffer_put(buffer, string.data, string.size);
}

bool jfr_is_ascii(const void *data, size_t size);
bool jfr_is_utf8(const void *data, size_t size);

/* A surrogate, or anything beyond Unicode, becomes U+FFFD. */
void jfr_buffer_put_code_point(jfr_buffer *out, uint32_t code_point);

/* Appends standard or modified UTF-8 as standard UTF-8. Bytes that are neither become U+FFFD. */
void jfr_buffer_put_java_utf8(jfr_buffer *out, const void *data, size_t size);

/* Appends UTF-16 unit by unit. *pending starts at 0 and holds a high surrogate until its partner
 * comes; jfr_buffer_end_utf16 gives up on it. */
void jfr_buffer_put_utf16(jfr_buffer *out, uint16_t unit, uint16_t *pending);
void jfr_buffer_end_utf16(jfr_buffer *out, uint16_t *pending);
void jfr_buffer_put_utf16_text(jfr_buffer *out, const uint16_t *units, size_t count);

#endif
