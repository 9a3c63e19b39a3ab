/* A growable byte buffer. Zeroed means empty. Running out of memory is sticky: later writes may be
 * lost, so a writer checks `failed` once, at the end. */
#ifndef JFRKIT_BASE_BUFFER_H
#define JFRKIT_BASE_BUFFER_H

#include "base/error.h"
#include "base/macros.h"
#include "base/varint.h"

#include <string.h>

typedef struct {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} jfr_buffer;

void jfr_buffer_free(jfr_buffer *buffer);
uint8_t *jfr_buffer_grow(jfr_buffer *buffer, size_t room);

/* At least `room` writable bytes past the end, or NULL. The caller adds what it used to size. */
static inline uint8_t *jfr_buffer_reserve(jfr_buffer *buffer, size_t room)
{
    if (JFR_LIKELY(buffer->capacity - buffer->size > room))
        return buffer->data + buffer->size;
    return jfr_buffer_grow(buffer, room);
}

static inline void jfr_buffer_put(jfr_buffer *buffer, const void *data, size_t size)
{
    uint8_t *to = jfr_buffer_reserve(buffer, size);
    if (JFR_LIKELY(to && size)) {
        memcpy(to, data, size);
        buffer->size += size;
    }
}

static inline void jfr_buffer_put_u8(jfr_buffer *buffer, uint8_t byte)
{
    jfr_buffer_put(buffer, &byte, 1);
}

static inline void jfr_buffer_put_text(jfr_buffer *buffer, const char *text)
{
    jfr_buffer_put(buffer, text, strlen(text));
}

static inline void jfr_buffer_put_varint(jfr_buffer *buffer, uint64_t value)
{
    uint8_t *to = jfr_buffer_reserve(buffer, JFR_VARINT_MAX_BYTES);
    if (JFR_LIKELY(to))
        buffer->size += (size_t)(jfr_varint_put(to, value) - to);
}

static inline void jfr_store_big_endian(uint8_t *to, uint64_t value, size_t size)
{
    for (size_t at = size; at-- > 0; value >>= 8)
        to[at] = (uint8_t)value;
}

static inline void jfr_buffer_put_big_endian(jfr_buffer *buffer, uint64_t value, size_t size)
{
    uint8_t bytes[sizeof value];
    jfr_store_big_endian(bytes, value, size);
    jfr_buffer_put(buffer, bytes, size);
}

void jfr_buffer_put_unsigned(jfr_buffer *buffer, uint64_t value); /* In decimal. */
void jfr_buffer_put_signed(jfr_buffer *buffer, int64_t value);
void jfr_buffer_printf(jfr_buffer *buffer, const char *format, ...) JFR_PRINTF(2, 3);
void jfr_buffer_vprintf(jfr_buffer *buffer, const char *format, va_list arguments) JFR_PRINTF(2, 0);

/* The contents with a NUL after them, which size does not count; "" after a failure. */
const char *jfr_buffer_text(jfr_buffer *buffer);

#endif
