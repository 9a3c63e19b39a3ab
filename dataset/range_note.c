#include "dataset/range_note.h"

#include "base/clamped.h"
#include "base/quantities.h"

#include <inttypes.h>
#include <time.h>

#define NS_PER_DAY (NS_PER_SECOND * 3600 * 24)

/* People round a bound to the second. */
static bool is_near(time_span span, int64_t time_ns)
{
    return time_ns > add_clamped(span.start_ns, -NS_PER_SECOND) &&
           time_ns < add_clamped(span.end_ns, NS_PER_SECOND);
}

static int32_t local_offset_seconds(int64_t time_ns)
{
    struct tm when = {0};
    localtime_r(&(time_t){time_ns / NS_PER_SECOND}, &when);
    return (int32_t)when.tm_gmtoff;
}

static void put_time(jfr_buffer *out, int64_t time_ns, int32_t offset_seconds)
{
    put_java_time(out, &(calendar){.offset_seconds = offset_seconds}, time_ns - time_ns % 1000000);
}

static void put_span(jfr_buffer *out, time_span span, int32_t offset_seconds)
{
    put_time(out, span.start_ns, offset_seconds);
    jfr_buffer_put_text(out, " to ");
    put_time(out, span.end_ns, offset_seconds);
}

/* The usual mistakes are seconds since the epoch, and a time as the recording's machine shows it.
 */
static void put_spelling(jfr_buffer *out, const jfr_dataset *dataset, time_point point,
                         int64_t time_ns)
{
    int64_t as_seconds_ns = multiply_clamped(point.ns, 1000);
    if (point.anchor == TIME_FROM_START &&
        as_seconds_ns > add_clamped(dataset->span.start_ns, -NS_PER_DAY) &&
        as_seconds_ns < add_clamped(dataset->span.end_ns, NS_PER_DAY)) {
        jfr_buffer_printf(out, "; for seconds since the epoch write %" PRId64,
                          as_seconds_ns / 1000000);
        return;
    }
    int64_t shift_ns =
        (local_offset_seconds(time_ns) - dataset->zone_offset_seconds) * NS_PER_SECOND;
    int days = point.anchor == TIME_OF_DAY;
    for (int day = -days; point.is_local && day <= days; day++) {
        int64_t meant_ns = add_clamped(time_ns, shift_ns + day * NS_PER_DAY);
        if (is_near(dataset->span, meant_ns)) {
            jfr_buffer_put_text(out, "; for that time in the recording's zone write ");
            put_time(out, meant_ns, dataset->zone_offset_seconds);
            return;
        }
    }
}

static void note_bound(const jfr_dataset *dataset, const char *name, time_point point,
                       int64_t time_ns)
{
    time_span span = dataset->span;
    if (point.anchor == TIME_UNSET || is_near(span, time_ns))
        return;
    int32_t local = local_offset_seconds(span.start_ns);
    jfr_buffer text = {0};
    put_time(&text, time_ns, local);
    jfr_buffer_printf(&text, ", %s the recording, which lasts from ",
                      time_ns < span.start_ns ? "before" : "after");
    put_span(&text, span, local);
    if (local != dataset->zone_offset_seconds) {
        jfr_buffer_put_text(&text, ", or in its own zone from ");
        put_span(&text, span, dataset->zone_offset_seconds);
    }
    put_spelling(&text, dataset, point, time_ns);
    diagnose_note(&dataset->listener, "bound-outside", "the range %s at %s", name,
                  jfr_buffer_text(&text));
    jfr_buffer_free(&text);
}

void note_bounds_outside(const jfr_dataset *dataset)
{
    note_bound(dataset, "begins", dataset->from, dataset->from_ns);
    note_bound(dataset, "ends", dataset->to, dataset->to_ns);
}
