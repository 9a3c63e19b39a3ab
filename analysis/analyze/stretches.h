/* The stretches of time that each JVM's chunks cover. Two dumps an hour apart are two stretches,
 * and the hour between them counts in no rate. */
#ifndef JFRKIT_ANALYSIS_ANALYZE_STRETCHES_H
#define JFRKIT_ANALYSIS_ANALYZE_STRETCHES_H

#include "analysis/sql/sql.h"

typedef struct {
    uint32_t stream, process;
    int64_t start_ns, end_ns;
} recorded_stretch;

typedef JFR_VEC(recorded_stretch) stretch_list;

/* For each chunk of a scan. False when memory runs out. */
bool stretches_add(stretch_list *list, const jfr_dataset_chunk *chunk);

/* After the scan: joins those that meet, and cuts them to the dataset's range. */
void stretches_finish(stretch_list *list, const jfr_dataset *dataset);

/* Defines the table recorded(stretch, jvm, start_ns, span_ns), and stretch_at(jvm, time_ns), which
 * gives the stretch of an event that began then. The engine borrows the list. */
jfr_status stretches_publish(stretch_list *list, sql_engine *engine, jfr_error *err);

#endif
