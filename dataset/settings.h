/* The settings that say what a sample stands for. */
#ifndef JFRKIT_DATASET_SETTINGS_H
#define JFRKIT_DATASET_SETTINGS_H

#include "dataset/catalog.h"

#include <jfrkit/dataset.h>

typedef enum {
    SETTING_INTERVAL, /* Of whatever a profiler's `event` names. */
    SETTING_WALL_INTERVAL,
    SETTING_ALLOC_INTERVAL,
    SETTING_EVENT, /* A sampled_event. */
    SETTING_EXECUTION_PERIOD,
    SETTING_NATIVE_METHOD_PERIOD,
    SETTING_CPU_TIME_PERIOD,
    SETTING_DATADOG_CPU_INTERVAL,
    SETTING_DATADOG_WALL_INTERVAL,
    SETTING_DATADOG_ALLOC_INTERVAL,
    SETTING_COUNT,
} setting_name;

typedef enum {
    SAMPLES_CPU_TIME,
    SAMPLES_WALL_TIME,
    SAMPLES_OTHER, /* Cache misses, calls of a method, and the like. */
} sampled_event;

typedef struct {
    int64_t values[SETTING_COUNT];
} sampling_settings;

/* Applies a chunk's settings on top of those of the chunks before it. */
void settings_update(sampling_settings *settings, const jfr_dataset_chunk *chunk);

/* SOURCE_PROFILER_SAMPLE is of CPU or wall-clock time by the settings. Others stay as they are. */
event_source_id settings_resolve_source(const sampling_settings *settings, event_source_id source);

/* What a sample of this event source stands for, with the producer's default for 0. 0 if there is
 * none. */
int64_t settings_interval(const sampling_settings *settings, event_source_id event_source);

/* What keeps the JDK from recording every event of a type, over any number of chunks. */
typedef struct {
    int64_t threshold_ns; /* The highest. */
    bool was_enabled, was_disabled, was_throttled;
} event_limits;

void event_limits_update(event_limits *limits, const char *event, const jfr_dataset_chunk *chunk);

#endif
