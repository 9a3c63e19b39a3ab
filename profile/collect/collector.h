/* What is kept while the chunks go by, and the steps that work on it. */
#ifndef JFRKIT_PROFILE_COLLECT_COLLECTOR_H
#define JFRKIT_PROFILE_COLLECT_COLLECTOR_H

#include "profile/collect/chunk_result.h"
#include "profile/collect/pending_sums.h"
#include "profile/collect/spans.h"

typedef struct {
    jfr_idmap known_threads; /* Those whose next allocation sample does not carry their past. */
    jfr_idmap unfreed;       /* By address: the timed event of the malloc. */
    uint32_t heap_owner;     /* The first stream of the same JVM, whose `unfreed` serves it. */
    int64_t first_heap_call_ns, last_heap_call_ns;
} stream_state;

/* One worker's. */
typedef struct {
    event_plan usual, for_spans;
} worker_plans;

/* A source as one producer gave it. */
typedef struct {
    const kind_source *source;
    producer_kind producer;
} source_choice;

enum {
    MAX_CANDIDATES = 8 * PRODUCER_COUNT
};

/* What came of one kind. */
typedef struct {
    source_choice candidates[MAX_CANDIDATES]; /* Best first. */
    size_t candidate_count;
    int64_t counted[MAX_CANDIDATES], left_out[MAX_CANDIDATES]; /* Samples. */
    int64_t first_sample_count, first_sample_bytes;
    int64_t idle_total, truncated_count;
    unsigned counted_types; /* Among those that the kind lists. */
    bool has_unit, has_mixed_units, has_samples;
} kind_outcome;

/* Processes by their numbers in the dataset. */
typedef struct {
    uint32_t first, end;
} process_range;

struct collector {
    profile *model;
    collect_options options;
    collect_request request;
    collect_request span_request; /* For the chunks that turn out to have spans. */
    jfr_dataset *dataset;

    JFR_VEC(stream_state) stream_states;
    pending_sums pending;
    span_table spans;
    size_t span_event_count;
    jfr_idmap endpoints;                   /* Labels, by the string of a root span's id. */
    jfr_idmap final_labels;                /* By the labels of a sample's spans, and its own. */
    jfr_interner event_names, span_fields; /* Only if the options have names to check. */
    const jfr_schema *named_schema;        /* The latest that those were taken from. */
    size_t earlier_pause_count;            /* In the model before the scan. */
    int64_t bucket_ns;                     /* The widest cells of any chunk. */
    unsigned kinds_held;                   /* Asked for or not, as far as is known. */
    int64_t idle_park_ns, busy_park_ns;    /* Parks that are not on locks. */
    int64_t longest_park_ns;
    uint32_t longest_park_caller; /* A location. Of the busy parks with one stack in one chunk. */
    int64_t bytes_lost;
    double wall_scale; /* The most that a chunk's wall-clock samples were scaled by. */
    event_limits limits[KIND_COUNT][MAX_KIND_EVENTS]; /* Of the events that kinds list. */
    bool noted_truncation;

    uint32_t earlier_process_count;    /* In the model before the scan. */
    size_t *row_counts;                /* Pending, by process. */
    process_range batch;               /* The one in the model. */
    kind_outcome outcomes[KIND_COUNT]; /* Of all batches so far. */
    worker_plans plans[];
};

/* merge.c: enters one chunk's result in the pending sums, in input order. */
jfr_status merge_chunk_result(collector *self, const jfr_dataset_chunk *chunk,
                              chunk_result *partial, jfr_error *err);

/* native_leaks.c: pairs the chunk's mallocs with frees. A timed event of the chunk's became the one
 * at timed_event_numbers[timed event] of SOURCE_MALLOC. False when memory runs out. */
bool pair_heap_calls(collector *self, uint32_t stream, context_events *context,
                     const uint32_t *timed_event_numbers);

/* Whether a malloc came too near the end for its free to have been seen. */
bool is_in_tail(const collector *self, uint32_t stream, int64_t time_ns);

/* labelling.c: takes over a chunk's labels and spans. *label_numbers, which the caller frees, has
 * the model's number for each of the chunk's. False when memory runs out. */
bool merge_labels_and_spans(collector *self, const jfr_dataset_chunk *chunk,
                            const context_events *context, const constant_numbers *numbers,
                            uint32_t **label_numbers);

/* After the scan: whether a span may reach into a chunk whose samples were summed without times. */
bool spans_lack_samples(const collector *self);
void prepare_spans(collector *self);

/* Puts the labels that the output needs in place of the key's own. False if a filter drops it. */
bool label_sample(collector *self, sample_key *key, uint32_t span_labels);

/* unknown_names.c: the first gives false when memory runs out. */
bool remember_names(collector *self, const jfr_schema *schema);
bool has_event_type(const collector *self, const char *name);
void put_nearest_event_type(jfr_buffer *out, const collector *self, const char *name);
jfr_status check_names(const collector *self, jfr_error *err);

/* select_source.c: picks the kind's source for each process of the batch, and moves its sums into
 * the model. */
jfr_status select_source(collector *self, profile_kind kind, jfr_error *err);

/* notes.c */
void note_kind(collector *self, profile_kind kind);
void note_losses_and_empty_result(const collector *self);

#endif
