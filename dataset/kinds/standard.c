/* The kinds whose sources are in dataset/catalog.c, and those that are filled by other means. */
#include "dataset/kinds.h"

const kind_definition kind_cpu = {
    .name = "cpu",
    .title = "CPU",
    .help = "CPU samples",
    .count_type = "cpu_samples",
    .total_type = "cpu",
    .unit = UNIT_NANOSECONDS,
    .is_sampled = true,
};

const kind_definition kind_cpu_time = {
    .name = "cpu-time",
    .title = "CPU time",
    .help = "The CPU-time samples of JDK 25 and later",
    .count_type = "cpu_time_samples",
    .total_type = "cpu_time",
    .unit = UNIT_NANOSECONDS,
    .is_sampled = true,
};

const kind_definition kind_wall = {
    .name = "wall",
    .title = "Wall clock",
    .help = "Wall-clock samples",
    .count_type = "wall_samples",
    .total_type = "wall",
    .unit = UNIT_NANOSECONDS,
    .is_sampled = true,
};

const kind_definition kind_alloc = {
    .name = "alloc",
    .title = "Allocation",
    .help = "Allocations on the Java heap",
    .count_type = "allocated_samples",
    .total_type = "allocated_space",
    .unit = UNIT_BYTES,
    .is_sampled = true,
};

const kind_definition kind_live = {
    .name = "live",
    .title = "Live objects",
    .help = "Objects that were still alive",
    .count_type = "inuse_samples",
    .total_type = "inuse_space",
    .unit = UNIT_BYTES,
    .is_sampled = true,
};

const kind_definition kind_lock = {
    .name = "lock",
    .title = "Locks",
    .help = "Contention for Java locks",
    .count_type = "contentions",
    .total_type = "delay",
    .unit = UNIT_NANOSECONDS,
};

const kind_definition kind_native_lock = {
    .name = "nativelock",
    .title = "Native locks",
    .help = "Contention for native locks",
    .count_type = "native_contentions",
    .total_type = "native_delay",
    .unit = UNIT_NANOSECONDS,
};

const kind_definition kind_trace = {
    .name = "trace",
    .title = "Method traces",
    .help = "Method traces",
    .count_type = "traces",
    .total_type = "trace_duration",
    .unit = UNIT_NANOSECONDS,
};

const kind_definition kind_native_memory = {
    .name = "nativemem",
    .title = "Native memory",
    .help = "Native allocations",
    .count_type = "native_allocations",
    .total_type = "native_space",
    .unit = UNIT_BYTES,
};

/* Any one event type, which the user names. */
const kind_definition kind_event = {
    .name = "event",
    .title = "Events",
    .count_type = "events",
    .total_type = "weight",
    .unit = UNIT_PLAIN,
};

const kind_definition kind_retained = {
    .name = "retained",
    .title = "Retained",
    .help = "Live objects by who holds them, from the GC root",
    .count_type = "retained_samples",
    .total_type = "retained_space",
    .unit = UNIT_BYTES,
    .is_sampled = true,
};

/* Read from collapsed text or a page that does not say what it counts. */
const kind_definition kind_text = {
    .name = "samples",
    .title = "Samples",
    .count_type = "samples",
    .total_type = "value",
    .unit = UNIT_SAMPLES,
};
