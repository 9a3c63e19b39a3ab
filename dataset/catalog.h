/* Which events make which kind of profile. An event goes into an event source; a source is the
 * event sources that together measure one kind; and of a kind's sources only one counts in each
 * process. */
#ifndef JFRKIT_DATASET_CATALOG_H
#define JFRKIT_DATASET_CATALOG_H

#include "base/text.h"
#include "dataset/kinds.h"
#include "dataset/producer.h"

typedef enum {
    SOURCE_PROFILER_CPU,
    SOURCE_PROFILER_WALL,
    SOURCE_PROFILER_SAMPLE, /* One of those two, by its state or else by the recording's settings.
                             */
    SOURCE_DATADOG_CPU,
    SOURCE_DATADOG_WALL,
    SOURCE_JDK_EXECUTION,
    SOURCE_JDK_NATIVE_METHOD,
    SOURCE_CPU_TIME,
    SOURCE_CPU_TIME_LOST,
    SOURCE_TLAB,
    SOURCE_ALLOCATION_SAMPLE,
    SOURCE_DATADOG_ALLOCATION,
    SOURCE_OLD_OBJECT,
    SOURCE_LIVE_OBJECT,
    SOURCE_DATADOG_LIVE,
    SOURCE_LOCK,
    SOURCE_PARK, /* SOURCE_LOCK if its blocker is one; otherwise in no source. */
    SOURCE_NATIVE_LOCK,
    SOURCE_TRACE,
    SOURCE_MALLOC,
    SOURCE_DATADOG_MALLOC,
    SOURCE_CHOSEN_EVENT,
#define KIND(NAME, name)
#define KIND_OF_EVENTS(NAME, name) SOURCE_##NAME,
#include "dataset/kinds/kinds.def"
#undef KIND
#undef KIND_OF_EVENTS
    SOURCE_COUNT,
} event_source_id;

_Static_assert(SOURCE_COUNT < 32, "a set of event sources is an unsigned int");

#define SOURCE_BIT(event_source) (1u << (event_source))

enum {
    LIVE_SOURCES = SOURCE_BIT(SOURCE_OLD_OBJECT) | SOURCE_BIT(SOURCE_LIVE_OBJECT) |
                   SOURCE_BIT(SOURCE_DATADOG_LIVE),
};

typedef enum {
    VALUE_INTERVAL, /* One sample, weighted by the sampling interval. */
    VALUE_BATCH,    /* The field says how many such samples. */
    VALUE_FIELD,    /* The field as it is, or in nanoseconds if it is a time. */
    VALUE_SCALED,   /* The field times the event's `weight`. */
} value_rule;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order in which a row reads. */
typedef struct {
    const char *event;
    unsigned producers;
    event_source_id event_source;
    value_rule value;
    const char *value_field;
    const char *class_field;
    frame_type class_type; /* As jfrconv marks it. */
} event_rule;

typedef struct {
    profile_kind kind;
    unsigned producers, event_sources;
    profile_unit unit;
    const char *name;
} kind_source;

extern const event_rule event_rules[];
extern const size_t event_rule_count;

/* The rule for all the events that a kind's definition lists. NULL unless it is a KIND_OF_EVENTS.
 */
const event_rule *rule_of_kind(profile_kind kind);

/* By kind, and best first. */
extern const kind_source kind_sources[];
extern const size_t kind_source_count;

/* The event sources that an event of this event source may turn out to belong to, itself included.
 */
unsigned possible_event_sources(event_source_id event_source);

/* The SOURCE_BITs of the rules for an event type, whoever wrote it. */
unsigned event_sources_of_type(const char *name);

/* The best of a kind's sources that takes this event source from this producer, or NULL. */
const kind_source *find_kind_source(profile_kind kind, event_source_id event_source,
                                    producer_kind producer);

unsigned event_sources_of_kinds(unsigned kinds);
unsigned kinds_of_event_sources(unsigned event_sources, producer_kind producer);

/* Whether --source names it: by an event type, with or without its prefix, or by its producer. */
bool source_is_named(const kind_source *source, producer_kind producer, const char *name);

/* Whether the name is the type's, or its part after the last dot. */
bool event_is_named(const char *event, const char *name);

/* Without the prefix STATE_. */
jfr_string thread_state_name(jfr_value state);

/* From async-profiler 2.10 on, CPU samples are in a state of their own, DEFAULT. */
bool chunk_marks_cpu_samples(const jfr_chunk *chunk);

/* Whether a class that a thread parks on is a lock, and no condition, future or latch. */
bool blocker_is_lock(jfr_string blocker);

/* The source of a park by its blocker's class, or of a sample by its state in a chunk that marks
 * CPU samples. Any other source stays as it is. */
event_source_id source_by_detail(event_source_id source, jfr_value detail);

#endif
