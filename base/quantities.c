#include "base/quantities.h"

#include "base/digits.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    SECONDS_PER_DAY = 86400,
    NS_DIGITS = 9,
};

static void put_digits(jfr_buffer *out, uint32_t value, unsigned count)
{
    uint8_t *to = jfr_buffer_reserve(out, count);
    if (!to)
        return;
    for (unsigned at = count; at-- > 0; value /= 10)
        to[at] = (uint8_t)('0' + value % 10);
    out->size += count;
}

static int64_t floor_divide(int64_t value, int64_t by)
{
    return value / by - (value % by < 0);
}

/* Counts in eras of 400 years that begin on a first of March, so that leap days come last.
 * gmtime_r() fails past the year 2^31, and in a zone with leap seconds it applies them. */
static void write_second(calendar *zone, int64_t second)
{
    int64_t local = second + zone->offset_seconds, day = floor_divide(local, SECONDS_PER_DAY);
    int of_day = (int)(local - day * SECONDS_PER_DAY);
    int64_t era = floor_divide(day + 719468, 146097);
    int left = (int)(day + 719468 - era * 146097);
    int centuries = JFR_MIN(left / 36524, 3);
    left -= centuries * 36524;
    int olympiads = left / 1461, years = JFR_MIN(left % 1461 / 365, 3);
    left = left % 1461 - years * 365;
    int month = (5 * left + 2) / 153;
    int64_t year = era * 400 + centuries * 100 + olympiads * 4 + years + (month >= 10);
    int size =
        snprintf(zone->text, sizeof zone->text, "%s%04" PRId64 "-%02d-%02dT%02d:%02d:%02d",
                 year < 0      ? "-"
                 : year > 9999 ? "+"
                               : "",
                 year < 0 ? -year : year, (month + 2) % 12 + 1, left - (153 * month + 2) / 5 + 1,
                 of_day / 3600, of_day / 60 % 60, of_day % 60);
    zone->size = (uint8_t)size;
    zone->date_size = (uint8_t)(size - (int)strlen("T00:00:00"));
    zone->second = second;
}

/* Gives the nanoseconds within the second. */
static inline uint32_t move_to(calendar *zone, wide_int time)
{
    int64_t second;
    if (JFR_LIKELY(time >= 0 && time <= INT64_MAX)) {
        second = (int64_t)((uint64_t)time / NS_PER_SECOND);
    } else {
        const wide_int far = (wide_int)1 << 90;
        time = JFR_MAX(-far, JFR_MIN(time, far));
        second = (int64_t)(time / NS_PER_SECOND - (time % NS_PER_SECOND < 0));
    }
    if (second != zone->second || zone->size == 0)
        write_second(zone, second);
    return (uint32_t)(time - (wide_int)second * NS_PER_SECOND);
}

static void put_offset(jfr_buffer *out, int32_t seconds)
{
    if (seconds == 0) {
        jfr_buffer_put_u8(out, 'Z');
        return;
    }
    uint32_t size = (uint32_t)(seconds < 0 ? -seconds : seconds);
    jfr_buffer_put_u8(out, seconds < 0 ? '-' : '+');
    put_digits(out, size / 3600, 2);
    jfr_buffer_put_u8(out, ':');
    put_digits(out, size / 60 % 60, 2);
    if (size % 60) {
        jfr_buffer_put_u8(out, ':');
        put_digits(out, size % 60, 2);
    }
}

static inline void put_fraction(jfr_buffer *out, uint32_t ns, unsigned decimals)
{
    uint8_t *to = jfr_buffer_reserve(out, 1 + NS_DIGITS);
    if (!to)
        return;
    to[0] = '.';
    to[1] = (uint8_t)('0' + ns / EIGHT_DIGITS_END);
    store_digits(to + 2, eight_digits(ns % EIGHT_DIGITS_END));
    out->size += 1 + decimals;
}

/* A copy of a fixed size is several times as fast. */
static inline void put_calendar_text(jfr_buffer *out, const calendar *zone, size_t size)
{
    uint8_t *to = jfr_buffer_reserve(out, sizeof zone->text);
    if (!to)
        return;
    memcpy(to, zone->text, sizeof zone->text);
    out->size += size;
}

void put_iso_time(jfr_buffer *out, calendar *zone, wide_int time)
{
    uint32_t ns = move_to(zone, time);
    put_calendar_text(out, zone, zone->size);
    put_fraction(out, ns, NS_DIGITS);
    put_offset(out, zone->offset_seconds);
}

void put_java_time(jfr_buffer *out, calendar *zone, wide_int time)
{
    uint32_t ns = move_to(zone, time);
    bool whole_minute = ns == 0 && memcmp(zone->text + zone->size - 2, "00", 2) == 0;
    put_calendar_text(out, zone, zone->size - (whole_minute ? 3u : 0u));
    if (ns)
        put_fraction(out, ns, ns % 1000 ? 9 : ns % 1000000 ? 6 : 3);
    put_offset(out, zone->offset_seconds);
}

void put_clock_time(jfr_buffer *out, calendar *zone, wide_int time, unsigned decimals)
{
    uint32_t ns = move_to(zone, time);
    jfr_buffer_put_text(out, zone->text + zone->date_size + 1);
    put_fraction(out, ns, decimals);
    jfr_buffer_put_text(out, " (");
    jfr_buffer_put(out, zone->text, zone->date_size);
    jfr_buffer_put_u8(out, ')');
}

typedef struct {
    const char *sign;
    uint64_t seconds;
    uint32_t ns;
} split_span;

