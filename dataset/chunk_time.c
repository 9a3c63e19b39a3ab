#include "dataset/chunk_time.h"

#include "base/clamped.h"
#include "base/macros.h"
#include "base/units.h"

#include <stdlib.h>

#define MAX_DURATION_NS (NS_PER_SECOND * 3600 * 24 * 366)

enum {
    MAX_ZONE_OFFSET_MS = 18 * 3600 * 1000
};

bool chunk_states_duration(const jfr_chunk_info *info)
{
    return info->duration_ns > 0 && info->duration_ns <= MAX_DURATION_NS;
}

int64_t chunk_end_ns(const jfr_chunk_info *info)
{
    return add_clamped(info->start_ns, chunk_states_duration(info) ? info->duration_ns : 0);
}

int64_t find_chunk_end_ns(const jfr_chunk *chunk)
{
    const jfr_chunk_info *info = jfr_chunk_get_info(chunk);
    if (chunk_states_duration(info))
        return chunk_end_ns(info);
    int64_t end_ns = info->start_ns, limit_ns = add_clamped(info->start_ns, MAX_DURATION_NS);
    jfr_event event;
    for (jfr_events events = jfr_chunk_events(chunk); jfr_events_next(&events, &event);) {
        int64_t time_ns = jfr_event_start_ns(&event);
        jfr_value duration = jfr_value_field(event.value, jfr_type_field(event.type, 1));
        if (jfr_field_meaning(duration.field) == JFR_MEANING_TIMESPAN &&
            jfr_field_unit_ns(duration.field) == 0)
            time_ns = add_clamped(time_ns, jfr_value_ns(duration));
        if (time_ns <= limit_ns)
            end_ns = JFR_MAX(end_ns, time_ns);
    }
    return end_ns;
}

static int32_t region_ms(const jfr_schema *schema, const char *key)
{
    const char *text = jfr_schema_region(schema, key);
    long long ms = text ? strtoll(text, NULL, 10) : 0;
    return ms < -MAX_ZONE_OFFSET_MS || ms > MAX_ZONE_OFFSET_MS ? 0 : (int32_t)ms;
}

int32_t zone_offset_seconds(const jfr_schema *schema)
{
    return (region_ms(schema, "gmtOffset") + region_ms(schema, "dst")) / 1000;
}
