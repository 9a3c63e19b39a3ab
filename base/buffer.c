#include "base/buffer.h"

#include "base/digits.h"

#include "base/vec.h"

#include <stdio.h>
#include <stdlib.h>

void jfr_buffer_free(jfr_buffer *buffer)
{
    free(buffer->data);
    *buffer = (jfr_buffer){0};
}

uint8_t *jfr_buffer_grow(jfr_buffer *buffer, size_t room)
{
    if (!buffer->failed && room < SIZE_MAX / 2 &&
        jfr_grow_array(&buffer->data, &buffer->capacity, buffer->size + room + 1, 1))
        return buffer->data + buffer->size;
    buffer->failed = true;
    return NULL;
}

void jfr_buffer_put_unsigned(jfr_buffer *buffer, uint64_t value)
{
    enum {
        MAX_DIGITS = 20
    };
    uint8_t *to = jfr_buffer_reserve(buffer, MAX_DIGITS);
    if (!to)
        return;
    if (value < EIGHT_DIGITS_END) {
        uint64_t digits = eight_digits((uint32_t)value);
        unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
        store_digits(to, digits >> 8 * zeros);
        buffer->size += 8 - zeros;
        return;
    }
    size_t count = 1;
    for (uint64_t bound = 10; count < MAX_DIGITS && value >= bound; bound *= 10)
        count++;
    buffer->size += count;
    for (; count > 1; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        to[--count] = (uint8_t)('0' + pair % 10);
        to[--count] = (uint8_t)('0' + pair / 10);
    }
    if (count > 0)
        *to = (uint8_t)('0' + value);
}

void jfr_buffer_put_signed(jfr_buffer *buffer, int64_t value)
{
    if (value < 0)
        jfr_buffer_put_u8(buffer, '-');
    jfr_buffer_put_unsigned(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void jfr_buffer_vprintf(jfr_buffer *buffer, const char *format, va_list arguments)
{
    for (size_t room = 128;;) {
        char *to = (char *)jfr_buffer_reserve(buffer, room);
        if (!to)
            return;
        va_list copy;
        va_copy(copy, arguments);
        int size = vsnprintf(to, room, format, copy);
        va_end(copy);
        if (size < 0) {
            buffer->failed = true;
            return;
        }
        if ((size_t)size < room) {
            buffer->size += (size_t)size;
            return;
        }
        room = (size_t)size + 1;
    }
}

void jfr_buffer_printf(jfr_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    jfr_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *jfr_buffer_text(jfr_buffer *buffer)
{
    uint8_t *end = jfr_buffer_reserve(buffer, 1);
    if (!end || buffer->failed)
        return "";
    *end = '\0';
    return (const char *)buffer->data;
}
