/* Which events make which kind of profile. An event goes into a feed; a source is the feeds that
 * together measure one kind; and of a kind's sources only one counts in each process. */
#ifndef JFRKIT_DATASET_CATALOG_H
#define JFRKIT_DATASET_CATALOG_H

#include "profile/profile.h"

typedef enum {
    FEED_PROFILER_CPU,
    FEED_PROFILER_WALL,
    FEED_PROFILER_SAMPLE, /* One of those two, by its state or else by the recording's settings. */
    FEED_DATADOG_CPU,
    FEED_DATADOG_WALL,
    FEED_JDK_EXECUTION,
    FEED_JDK_NATIVE_METHOD,
    FEED_CPU_TIME,
    FEED_CPU_TIME_LOST,
    FEED_TLAB,
    FEED_ALLOCATION_SAMPLE,
    FEED_DATADOG_ALLOCATION,
    FEED_OLD_OBJECT,
    FEED_LIVE_OBJECT,
    FEED_DATADOG_LIVE,
    FEED_LOCK,
    FEED_PARK, /* FEED_LOCK if its blocker is one; otherwise an idle wait, in no source. */
    FEED_NATIVE_LOCK,
    FEED_TRACE,
    FEED_MALLOC,
    FEED_DATADOG_MALLOC,
    FEED_CHOSEN_EVENT,
    FEED_COUNT,
} profile_feed;

#define FEED_BIT(feed) (1u << (feed))
#define PRODUCER_BIT(producer) (1u << (producer))

enum {
    LIVE_FEEDS =
        FEED_BIT(FEED_OLD_OBJECT) | FEED_BIT(FEED_LIVE_OBJECT) | FEED_BIT(FEED_DATADOG_LIVE),
};

typedef enum {
    VALUE_INTERVAL, /* One sample, worth the sampling interval. */
    VALUE_BATCH,    /* The field says how many such samples. */
    VALUE_FIELD,    /* The field as it is, or in nanoseconds if it is a time. */
    VALUE_SCALED,   /* The field times the event's `weight`. */
} value_rule;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order in which a row reads. */
typedef struct {
    const char *event;
    unsigned producers;
    profile_feed feed;
    value_rule value;
    const char *value_field;
    const char *class_field;
    frame_type class_type; /* As jfrconv marks it. */
} event_rule;

typedef struct {
    profile_kind kind;
    unsigned producers, feeds;
    profile_unit unit;
    const char *name;
} profile_source;

extern const event_rule event_rules[];
extern const size_t event_rule_count;

/* By kind, and best first. */
extern const profile_source profile_sources[];
extern const size_t profile_source_count;

/* The feeds that an event of this feed may turn out to belong to, itself included. */
unsigned possible_feeds(profile_feed feed);

unsigned feeds_of_kinds(unsigned kinds);
unsigned kinds_of_feeds(unsigned feeds, producer_kind producer);

/* The kinds that events of this type may give, by its modern name. */
unsigned kinds_of_event(const char *event, producer_kind producer);

/* Whether --source names it: by an event type, with or without its prefix, or by its producer. */
bool source_is_named(const profile_source *source, producer_kind producer, const char *name);

/* Whether the name is the type's, or its part after the last dot. */
bool event_is_named(const char *event, const char *name);

/* Without the prefix STATE_. */
jfr_string thread_state_name(jfr_value state);

/* From async-profiler 2.10 on, CPU samples are in a state of their own, DEFAULT. */
bool chunk_marks_cpu_samples(const jfr_chunk *chunk);

/* A thread also parks on a condition, a future or a latch, but then it is idle. */
bool blocker_is_lock(jfr_string blocker);

#endif