static split_span split(wide_int span)
{
    __uint128_t size = span < 0 ? -(__uint128_t)span : (__uint128_t)span;
    uint64_t seconds =
        size >> 64 ? (uint64_t)(size / NS_PER_SECOND) : (uint64_t)size / NS_PER_SECOND;
    return (split_span){span < 0 ? "-" : "", seconds,
                        (uint32_t)(size - (__uint128_t)seconds * NS_PER_SECOND)};
}

static void put_part(jfr_buffer *out, const char *sign, uint64_t number, const char *unit)
{
    jfr_buffer_put_text(out, sign);
    jfr_buffer_put_unsigned(out, number);
    jfr_buffer_put_text(out, unit);
}

void put_java_duration(jfr_buffer *out, wide_int span)
{
    split_span parts = split(span);
    jfr_buffer_put_text(out, "PT");
    if (parts.seconds >= 3600)
        put_part(out, parts.sign, parts.seconds / 3600, "H");
    if (parts.seconds / 60 % 60)
        put_part(out, parts.sign, parts.seconds / 60 % 60, "M");
    if (span != 0 && parts.seconds % 60 == 0 && parts.ns == 0)
        return;
    put_part(out, parts.sign, parts.seconds % 60, "");
    if (parts.ns) {
        unsigned decimals = NS_DIGITS;
        for (uint32_t rest = parts.ns; rest % 10 == 0; rest /= 10)
            decimals--;
        put_fraction(out, parts.ns, decimals);
    }
    jfr_buffer_put_u8(out, 'S');
}

/* Under a minute, to three digits, in ms or s. */
static void put_short_duration(jfr_buffer *out, uint64_t ns)
{
    uint64_t step = 1;
    unsigned dropped = 0;
    for (; (ns + step / 2) / step >= 1000; step *= 10)
        dropped++;
    ns = (ns + step / 2) / step * step;
    bool in_seconds = ns >= NS_PER_SECOND;
    uint64_t unit = in_seconds ? NS_PER_SECOND : 1000000;
    unsigned decimals = (in_seconds ? 9 : 6) - dropped;
    jfr_buffer_put_unsigned(out, ns / unit);
    if (decimals > 0)
        put_fraction(out, (uint32_t)(ns % unit * (NS_PER_SECOND / unit)), decimals);
    jfr_buffer_put_text(out, in_seconds ? " s" : " ms");
}

void put_rounded_duration(jfr_buffer *out, wide_int span)
{
    split_span parts = split(span);
    jfr_buffer_put_text(out, parts.sign);
    uint64_t seconds = parts.seconds + (parts.ns >= NS_PER_SECOND / 2);
    uint64_t minutes = seconds / 60 + (seconds % 60 >= 30), hours = (minutes + 30) / 60;
    if (span == 0)
        jfr_buffer_put_text(out, "0 s");
    else if (parts.seconds < 60)
        put_short_duration(out, parts.seconds * NS_PER_SECOND + parts.ns);
    else if (seconds < 3600)
        jfr_buffer_printf(out, "%" PRIu64 " m %" PRIu64 " s", seconds / 60, seconds % 60);
    else if (minutes < SECONDS_PER_DAY / 60)
        jfr_buffer_printf(out, "%" PRIu64 " h %" PRIu64 " m", minutes / 60, minutes % 60);
    else
        jfr_buffer_printf(out, "%" PRIu64 " d %" PRIu64 " h", hours / 24, hours % 24);
}

void put_exact_duration(jfr_buffer *out, wide_int span)
{
    split_span parts = split(span);
    put_part(out, parts.sign, parts.seconds, "");
    put_fraction(out, parts.ns, NS_DIGITS);
    jfr_buffer_put_text(out, " s");
}

static void put_rounded_amount(jfr_buffer *out, double amount, const char *word, const char *symbol)
{
    static const char prefixes[] = "kMGTPE";
    const char *sign = amount < 0 ? "-" : "";
    double size = isnan(amount) ? 0 : JFR_MIN(fabs(amount), 0x1p64);
    if (size < 1024) {
        put_part(out, sign, (uint64_t)size, word);
        jfr_buffer_put_text(out, (uint64_t)size == 1 ? "" : "s");
        return;
    }
    size_t prefix = 0;
    size /= 1024;
    for (; size >= 1024; prefix++)
        size /= 1024;
    uint64_t tenths = (uint64_t)(size * 10 + 0.5);
    put_part(out, sign, tenths / 10, ".");
    put_part(out, "", tenths % 10, " ");
    jfr_buffer_put_u8(out, (uint8_t)prefixes[prefix]);
    jfr_buffer_put_text(out, symbol);
}

void put_rounded_bytes(jfr_buffer *out, double bytes)
{
    put_rounded_amount(out, bytes, " byte", "B");
}

void put_rounded_bits(jfr_buffer *out, double bits)
{
    put_rounded_amount(out, bits, " bit", "bit");
}

void put_wide(jfr_buffer *out, wide_int number)
{
    if (JFR_LIKELY(number >= INT64_MIN && number <= INT64_MAX)) {
        jfr_buffer_put_signed(out, (int64_t)number);
        return;
    }
    split_span parts = split(number);
    put_part(out, parts.sign, parts.seconds, "");
    put_digits(out, parts.ns, NS_DIGITS);
}

void put_grouped(jfr_buffer *out, wide_int number)
{
    if (number > -1000 && number < 1000) {
        put_wide(out, number);
        return;
    }
    put_grouped(out, number / 1000);
    jfr_buffer_put_u8(out, ',');
    put_digits(out, (uint32_t)(number < 0 ? -(number % 1000) : number % 1000), 3);
}
