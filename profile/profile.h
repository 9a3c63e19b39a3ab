/* The one profile model: every input fills it, and every format reads it.
 *
 * Everything is interned, so equal things have equal numbers, and the numbers do not depend on how
 * many workers did the reading. The tables may hold entries that no sample uses. Running out of
 * memory sets `failed` and gives entry 0, so a builder checks once, at its end. */
#ifndef JFRKIT_PROFILE_PROFILE_H
#define JFRKIT_PROFILE_PROFILE_H

#include "base/buffer.h"
#include "base/clamped.h"
#include "base/interner.h"
#include "base/text.h"
#include "dataset/kinds.h"
#include "dataset/streams.h"
#include "dataset/time_point.h"
#include "profile/stack_tree.h"

/* A place in the code. Strings are numbers in profile.strings, where 0 is "". Class names are
 * already in the form that the user asked for. */
typedef struct {
    uint32_t class_name; /* 0 for a bare name: C and kernel frames, classes, text. */
    uint32_t method_name;
    int32_t line, bci; /* 0 unless asked for and known. */
} profile_location;

enum {
    FRAME_TYPE_BITS = 3,
    FRAME_TYPE_MASK = (1 << FRAME_TYPE_BITS) - 1,
    NO_FRAME = 0, /* Location 0 has no name. */
};

typedef struct {
    int64_t id; /* The one that jfrconv shows as tid. */
    int64_t java_id, os_id;
    uint32_t name;
    uint32_t padding;
} profile_thread;

typedef struct {
    uint32_t key, value; /* Strings, and never "". */
} profile_label;

enum {
    MAX_LABELS = 64 /* In one set. */
};

/* No key is there twice. Set 0 is empty. */
typedef struct {
    const profile_label *items; /* By the number of the key. */
    uint32_t count;
    uint32_t span; /* Its span's index in profile.slowest_spans plus 1, or 0. */
} profile_labels;

/* A stretch of one thread's work, such as a request. */
typedef struct {
    int64_t start_ns, duration_ns;
    uint32_t event; /* A string: its event type. */
    uint32_t labels, thread, process;
} profile_span;

/* A part that was not asked for, or that the event lacks, is 0. */
typedef struct {
    uint32_t stack;
    uint32_t thread;
    profile_frame object_class; /* The allocated or locked class, as a last frame. */
    uint32_t state;             /* A string, such as "RUNNABLE". */
    uint32_t labels;
    uint32_t process;
    int64_t time_ns; /* Since the epoch: the start of its time bucket. */
} sample_key;

typedef struct {
    sample_key key;
    int64_t count, total;
} profile_sample;

/* One event with its time. Kept only where an output or a filter needs it. */
typedef struct {
    int64_t time_ns;
    int64_t total;
    uint32_t sample; /* An index into the same series' samples. */
    uint32_t count;
} profile_timed_event;

typedef struct {
    int64_t time_ns;
    uint32_t process;
} profile_snapshot;

/* All that is known of one kind. No two samples have the same key. */
typedef struct {
    JFR_VEC(profile_sample) samples;
    JFR_VEC(profile_timed_event) timed_events;
    /* Only where all snapshots of live objects are kept, by process and then by time. A sample's
     * key has its snapshot's time and process, and samples of different snapshots do not add up. */
    JFR_VEC(profile_snapshot) snapshots;
    profile_unit unit; /* Of the totals. */
    int64_t period;    /* The sampling interval in that unit, or 0 if there is none. */
    uint32_t source;   /* A string: the event types that the samples came from. */
    int64_t truncated_count;
    jfr_index_table sample_by_key;
} profile_series;

typedef struct {
    int64_t start_ns, duration_ns;
} profile_pause;

typedef struct {
    jfr_interner strings, locations, threads, labels; /* Each has an all-zero entry 0. */
    stack_tree stacks;                                /* Stack 0 is empty. */
    profile_series series[KIND_COUNT];
    JFR_VEC(process_info) processes;  /* Empty if no input was a recording. */
    JFR_VEC(profile_pause) gc_pauses; /* Only where samples have time buckets. */
    /* If asked for: of the spans that lie in no other, the longest, and those first. */
    JFR_VEC(profile_span) slowest_spans;
    int64_t start_ns, end_ns; /* 0 if unknown. */
    int64_t from_ns, to_ns;   /* The range of times that was selected, both included. */
    int64_t bucket_ns;        /* The width of a time bucket, or 0. */
    uint64_t seed;
    bool failed;
} profile;

