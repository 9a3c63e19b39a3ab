#include "page/payload.h"

static const char *const kind_names[] = {
    [KIND_CPU] = "cpu",
    [KIND_CPU_TIME] = "cpu-time",
    [KIND_WALL] = "wall",
    [KIND_ALLOC] = "alloc",
    [KIND_LIVE] = "live",
    [KIND_LOCK] = "lock",
    [KIND_NATIVE_LOCK] = "nativelock",
    [KIND_TRACE] = "trace",
    [KIND_NATIVE_MEMORY] = "nativemem",
    [KIND_EVENT] = "event",
    [KIND_RETAINED] = "retained",
    [KIND_TEXT] = "text",
};
_Static_assert(JFR_COUNT_OF(kind_names) == KIND_COUNT, "each kind needs a stored name");

static const char *const unit_names[] = {
    [UNIT_SAMPLES] = "samples", [UNIT_NANOSECONDS] = "ns",
    [UNIT_BYTES] = "bytes",     [UNIT_SAMPLED_BYTES] = "sampled-bytes",
    [UNIT_PLAIN] = "plain",
};

const char *stored_kind_name(profile_kind kind)
{
    return kind_names[kind];
}

const char *stored_unit_name(profile_unit unit)
{
    return unit_names[unit];
}

static size_t index_of(jfr_string name, const char *const *names, size_t count)
{
    size_t index = 0;
    while (index < count && !jfr_string_is(name, names[index]))
        index++;
    return index;
}

bool find_stored_kind(jfr_string name, profile_kind *kind)
{
    *kind = (profile_kind)index_of(name, kind_names, KIND_COUNT);
    return *kind < KIND_COUNT;
}

bool find_stored_unit(jfr_string name, profile_unit *unit)
{
    *unit = (profile_unit)index_of(name, unit_names, JFR_COUNT_OF(unit_names));
    return *unit < JFR_COUNT_OF(unit_names);
}
