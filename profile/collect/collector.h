/* What is kept while the chunks go by, and the steps that work on it. */
#ifndef JFRKIT_PROFILE_COLLECT_COLLECTOR_H
#define JFRKIT_PROFILE_COLLECT_COLLECTOR_H

#include "profile/collect/chunk_result.h"
#include "profile/collect/pending_sums.h"

typedef struct {
    jfr_idmap known_threads; /* Those whose next allocation sample does not carry their past. */
    jfr_idmap unfreed;       /* By address: the timed event of the malloc. */
    uint32_t heap_owner;     /* The first stream of the same JVM, whose `unfreed` serves it. */
    int64_t first_heap_call_ns, last_heap_call_ns;
} stream_state;

struct collector {
    profile *model;
    collect_request request;
    const jfr_dataset *dataset;

    JFR_VEC(stream_state) stream_states;
    pending_sums pending;
    JFR_VEC(thread_span) spans;
    unsigned kinds_held; /* Asked for or not, as far as is known. */
    int64_t idle_park_ns, bytes_lost;
    bool noted_truncation;
    event_plan plans[]; /* One for each worker. */
};

/* merge.c: enters one chunk's chunk result in the pending sums, in input order. */
jfr_status merge_chunk_result(collector *self, const jfr_dataset_chunk *chunk,
                              chunk_result *partial, jfr_error *err);

/* native_leaks.c: pairs the chunk's mallocs with frees. A timed event of the chunk's became the one
 * at timed_event_numbers[timed event] of SOURCE_MALLOC. False when memory runs out. */
bool pair_heap_calls(collector *self, uint32_t stream, context_events *context,
                     const uint32_t *timed_event_numbers);

/* Whether a malloc came too near the end for its free to have been seen. */
bool is_in_tail(const collector *self, uint32_t stream, int64_t time_ns);

/* spans.c */
void sort_spans(collector *self);
bool is_within_span(const collector *self, uint32_t stream, uint64_t thread, int64_t time_ns);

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
    bool has_mixed_units;
} kind_outcome;

/* select_source.c: picks each process's source for the kind, and moves its sums into the model. */
jfr_status select_source(collector *self, profile_kind kind, kind_outcome *outcome, jfr_error *err);

/* notes.c */
void note_kind(collector *self, profile_kind kind, const kind_outcome *outcome);
void note_losses_and_empty_result(const collector *self);

#endif
