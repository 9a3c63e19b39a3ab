/* What print and table share: a scan over the events of a time range, written in input order. */
#ifndef JFRKIT_ANALYSIS_PRINT_EVENT_SCAN_H
#define JFRKIT_ANALYSIS_PRINT_EVENT_SCAN_H

#include "analysis/print/printer.h"
#include "dataset/dataset.h"
#include "dataset/type_counts.h"

typedef struct {
    /* Writes a chunk's events, and adds to `selected`. JFR_END ends the scan. */
    jfr_status (*write_chunk)(void *context, const jfr_dataset_chunk *chunk, jfr_error *err);
    void *context;
    printer printer; /* Begun and ended for each chunk, and freed at the end. */
    uint64_t selected;

    const jfr_dataset *dataset;
    type_counts passed_over; /* Kept only while nothing is selected. */
} event_scan;

/* Set the members before the gap, and leave the rest zero. */
jfr_status event_scan_run(event_scan *events, jfr_dataset *dataset, jfr_error *err);

/* Whether a row of the current chunk begins within the time range. */
static inline bool event_scan_includes(const event_scan *events, const jfr_row *row)
{
    if (!dataset_has_range(events->dataset))
        return true;
    jfr_event event;
    if (!jfr_chunk_event_at(events->printer.chunk, row->offset_bytes, &event))
        return false;
    int64_t start_ns = jfr_event_start_ns(&event);
    return start_ns >= events->dataset->from_ns && start_ns <= events->dataset->to_ns;
}

#endif
