/* Which program wrote a chunk, and the quirks of each. Those that concern one subject are in its
 * file: catalog.c, chunk_time.c, labels.c, settings.c and stacks.c. */
#ifndef JFRKIT_DATASET_PRODUCER_H
#define JFRKIT_DATASET_PRODUCER_H

#include <jfrkit/reader.h>

typedef enum {
    PRODUCER_JDK,
    PRODUCER_ASYNC_PROFILER,
    PRODUCER_DATADOG,
    PRODUCER_JFRKIT,
    PRODUCER_COUNT,
} producer_kind;

producer_kind producer_of(const jfr_schema *schema);
const char *producer_name(producer_kind producer);

#define PRODUCER_BIT(producer) (1u << (producer))

/* The constant fields of an event that hold its thread and its stack, or NULL. */
const jfr_field *thread_field_of(const jfr_type *type);
const jfr_field *stack_field_of(const jfr_type *type);

/* A profiler writes a thread's run of idle samples as one event, at the time of the first. This is
 * the time from that to the last; NULL if it is not written. */
const jfr_field *batch_span_field_of(const jfr_type *type);

/* The time at which a live object was allocated. Datadog's events have it as their start, and are
 * written as the chunk ends. */
const jfr_field *allocation_time_field_of(const jfr_type *type);

/* Datadog's wall clock samples some threads at each tick, and does not raise their weight. */
#define EVENT_WALL_EPOCH "datadog.WallClockSamplingEpoch"

typedef struct {
    double eligible, sampled; /* Threads, times the time for which there were so many. */
} wall_coverage;

void wall_coverage_add(wall_coverage *coverage, const jfr_event *epoch);

/* How many threads a sample stands for. At least 1. */
static inline double wall_coverage_scale(wall_coverage coverage)
{
    return coverage.sampled > 0 ? coverage.eligible / coverage.sampled : 1;
}

#endif
