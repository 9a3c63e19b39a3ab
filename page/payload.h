/* What a page stores, as docs/page-format.md describes it. Pages are kept for good. A new section,
 * or a new field at a section's end, needs no new PAGE_VERSION. Any other change does, and the
 * reader keeps reading the old versions. */
#ifndef JFRKIT_PAGE_PAYLOAD_H
#define JFRKIT_PAGE_PAYLOAD_H

#include "base/cursor.h"
#include "page/page.h"

enum {
    PAGE_VERSION = 2,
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
    PAGE_OVERVIEW = 1 << 8,
};

/* The optional fields in the blocks of a series, and how it opens. */
enum {
    SERIES_INFERRED = 1 << 0,
    SERIES_LABELS = 1 << 1,
    SERIES_SHOWS_TOTALS = 1 << 2,
};

_Static_assert(FRAME_TYPE_BITS == 3 && FRAME_C1 == 6 && FRAME_PLAIN == 7,
               "pages store frames as the model numbers them");

/* Kinds and units are stored by these names, so that the model's numbers are free to change. */
const char *stored_unit_name(profile_unit unit);
bool find_stored_kind(jfr_string name, profile_kind *kind);
bool find_stored_unit(jfr_string name, profile_unit *unit);

const char *report_tag(page_report report);

static inline uint64_t to_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

static inline void put_signed(jfr_buffer *out, int64_t value)
{
    jfr_buffer_put_varint(out, to_zigzag(value));
}

static inline void put_text(jfr_buffer *out, jfr_string text)
{
    jfr_buffer_put_varint(out, text.size);
    jfr_buffer_put_string(out, text);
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
    return in->failed ? jfr_string_of("") : (jfr_string){(const char *)data, size};
}

#endif
