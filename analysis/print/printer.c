#include "analysis/print/printer.h"

#include "base/clamped.h"
#include "dataset/chunk_damage.h"
#include "dataset/chunk_time.h"

#include <inttypes.h>
#include <stdlib.h>

/* The deepest real value is a path from a GC root, with about 410 levels. The greatest real
 * amplification is that of a 14-byte sample whose stack is written out in JSON. */
enum {
    MAX_NESTING = 1024,
    EVENT_BASE_BYTES = 16 << 20,
    EVENT_BYTES_PER_CHUNK_BYTE = 8,
    CHUNK_BASE_BYTES = 64 << 20,
    MAX_AMPLIFICATION = 50000,
};

void printer_begin_chunk(printer *p, const jfr_chunk *chunk)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk);
    uint64_t size = jfr_chunk_get_info(chunk)->size_bytes;
    p->chunk = chunk;
    p->zone = (calendar){.offset_seconds = zone_offset_seconds(schema)};
    p->event_limit = EVENT_BASE_BYTES + size * EVENT_BYTES_PER_CHUNK_BYTE;
    p->chunk_allowance = CHUNK_BASE_BYTES + size * MAX_AMPLIFICATION;
    p->cut_nesting = p->overflowed = false;
    text_cache_clear(&p->cache);
}

void printer_end_chunk(printer *p, const jfr_listener *listener)
{
    if (p->cut_nesting)
        diagnose_chunk_damage(
            listener, p->chunk,
            "a value contains itself or nests more than %d levels deep; it is cut off there",
            MAX_NESTING);
    if (p->overflowed)
        diagnose_chunk_damage(
            listener, p->chunk,
            "its %" PRIu64
            " bytes expand past the limit on output; the rest of its events are left out",
            jfr_chunk_get_info(p->chunk)->size_bytes);
    p->chunk = NULL;
}

void printer_free(printer *p)
{
    text_cache_free(&p->cache);
    jfr_idmap_free(&p->open_constants);
}

bool printer_enter(printer *p, jfr_value value, jfr_buffer *out)
{
    bool constant = is_constant_object(value);
    if (p->depth >= MAX_NESTING ||
        (constant && jfr_idmap_get(&p->open_constants, (uintptr_t)value.data) != JFR_ABSENT)) {
        p->cut_nesting = true;
        return false;
    }
    if (constant && !jfr_idmap_put(&p->open_constants, (uintptr_t)value.data, 0))
        out->failed = true;
    p->depth++;
    return true;
}

void printer_leave(printer *p, jfr_value value)
{
    p->depth--;
    if (is_constant_object(value))
        jfr_idmap_remove(&p->open_constants, (uintptr_t)value.data);
}

/* The JDK divides in floating point, which can differ from the exact result by a nanosecond. */
static int64_t ticks_as_ns(int64_t ticks, const jfr_chunk_info *info)
{
    double ns = (double)ticks / ((double)info->ticks_per_second / 1e9);
    return ns >= 0x1p63 ? INT64_MAX : ns <= -0x1p63 ? INT64_MIN : (int64_t)ns;
}

int64_t printer_epoch_ns(const printer *p, int64_t ticks)
{
    const jfr_chunk_info *info = jfr_chunk_get_info(p->chunk);
    return add_clamped(info->start_ns,
                       ticks_as_ns(subtract_clamped(ticks, info->start_ticks), info));
}

wide_int printer_ns(const printer *p, int64_t number, const jfr_field *field)
{
    int64_t unit_ns = jfr_field_unit_ns(field);
    if (unit_ns)
        return (wide_int)number * unit_ns;
    if (jfr_field_meaning(field) == JFR_MEANING_TIMESPAN)
        return ticks_as_ns(number, jfr_chunk_get_info(p->chunk));
    return printer_epoch_ns(p, number);
}
