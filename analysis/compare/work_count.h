/* Counts the events of one type in the selected time: a run's units of work. */
#ifndef JFRKIT_ANALYSIS_COMPARE_WORK_COUNT_H
#define JFRKIT_ANALYSIS_COMPARE_WORK_COUNT_H

#include "dataset/type_counts.h"

/* Set `event`, a full or simple name, and leave the rest zero. */
typedef struct {
    const char *event;
    int64_t count;
    type_counts others; /* What the chunks hold, while nothing has been counted. */
    const jfr_dataset *dataset;
} work_count;

jfr_visitor work_count_visitor(work_count *work, const jfr_dataset *dataset);

/* After the scan: JFR_UNSUPPORTED, with the nearest name, if the run has no such event. */
jfr_status work_count_check(const work_count *work, const char *run, jfr_error *err);

void work_count_free(work_count *work);

#endif
