/* Finds the spans that a thread was in at a time. A span is written when it ends, perhaps chunks
 * after its samples and by another producer, so all are gathered before any is looked up. */
#ifndef JFRKIT_PROFILE_COLLECT_SPANS_H
#define JFRKIT_PROFILE_COLLECT_SPANS_H

#include "dataset/dataset.h"
#include "profile/profile.h"

typedef struct {
    int64_t start_ns, end_ns; /* Both are part of it. */
    uint32_t stream;
    uint32_t thread, labels, event; /* The model's numbers. */
    bool is_selected;               /* It passes the filters on latency and tag. */

    /* Set by spans_sort(). */
    uint32_t process;
    int64_t thread_key;
    uint32_t outer; /* The latest span that was open at its start, or JFR_ABSENT. */
    /* The latest end among it and the thread's earlier spans, and among those that are selected. */
    int64_t reach_ns, selected_reach_ns;
} thread_span;

/* Zeroed means empty. */
typedef struct {
    JFR_VEC(thread_span) list;
    jfr_idmap merged; /* What labels_merge() gave for a pair. */
} span_table;

/* Call once, after the scan and before the other functions. */
void spans_sort(span_table *spans, const profile *model, const jfr_dataset *dataset);

typedef struct {
    uint32_t labels; /* Of all those spans; an inner one's value hides an outer one's. */
    bool is_inside, is_selected;
} span_match;

span_match spans_find(span_table *spans, profile *model, uint32_t process, uint32_t thread,
                      int64_t time_ns);

/* Fills the model's slowest spans, up to that many, from the selected ones that `accept` takes. */
void spans_list_slowest(span_table *spans, profile *model, size_t count,
                        bool (*accept)(void *context, const profile_span *span), void *context);

void spans_free(span_table *spans);

#endif