/* NULL when memory runs out. */
profile *profile_new(void);
void profile_free(profile *model);

uint32_t profile_add_string(profile *model, jfr_string text);
uint32_t profile_add_location(profile *model, profile_location location);
uint32_t profile_add_stack(profile *model, const profile_frame *frames, size_t depth);
/* The same with its inferred_depth. Stacks that differ only in that have different numbers. */
uint32_t profile_add_inferred_stack(profile *model, profile_stack stack);
uint32_t profile_add_thread(profile *model, profile_thread thread);
/* Of labels with the same key the first counts, and those past MAX_LABELS keys are left out. */
uint32_t profile_add_labels(profile *model, const profile_label *labels, size_t count,
                            uint32_t span);
/* A frame with a bare name. */
profile_frame profile_add_named_frame(profile *model, jfr_string name, frame_type type);

/* Adds to the sample with this key, and gives its index. Sums are clamped, not wrapped. */
uint32_t profile_add_sample(profile *model, profile_kind kind, const sample_key *key, int64_t count,
                            int64_t total);

/* The same for many, and faster. One whose count is not positive is left out, with JFR_ABSENT. */
void profile_add_samples(profile *model, profile_kind kind, const profile_sample *samples,
                         size_t count, uint32_t *indexes);

/* A hint: about how many samples there will be. */
void profile_expect_samples(profile *model, profile_kind kind, size_t count);

/* Leaves the timed events as they are. */
void profile_clear_samples(profile *model, profile_kind kind);

/* Gives each sample the key that `rewrite` leaves, drops those for which it is false, and joins
 * those that become equal. Timed events follow their samples. rewrite may add to the other tables.
 */
void profile_rewrite(profile *model, profile_kind kind,
                     bool (*rewrite)(void *context, profile_sample *sample), void *context);

/* The data ends in a NUL. */
static inline jfr_string profile_string_at(const profile *model, uint32_t index)
{
    return jfr_interner_key(&model->strings, index);
}

static inline const profile_location *profile_location_at(const profile *model, uint32_t index)
{
    return (const profile_location *)(const void *)jfr_interner_key(&model->locations, index).data;
}

/* The frames lie in `scratch`, until its next use. If that fails, the stack is one NO_FRAME. */
profile_stack profile_stack_at(const profile *model, uint32_t index, jfr_buffer *scratch);

static inline uint32_t profile_stack_count(const profile *model)
{
    return (uint32_t)model->stacks.stacks.count;
}

static inline uint32_t profile_stack_depth(const profile *model, uint32_t index)
{
    return last_segment_of(&model->stacks, index)->depth;
}

static inline uint16_t profile_inferred_depth(const profile *model, uint32_t index)
{
    return model->stacks.stacks.items[index].inferred_depth;
}

static inline const profile_thread *profile_thread_at(const profile *model, uint32_t index)
{
    return (const profile_thread *)(const void *)jfr_interner_key(&model->threads, index).data;
}

/* A set is stored as its labels, and then its span unless that is 0. */
static inline profile_labels profile_labels_at(const profile *model, uint32_t index)
{
    jfr_string bytes = jfr_interner_key(&model->labels, index);
    const profile_label *items = (const profile_label *)(const void *)bytes.data;
    uint32_t count = (uint32_t)(bytes.size / sizeof *items);
    return (profile_labels){items, count, bytes.size % sizeof *items ? items[count].key : 0};
}

static inline profile_frame frame_of(uint32_t location, frame_type type)
{
    return location << FRAME_TYPE_BITS | type;
}

static inline uint32_t frame_location(profile_frame frame)
{
    return frame >> FRAME_TYPE_BITS;
}

static inline frame_type frame_type_of(profile_frame frame)
{
    return (frame_type)(frame & FRAME_TYPE_MASK);
}

#endif
