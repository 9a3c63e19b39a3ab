/* What a page stores, as docs/page.md describes it. Pages are kept for good, so a change to any of
 * this needs a new PAGE_VERSION, and the reader keeps reading the old ones. */
#ifndef JFRKIT_PAGE_PAYLOAD_H
#define JFRKIT_PAGE_PAYLOAD_H

#include "base/cursor.h"
#include "profile/profile.h"

enum {
    PAGE_VERSION = 1,
    MIN_WIDTH_STEPS_PER_PERCENT = 1000000,
};

enum {
    PAGE_TOTAL = 1 << 0,
    PAGE_THREADS = 1 << 1,
    PAGE_NO_SUFFIX = 1 << 2,
    PAGE_REVERSE = 1 << 3,
    PAGE_INVERTED = 1 << 4,
    PAGE_HEATMAP = 1 << 5,
    PAGE_DIFF = 1 << 6,
    PAGE_NORMALIZE = 1 << 7,
};

_Static_assert(FRAME_TYPE_BITS == 3 && FRAME_C1 == 6 && FRAME_PLAIN == 7,
               "pages store frames as the model numbers them");

/* Kinds and units are stored by these names, so that the model's numbers are free to change. */
const char *stored_kind_name(profile_kind kind);
const char *stored_unit_name(profile_unit unit);
bool find_stored_kind(jfr_string name, profile_kind *kind);
bool find_stored_unit(jfr_string name, profile_unit *unit);

static inline uint64_t to_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t take_signed(jfr_cursor *in)
{
    uint64_t value = jfr_cursor_varint(in);
    return (int64_t)(value >> 1 ^ (value & 1 ? UINT64_MAX : 0));
}

static inline jfr_string take_text(jfr_cursor *in)
{
    size_t size = jfr_cursor_count(in);
    const uint8_t *data = jfr_cursor_take(in, size);
    return data ? (jfr_string){(const char *)data, size} : jfr_string_of("");
}

#endif
