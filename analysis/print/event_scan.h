/* What print and table share: a scan whose text comes out in input order.
 *
 * A chunk's text can be a hundred times its size, so chunks are not formatted ahead. They take
 * turns, and the one at hand is cut into slices of a few thousand events. Every worker formats a
 * slice into a buffer of its own, and writes that when the slices before it are out. */
#ifndef JFRKIT_ANALYSIS_PRINT_EVENT_SCAN_H
#define JFRKIT_ANALYSIS_PRINT_EVENT_SCAN_H

#include "analysis/print/printer.h"
#include "base/output.h"
#include "dataset/dataset.h"
#include "dataset/type_counts.h"

typedef struct {
    /* Optional: the part of the work that any worker may do ahead, as in jfr_visitor. */
    jfr_status (*prepare)(void *context, const jfr_dataset_chunk *chunk, void **prepared,
                          jfr_error *err);
    void (*release)(void *prepared);
    /* Writes a chunk's events, and adds to `selected`. JFR_END ends the scan. */
    jfr_status (*write_chunk)(void *context, const jfr_dataset_chunk *chunk, void *prepared,
                              jfr_error *err);
    void *context;

    const jfr_dataset *dataset;
    uint64_t selected;
    printer limits;          /* Of the chunk at hand, for all workers together. */
    type_counts passed_over; /* Kept only while nothing is selected. */
} event_scan;

/* The caller has given the callbacks and their context. */
jfr_status event_scan_run(event_scan *events, jfr_dataset *dataset, jfr_error *err);

typedef struct slice slice;

typedef struct {
    /* One at a time: gives this worker the next events. JFR_END if none are left. */
    jfr_status (*claim)(void *context, unsigned worker, jfr_error *err);
    /* At the same time as others. JFR_END leaves out the rest of the chunk. */
    jfr_status (*format)(void *context, unsigned worker, slice *turn, jfr_error *err);
} slice_steps;

/* How many workers this chunk is worth. */
unsigned slice_workers(const event_scan *events, const jfr_chunk *chunk);

/* Gives the first failure in the order of the slices. */
jfr_status run_slices(event_scan *events, unsigned workers, const slice_steps *steps,
                      jfr_error *err);

/* Until the earlier slices are done. From then on the caller may write, and use what the workers
 * share. It charges the chunk's allowance with what `used` has spent, and takes over its damage.
 * False if the text so far must be dropped, and the slice ended. */
bool slice_wait_turn(slice *turn, printer *used);

/* A slice's text should go out before it grows past this. */
enum {
    SLICE_TEXT_BYTES = 2 << 20
};

#endif
