/* A dataset's private members, for the layers above it. */
#ifndef JFRKIT_DATASET_DATASET_H
#define JFRKIT_DATASET_DATASET_H

#include "base/diagnostics.h"
#include "dataset/inputs.h"
#include "dataset/streams.h"
#include "dataset/time_point.h"

struct jfr_dataset {
    input_files files;
    unsigned jobs; /* At least 1. */
    bool keep_duplicates;
    jfr_listener listener;
    time_point from, to;
    int64_t from_ns, to_ns; /* As jfr_dataset_range() gives them. */

    /* Of the latest scan. Streams are filled as it goes, and the rest at its end. */
    stream_table streams;
    time_span span;
    int32_t zone_offset_seconds; /* Of the first chunk. */
    self_check check;
    JFR_VEC(jfr_process) public_processes;
    bool was_scanned;
};

/* Checks the options of a caller of any release, and fills in the number of jobs. */
jfr_status dataset_opts_copy(jfr_dataset_opts *known, const jfr_dataset_opts *given,
                             jfr_error *err);

/* Fails with JFR_INVALID if the output is one of its files. */
static inline jfr_status dataset_refuse_as_output(const jfr_dataset *dataset, const char *output,
                                                  jfr_error *err)
{
    JFR_VEC_FOR_EACH (file, &dataset->files.list)
        JFR_TRY(input_refuse_as_output(&file->source, output, err));
    return JFR_OK;
}

static inline bool dataset_has_range(const jfr_dataset *dataset)
{
    return dataset->from_ns != INT64_MIN || dataset->to_ns != INT64_MAX;
}

/* Whether the event begins within the range. */
static inline bool event_is_in_range(const jfr_dataset *dataset, const jfr_event *event)
{
    int64_t start_ns = jfr_event_start_ns(event);
    return start_ns >= dataset->from_ns && start_ns <= dataset->to_ns;
}

static inline bool row_is_in_range(const jfr_dataset *dataset, const jfr_chunk *chunk,
                                   const jfr_row *row)
{
    jfr_event event;
    return !dataset_has_range(dataset) || (jfr_chunk_event_at(chunk, row->offset_bytes, &event) &&
                                           event_is_in_range(dataset, &event));
}

static inline const stream_info *dataset_stream(const jfr_dataset *dataset, uint32_t stream)
{
    return &dataset->streams.list.items[stream];
}

#endif
