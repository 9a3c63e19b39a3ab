/* A time as users write it, which may be relative to the recording. */
#ifndef JFRKIT_DATASET_TIME_POINT_H
#define JFRKIT_DATASET_TIME_POINT_H

#include <jfrkit/common.h>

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
    bool is_local; /* A time of day, or a date without a zone. */
} time_point;

/* Reads ms from the start, negative ms from the end, epoch ms, 30s, -2m, hh:mm:ss or an ISO date.
 * JFR_INVALID lists the forms. */
jfr_status time_point_parse(const char *text, time_point *point, jfr_error *err);

typedef struct {
    int64_t start_ns, end_ns;
} time_span;

/* Whether resolving it takes the recording's span. */
static inline bool time_point_is_relative(time_point point)
{
    return point.anchor > TIME_EPOCH;
}

/* In nanoseconds since the epoch. */
int64_t time_point_resolve(time_point point, time_span span, int64_t unset_ns);

#endif
