/* Ticks and other units as nanoseconds. */
#include "base/units.h"
#include "reader/chunk.h"

static int64_t clamp(__int128_t value)
{
    return value > INT64_MAX ? INT64_MAX : value < INT64_MIN ? INT64_MIN : (int64_t)value;
}

static __int128_t ticks_to_ns(const jfr_chunk *chunk, __int128_t ticks)
{
    int64_t rate = chunk->info.ticks_per_second;
    if (rate == NS_PER_SECOND)
        return ticks;
    /* Dividing integers is slow. Below 2^50 a double's quotient is off by at most one, which the
     * remainder shows, even if its products wrap. */
    if (ticks >= 0 && ticks <= INT64_MAX && rate > 0 && rate <= INT64_MAX / 2) {
        double estimate = (double)(int64_t)ticks * ((double)NS_PER_SECOND / (double)rate);
        if (estimate < 0x1p50) {
            int64_t ns = (int64_t)estimate;
            int64_t left =
                (int64_t)((uint64_t)ticks * NS_PER_SECOND - (uint64_t)ns * (uint64_t)rate);
            return ns + (left >= rate) - (left < 0);
        }
    }
    /* The same quotient in 64 bits, which is several times as fast as in 128. */
    if (ticks == (int64_t)ticks && rate <= INT64_MAX / NS_PER_SECOND)
        return (__int128_t)((int64_t)ticks / rate) * NS_PER_SECOND +
               (int64_t)ticks % rate * NS_PER_SECOND / rate;
    return ticks * NS_PER_SECOND / rate;
}

int64_t jfr_chunk_ticks_to_duration_ns(const jfr_chunk *chunk, int64_t ticks)
{
    return clamp(ticks_to_ns(chunk, ticks));
}

int64_t jfr_chunk_ticks_to_epoch_ns(const jfr_chunk *chunk, int64_t ticks)
{
    return clamp(chunk->info.start_ns +
                 ticks_to_ns(chunk, (__int128_t)ticks - chunk->info.start_ticks));
}

int64_t jfr_value_ns(jfr_value value)
{
    int64_t number = jfr_value_long(value);
    jfr_meaning meaning = jfr_field_meaning(value.field);
    if (number == INT64_MIN || number == INT64_MAX || value.kind == JFR_KIND_NULL ||
        (meaning != JFR_MEANING_TIMESTAMP && meaning != JFR_MEANING_TIMESPAN))
        return number;
    if (value.field->unit_ns != 0)
        return clamp((__int128_t)number * value.field->unit_ns);
    return meaning == JFR_MEANING_TIMESTAMP ? jfr_chunk_ticks_to_epoch_ns(value.chunk, number)
                                            : jfr_chunk_ticks_to_duration_ns(value.chunk, number);
}

int64_t jfr_event_start_ns(const jfr_event *event)
{
    /* As in the JDK, the first field is the start in ticks, whatever it is called. */
    jfr_value start = jfr_value_field(event->value, jfr_type_field(event->type, 0));
    if (start.kind != JFR_KIND_LONG)
        return event->value.chunk->info.start_ns;
    return jfr_chunk_ticks_to_epoch_ns(start.chunk, jfr_value_long(start));
}
