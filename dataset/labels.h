/* Which fields of which producer's events say what a thread was working on, and under which keys
 * they become labels. */
#ifndef JFRKIT_DATASET_LABELS_H
#define JFRKIT_DATASET_LABELS_H

#include "base/text.h"
#include "base/vec.h"

#include <jfrkit/reader.h>

/* The keys that producers share. Ids are in hexadecimal, as W3C Trace Context writes them. */
#define LABEL_TRACE_ID "trace_id"
#define LABEL_SPAN_ID "span_id"
#define LABEL_ROOT_SPAN_ID "root_span_id" /* Of the trace's first span in this process. */
#define LABEL_TAG "tag"

/* The events that are spans without being asked for. */
#define EVENT_LABEL "jfrkit.Label" /* One key and value, in the chunk of its sample. */
#define EVENT_PROFILER_SPAN "profiler.Span"
/* Names the endpoint of the samples that have its root span's id. */
#define EVENT_ENDPOINT "datadog.Endpoint"

/* Whether the key has another value for each request. */
bool label_is_trace_id(jfr_string key);

typedef enum {
    LABEL_AS_TEXT,
    LABEL_AS_ID,    /* Hexadecimal. 0 means none. */
    LABEL_AS_INDEX, /* Decimal, into a table that is not in the recording. 0 means none. */
} label_form;

typedef struct {
    const char *key;
    const jfr_field *key_field; /* If the event holds the key too. */
    const jfr_field *field;
    const jfr_field *high_field; /* The upper half of an id of 128 bits. */
    label_form form;
} label_field;

/* Borrows from the schema. Zeroed means none. */
typedef JFR_VEC(label_field) label_fields;

/* These add to the list, and give false when memory runs out. A sample's labels are the fields that
 * profilers append to it; a span's are all of its own fields that have a text. */
bool find_sample_labels(label_fields *labels, const jfr_type *type);
bool find_span_labels(label_fields *labels, const jfr_type *type);

/* Appends the key and the value of each label that the event has, each ended by a NUL. */
void put_labels(jfr_buffer *out, const label_fields *labels, const jfr_event *event);

#endif
