/* The request bound to one schema: which events to read, and which of their fields. */
#ifndef JFRKIT_PROFILE_COLLECT_PLAN_H
#define JFRKIT_PROFILE_COLLECT_PLAN_H

#include "dataset/labels.h"
#include "profile/collect/request.h"

/* Those that most requests can do without come last. */
enum {
    COLUMN_STACK,
    COLUMN_DETAIL, /* A class, a state or a method. */
    COLUMN_VALUE,
    COLUMN_THREAD,
    COLUMN_TIME,
    COLUMN_COUNT,
};

/* Events that are no samples, but bear on them. */
typedef enum {
    CONTEXT_NONE,
    CONTEXT_OF_CHUNK, /* The scan's: see dataset/chunk_context.h. */
    CONTEXT_THREAD_START,
    CONTEXT_SNAPSHOT,
    CONTEXT_JDK_LOSS,
    CONTEXT_GC_PAUSE,
    CONTEXT_FREE,
    CONTEXT_ENDPOINT,
    CONTEXT_WALL_EPOCH,
} context_kind;

typedef enum {
    DETAIL_NONE,
    DETAIL_CLASS,
    DETAIL_OLD_OBJECT,
    DETAIL_STATE,
    DETAIL_LEAF_METHOD, /* The stack lacks it. */
    DETAIL_LEAF_NAME,   /* No field, but a number among the names that put_leaf_name() gave. */
} detail_kind;

enum {
    MAX_SUMMED_EVENTS = 64 /* As many as jfr_sum_request has tags. */
};

/* A row's tag is an index into the plan's events. */
typedef struct {
    const jfr_type *type;
    const event_rule *rule; /* NULL if it is no sample. */
    /* If a kind's definition lists it. */
    const kind_definition *kind;
    const listed_event *listed;
    /* An event may be a sample of several kinds. The query selects the first entry of its type, and
     * each has the index of the next, or 0. */
    uint32_t next;
    bool is_repeat;
    context_kind role;
    bool is_span;
    bool is_timed_span;     /* The filters on latency and tag apply to it. */
    bool has_first_samples; /* A thread's first weighs all that it ever allocated. */
    bool row_is_enough;     /* To weigh it, it need not be decoded. */
    bool is_plain;          /* Its row can be added up as it is. */
    detail_kind detail;
    profile_unit unit;
    const jfr_field *fields[COLUMN_COUNT];
    const jfr_field *scale, *address;
    const jfr_field *duration;
    const jfr_field *batch_span;
    const jfr_field *allocation_time; /* Of a live object, where spans are matched. */
    label_fields sample_labels, span_labels;
} planned_event;

typedef struct {
    const jfr_schema *schema;
    producer_kind producer;
    jfr_query *query;
    JFR_VEC(planned_event) events;
} event_plan;

/* Binds the plan to the schema, unless it is already. Zeroed means unbound.
 * JFR_INVALID if the event, the weight or a span that it names is unfit. */
jfr_status plan_bind(event_plan *plan, const jfr_schema *schema, const collect_request *request,
                     jfr_error *err);
void plan_free(event_plan *plan);

/* Whether its events have a duration and a thread. */
bool can_be_span(const jfr_type *type);

#endif
