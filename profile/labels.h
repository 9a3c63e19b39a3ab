/* Labels: what a sample's thread was working on, as keys and values. Spans, trace ids, tags and
 * contexts of every producer become labels; dataset/labels.h has the keys that they share. */
#ifndef JFRKIT_PROFILE_LABELS_H
#define JFRKIT_PROFILE_LABELS_H

#include "profile/profile.h"

/* The value of a key in a set of labels, as a string's number. 0 if the set lacks the key. */
uint32_t label_value(const profile *model, uint32_t labels, jfr_string key);

/* The labels of both sets. Where both have a key, the inner set's value counts. */
uint32_t labels_merge(profile *model, uint32_t outer, uint32_t inner);

/* From keys and values that each end in a NUL, as put_labels() writes them. */
uint32_t labels_from_text(profile *model, jfr_string text);

uint32_t labels_without_trace_ids(profile *model, uint32_t labels);

/* Puts each stack under a frame [KEY=VALUE] or [no KEY] for each key, the first at the root. */
void split_by_labels(profile *model, jfr_text_list keys);

/* Joins the samples that differ only in their labels. */
void drop_labels(profile *model);

/* The ids that a set of labels holds, all 0 unless it has a span's. A trace that has no id goes by
 * that of its root span. */
typedef struct {
    uint64_t trace_high, trace_low, span;
} trace_ids;

trace_ids trace_ids_of(const profile *model, uint32_t labels);

#endif
