/* Fills the profile model from recordings, by the rules of docs/converting.md. */
#ifndef JFRKIT_PROFILE_COLLECT_COLLECT_H
#define JFRKIT_PROFILE_COLLECT_COLLECT_H

#include "dataset/dataset.h"
#include "profile/names.h"

/* The parts of a sample's key, beside its stack, that the output needs. */
enum {
    KEY_THREAD = 1 << 0,
    KEY_STATE = 1 << 1,
    KEY_LABELS = 1 << 2, /* But for the ids of traces and spans. */
    KEY_PROCESS = 1 << 3,
    KEY_LINE = 1 << 4,
    KEY_BCI = 1 << 5,
    KEY_EVENT_TIMES = 1 << 6,   /* Keep each event's time, in profile_series.timed_events. */
    KEY_TRACE_IDS = 1 << 7,     /* All labels, those ids too. */
    KEY_SLOWEST_SPANS = 1 << 8, /* For a format: it wants slowest_span_count set. */
};

/* Zero means default, or no filter. */
typedef struct {
    unsigned kinds;       /* KIND_BITs. */
    bool first_kind_only; /* Of those, keep the first that has samples. */
    bool every_kind;      /* With no kinds named: those on request too. */
    unsigned key_fields;
    int64_t bucket_ns; /* Key samples by time, and gather GC pauses. */
    bool fits_cells; /* In its place: key them by cells whose width suits the recordings' length. */
    bool every_snapshot; /* Of live objects, not only the latest. Needs times and KEY_PROCESS. */
    name_style style;
    bool mark_truncated;
    const char *event, *weight; /* For KIND_EVENT. */
    const char *source;         /* An event type to prefer to the best source. */
    bool leak;                  /* Native memory less what was freed. */
    double tail;        /* With leak: the final share of the time whose mallocs are left out. */
    const char *states; /* Thread states or their beginnings, with commas. */
    int64_t latency_ns; /* With has_latency: only samples inside a span or trace this long. */
    bool has_latency;
    const char *tag;           /* Only samples inside a span with this tag. */
    jfr_text_list spans;       /* Event types whose events are spans. */
    jfr_text_list labels;      /* Only samples so labelled. Each is KEY=VALUE. */
    jfr_text_list by_labels;   /* Keys that the caller will split by, so they must exist. */
    const char *side;          /* In a diff, what notes call the input: "BASE" or "NEW". */
    size_t slowest_span_count; /* With KEY_LABELS: fill profile.slowest_spans. */
    /* If not 0, the model gets the samples of only some processes at a time, about this many. Not
     * for first_kind_only, KEY_EVENT_TIMES or every_snapshot. */
    size_t batch_samples;
} collect_options;

/* A visitor that adds a dataset's samples to a model. Make it, scan with it among any other
 * visitors, and finish it. The model, the dataset and what the options point to are borrowed. */
typedef struct collector collector;

/* JFR_INVALID, here or from the scan, means that the options do not fit the recordings. */
jfr_status collector_new(collector **out, profile *model, jfr_dataset *dataset,
                         const collect_options *options, jfr_error *err);
jfr_visitor collector_visitor(collector *self);
jfr_status collector_finish(collector *self, jfr_error *err);
void collector_free(collector *self);

/* Scans and finishes. The other visitors, of which there may be none, share the scan. */
jfr_status collector_run(collector *self, const jfr_visitor *others, size_t other_count,
                         jfr_error *err);

/* With batch_samples, finishing gives the first batch. The next takes its place in the model, and
 * the notes come with the last. */
bool collector_has_next_batch(const collector *self);
jfr_status collector_next_batch(collector *self, jfr_error *err);

/* Makes a collector, runs it and frees it. */
jfr_status profile_collect(profile *model, jfr_dataset *dataset, const collect_options *options,
                           const jfr_visitor *others, size_t other_count, jfr_error *err);

#endif
