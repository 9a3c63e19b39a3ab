/* Writes the values of a chunk, within limits: constants may refer to each other in circles, or so
 * often that a few bytes stand for terabytes. */
#ifndef JFRKIT_ANALYSIS_PRINT_PRINTER_H
#define JFRKIT_ANALYSIS_PRINT_PRINTER_H

#include "analysis/print/text_cache.h"
#include "base/diagnostics.h"
#include "base/quantities.h"
#include "dataset/java_names.h"

/* Zeroed, it writes no frames and rounds. */
typedef struct {
    size_t stack_depth;
    bool exact; /* Text does not round. */

    const jfr_chunk *chunk;
    calendar zone; /* The recording's. */
    text_cache cache;
    jfr_idmap open_constants; /* Those that are being written. */
    unsigned depth;
    size_t event_start, event_end; /* In the output: where the event begins, and must end. */
    uint64_t event_limit, chunk_allowance;
    bool cut_nesting, overflowed;
    char apart[64]; /* Workers' printers lie side by side, and must share no cache line. */
} printer;

void printer_begin_chunk(printer *p, const jfr_chunk *chunk);

/* Reports what the limits cost. */
void printer_end_chunk(printer *p, const jfr_listener *listener);

void printer_free(printer *p);

static inline void printer_begin_event(printer *p, const jfr_buffer *out)
{
    p->event_start = out->size;
    p->event_end = out->size + JFR_MIN(p->event_limit, p->chunk_allowance);
}

/* Whether the event has passed its limit, so that writing more of it is pointless. */
static inline bool printer_is_full(const printer *p, const jfr_buffer *out)
{
    return out->size > p->event_end || out->failed;
}

/* Counts bytes that the event causes outside its own output. False if they pass its limit. */
static inline bool printer_charge(printer *p, size_t size)
{
    if (size > p->event_end - p->event_start) {
        p->overflowed = true;
        return false;
    }
    p->event_end -= size;
    p->chunk_allowance -= size;
    return true;
}

/* False if the event was too large and has been taken back. The caller then leaves the chunk. */
static inline bool printer_end_event(printer *p, jfr_buffer *out)
{
    if (JFR_UNLIKELY(printer_is_full(p, out) || p->overflowed)) {
        p->overflowed = !out->failed;
        out->size = p->event_start;
        return false;
    }
    p->chunk_allowance -= out->size - p->event_start;
    return true;
}

/* Around an object or an array. False if it lies inside itself or too deep: write null for it. */
bool printer_enter(printer *p, jfr_value value, jfr_buffer *out);
void printer_leave(printer *p, jfr_value value);

static inline bool is_constant_object(jfr_value value)
{
    return value.kind == JFR_KIND_OBJECT && value.field && jfr_field_is_constant(value.field);
}

/* An integer with its true sign. */
static inline wide_int widen(int64_t number, const jfr_field *field)
{
    return field && jfr_field_is_unsigned(field) ? (wide_int)(uint64_t)number : number;
}

static inline bool is_integer_kind(jfr_kind kind)
{
    return kind == JFR_KIND_BYTE || (kind >= JFR_KIND_SHORT && kind <= JFR_KIND_LONG);
}

/* A timestamp or timespan, rounded as the JDK rounds it. */
wide_int printer_ns(const printer *p, int64_t number, const jfr_field *field);
int64_t printer_epoch_ns(const printer *p, int64_t ticks);

/* As the JDK's `jfr print --json` has it, without white space. */
void put_json_value(printer *p, jfr_value value, jfr_buffer *out);

/* As the JDK's `jfr print` has it. */
void put_text_event(printer *p, const jfr_event *event, jfr_buffer *out);

#endif
