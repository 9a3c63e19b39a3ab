/* Bounded reading. A cursor keeps its first failure, and after it every read gives 0, so a decoder
 * reads a record straight through and checks once (and in any loop whose count came from the
 * input). */
#ifndef JFRKIT_BASE_CURSOR_H
#define JFRKIT_BASE_CURSOR_H

#include "base/macros.h"
#include "base/varint.h"

#include <stdbool.h>

typedef struct {
    const uint8_t *pos, *end;
    bool failed; /* Then pos marks the spot. */
} jfr_cursor;

static inline jfr_cursor jfr_cursor_over(const void *data, size_t size)
{
    return (jfr_cursor){data, size ? (const uint8_t *)data + size : data, false};
}

static inline size_t jfr_cursor_left(const jfr_cursor *c)
{
    return (size_t)(c->end - c->pos);
}

static inline void jfr_cursor_fail(jfr_cursor *c)
{
    c->failed = true;
    c->end = c->pos;
}

/* The next size bytes, or NULL. */
static inline const uint8_t *jfr_cursor_take(jfr_cursor *c, uint64_t size)
{
    if (JFR_UNLIKELY(size > jfr_cursor_left(c) || c->failed)) {
        jfr_cursor_fail(c);
        return NULL;
    }
    c->pos += size;
    return c->pos - size;
}

static inline uint8_t jfr_cursor_u8(jfr_cursor *c)
{
    if (JFR_LIKELY(c->pos != c->end))
        return *c->pos++;
    jfr_cursor_fail(c);
    return 0;
}

static inline uint64_t jfr_load_big_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t at = 0; at < size; at++)
        value = value << 8 | bytes[at];
    return value;
}

static inline uint64_t jfr_cursor_big_endian(jfr_cursor *c, size_t size)
{
    const uint8_t *bytes = jfr_cursor_take(c, size);
    return bytes ? jfr_load_big_endian(bytes, size) : 0;
}

static inline uint64_t jfr_cursor_varint(jfr_cursor *c)
{
    uint64_t value = 0;
    if (JFR_LIKELY(jfr_cursor_left(c) >= JFR_VARINT_MAX_BYTES)) {
        c->pos = jfr_varint_get(c->pos, &value);
        return value;
    }
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = jfr_cursor_u8(c);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return c->failed ? 0 : value;
}

/* A count of things that take at least a byte each, so it is safe to allocate for. */
static inline size_t jfr_cursor_count(jfr_cursor *c)
{
    uint64_t count = jfr_cursor_varint(c);
    if (JFR_LIKELY(count <= jfr_cursor_left(c)))
        return (size_t)count;
    jfr_cursor_fail(c);
    return 0;
}

#endif
