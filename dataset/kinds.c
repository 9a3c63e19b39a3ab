#include "dataset/kinds.h"

static const struct {
    const char *name, *title;
} kind_names[KIND_COUNT] = {
    [KIND_CPU] = {"cpu", "CPU"},
    [KIND_CPU_TIME] = {"cpu-time", "CPU time"},
    [KIND_WALL] = {"wall", "Wall clock"},
    [KIND_ALLOC] = {"alloc", "Allocation"},
    [KIND_LIVE] = {"live", "Live objects"},
    [KIND_LOCK] = {"lock", "Locks"},
    [KIND_NATIVE_LOCK] = {"nativelock", "Native locks"},
    [KIND_TRACE] = {"trace", "Method traces"},
    [KIND_NATIVE_MEMORY] = {"nativemem", "Native memory"},
    [KIND_EVENT] = {"event", "Events"},
    [KIND_RETAINED] = {"retained", "Retained"},
    [KIND_TEXT] = {"samples", "Samples"},
};

const char *kind_name(profile_kind kind)
{
    return kind_names[kind].name;
}

const char *kind_title(profile_kind kind)
{
    return kind_names[kind].title;
}

const char *unit_name(profile_unit unit)
{
    static const char *const names[] = {[UNIT_SAMPLES] = "samples",
                                        [UNIT_NANOSECONDS] = "nanoseconds",
                                        [UNIT_BYTES] = "bytes",
                                        [UNIT_SAMPLED_BYTES] = "sampled bytes",
                                        [UNIT_PLAIN] = "units"};
    return names[unit];
}
