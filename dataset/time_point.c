#include "dataset/time_point.h"

#include "base/clamped.h"
#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* As in jfrconv, a plain number this large is milliseconds since the epoch (July 2017). */
#define FIRST_EPOCH_MS INT64_C(1500000000000)
#define NS_PER_MS 1000000

/* Reads digits after a point, if there is one, as that share of unit_ns. */
static int64_t read_fraction(const char **text, int64_t unit_ns)
{
    int64_t ns = 0;
    if (**text == '.' && isdigit((unsigned char)(*text)[1])) {
        for ((*text)++; isdigit((unsigned char)**text); (*text)++) {
            unit_ns /= 10;
            ns += (**text - '0') * unit_ns;
        }
    }
    return ns;
}

/* 1500, 30s, -2m, 1m30s. */
static bool parse_offset(const char *text, time_point *point)
{
    bool from_end = *text == '-';
    jfr_string amount = jfr_string_of(text + (from_end || *text == '+'));
    int64_t ns;
    if (!jfr_parse_duration(amount, NS_PER_MS, &ns))
        return false;
    bool is_epoch =
        ns >= FIRST_EPOCH_MS * NS_PER_MS && isdigit((unsigned char)amount.data[amount.size - 1]);
    *point = from_end ? (time_point){TIME_FROM_END, -ns, false}
                      : (time_point){is_epoch ? TIME_EPOCH : TIME_FROM_START, ns, false};
    return true;
}

/* hh:mm, hh:mm:ss or hh:mm:ss.fff. Gives what follows, or NULL. */
static const char *parse_clock(const char *text, struct tm *when, int64_t *fraction_ns)
{
    *fraction_ns = 0;
    const char *rest = strptime(text, "%H:%M", when);
    if (rest && *rest == ':') {
        rest = strptime(rest, ":%S", when);
        if (rest)
            *fraction_ns = read_fraction(&rest, NS_PER_SECOND);
    }
    return rest;
}

static bool parse_time_of_day(const char *text, time_point *point)
{
    struct tm when = {0};
    const char *rest = parse_clock(text, &when, &point->ns);
    point->anchor = TIME_OF_DAY;
    point->is_local = true;
    point->ns += (when.tm_hour * 3600 + when.tm_min * 60 + when.tm_sec) * NS_PER_SECOND;
    return rest && *rest == '\0';
}

static bool parse_date(const char *text, time_point *point)
{
    struct tm when = {.tm_isdst = -1}, zone = {0};
    int64_t fraction_ns = 0;
    const char *rest = strptime(text, "%Y-%m-%d", &when);
    if (rest && (*rest == 'T' || *rest == ' '))
        rest = parse_clock(rest + 1, &when, &fraction_ns);
    bool has_zone = rest && *rest != '\0';
    if (has_zone)
        rest = strptime(rest, "%z", &zone);
    if (!rest || *rest != '\0' || when.tm_year < 70 || when.tm_year > 360)
        return false;
    int day = when.tm_mday;
    int64_t seconds = has_zone ? timegm(&when) - zone.tm_gmtoff : mktime(&when);
    *point = (time_point){TIME_EPOCH, seconds * NS_PER_SECOND + fraction_ns, !has_zone};
    return when.tm_mday == day; /* February has no 30th. */
}

jfr_status time_point_parse(const char *text, time_point *point, jfr_error *err)
{
    time_point parsed;
    if (!parse_offset(text, &parsed) && !parse_time_of_day(text, &parsed) &&
        !parse_date(text, &parsed))
        return jfr_fail(err, JFR_INVALID,
                        "'%s' is not a time. Write milliseconds from the start (1500), an amount "
                        "(30s, 2m), a negative one to count from the end, epoch milliseconds, "
                        "hh:mm:ss, or a date such as 2025-03-01T14:05:00Z",
                        text);
    *point = parsed;
    return JFR_OK;
}

/* On the recording's first day, or on the next if that comes nearer to the recording. */
static int64_t time_of_day_ns(int64_t ns, time_span span)
{
    double best_distance = 0;
    int64_t best_seconds = 0;
    for (int day = 0; day < 2; day++) {
        struct tm when = {0};
        localtime_r(&(time_t){span.start_ns / NS_PER_SECOND}, &when);
        int seconds = (int)(ns / NS_PER_SECOND);
        when = (struct tm){.tm_year = when.tm_year,
                           .tm_mon = when.tm_mon,
                           .tm_mday = when.tm_mday + day,
                           .tm_hour = seconds / 3600,
                           .tm_min = seconds / 60 % 60,
                           .tm_sec = seconds % 60,
                           .tm_isdst = -1};
        int64_t epoch_seconds = mktime(&when);
        double at = (double)epoch_seconds * 1e9;
        double distance = JFR_MAX((double)span.start_ns - at, at - (double)span.end_ns);
        distance = JFR_MAX(distance, 0);
        if (day == 0 || distance < best_distance) {
            best_seconds = epoch_seconds;
            best_distance = distance;
        }
    }
    return add_clamped(multiply_clamped(best_seconds, NS_PER_SECOND), ns % NS_PER_SECOND);
}

int64_t time_point_resolve(time_point point, time_span span, int64_t unset_ns)
{
    switch (point.anchor) {
    case TIME_EPOCH:
        return point.ns;
    case TIME_FROM_START:
        return add_clamped(span.start_ns, point.ns);
    case TIME_FROM_END:
        return add_clamped(span.end_ns, point.ns);
    case TIME_OF_DAY:
        return time_of_day_ns(point.ns, span);
    default:
        return unset_ns;
    }
}
