/* Times, durations and sizes as text. Times and spans are given in nanoseconds. */
#ifndef JFRKIT_BASE_QUANTITIES_H
#define JFRKIT_BASE_QUANTITIES_H

#include "base/text.h"
#include "base/units.h"

/* Holds any field's value, signed or unsigned, and a field's seconds as nanoseconds. */
typedef __int128_t wide_int;

/* Remembers the last second that it wrote, as the next is nearly always the same. Zeroed, UTC. */
typedef struct {
    int32_t offset_seconds;
    uint8_t date_size, size;
    int64_t second;
    char text[40]; /* 2026-12-25T11:44:16 */
} calendar;

/* 2026-12-25T11:44:16.910797000Z: always nine decimals, so that text order is time order. */
void put_iso_time(jfr_buffer *out, calendar *zone, wide_int time);

/* The same as Java's OffsetDateTime writes it, which leaves out trailing zeros by groups. */
void put_java_time(jfr_buffer *out, calendar *zone, wide_int time);

/* 11:44:16.910 (2026-12-25), with 3 or 9 decimals. */
void put_clock_time(jfr_buffer *out, calendar *zone, wide_int time, unsigned decimals);

/* PT1M0.25S, as Java's Duration writes it. */
void put_java_duration(jfr_buffer *out, wide_int span);

/* 4.28 ms or 2 h 5 m. */
void put_rounded_duration(jfr_buffer *out, wide_int span);

/* 0.004280000 s */
void put_exact_duration(jfr_buffer *out, wide_int span);

/* 1.5 MB, in powers of 1024; or the same of bits. */
void put_rounded_bytes(jfr_buffer *out, double bytes);
void put_rounded_bits(jfr_buffer *out, double bits);

/* 1,234,567 */
void put_grouped(jfr_buffer *out, wide_int number);

void put_wide(jfr_buffer *out, wide_int number);

#endif
