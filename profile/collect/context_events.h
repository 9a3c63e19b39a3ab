/* What a chunk says beside its samples. */
#ifndef JFRKIT_PROFILE_COLLECT_CONTEXT_EVENTS_H
#define JFRKIT_PROFILE_COLLECT_CONTEXT_EVENTS_H

#include "dataset/self_check.h"
#include "profile/collect/plan.h"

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
    unsigned known; /* A bit for each that was given. */
} sampling_settings;

typedef struct {
    uint64_t thread;
    int64_t start_ns, end_ns;
    uint32_t stream;
} thread_span;

/* A malloc or a free. */
typedef struct {
    int64_t time_ns;
    uint64_t address;
    uint32_t timed_event; /* A malloc's, among the chunk's; JFR_ABSENT for a free. */
    uint32_t offset_bytes;
} heap_call;

typedef struct {
    sampling_settings settings;
    int64_t setting_ticks[SETTING_COUNT];
    bool has_jvm;
    jvm_identity jvm;
    JFR_VEC(uint64_t) started_threads;
    int64_t snapshot_ns; /* Of the latest snapshot of old objects, or 0. */
    int64_t bytes_lost;
    self_check check;
    JFR_VEC(profile_pause) gc_pauses;
    JFR_VEC(heap_call) heap_calls;
    JFR_VEC(thread_span) spans;
} context_events;

/* False when memory runs out. */
bool context_add_event(context_events *context, const planned_event *planned,
                       const jfr_event *event, const collect_request *request);
void context_free(context_events *context);

/* Later settings replace earlier ones. */
void settings_update(sampling_settings *settings, const sampling_settings *later);

/* What a sample of this event source stands for, with the producer's default for 0. 0 if there is
 * none. */
int64_t settings_interval(const sampling_settings *settings, event_source_id event_source);

#endif
