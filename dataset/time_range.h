/* --from and --to. */
#ifndef JFRKIT_DATASET_TIME_RANGE_H
#define JFRKIT_DATASET_TIME_RANGE_H

#include "dataset/scan.h"

typedef enum {
    TIME_UNSET,
    TIME_EPOCH,
    TIME_FROM_START, /* Of the earliest chunk among the inputs. */
    TIME_FROM_END,   /* Of the latest; ns is negative. */
    TIME_OF_DAY,     /* Local time, on the day that the recording passes it. */
} time_anchor;

typedef struct {
    time_anchor anchor;
    int64_t ns;
} time_point;

typedef struct {
    time_point from, to;
    bool copy_pipes; /* Whatever the times, make every input one that can be scanned twice. */
} time_range;

/* Reads ms from the start, negative ms from the end, epoch ms, 30s, -2m, hh:mm:ss or an ISO date.
 * JFR_INVALID lists the forms. */
jfr_status time_point_parse(const char *text, time_point *point, jfr_error *err);

/* A range in nanoseconds since the epoch, with both ends included, and the scan to apply it to. */
typedef struct {
    int64_t from_ns, to_ns;
    scan_options walk;
    struct time_window_copies *copies;
} time_window;

/* Relative times need the recording's span, so the inputs' headers are read first. An input that
 * can be read only once is copied for that, and window->scan names the copy: scan with it in place
 * of the original. Close the window afterwards, also on failure. */
jfr_status time_window_open(time_window *window, const time_range *range, const scan_options *walk,
                            jfr_error *err);
void time_window_close(time_window *window);

#endif
