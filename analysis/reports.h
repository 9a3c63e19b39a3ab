/* The reports on recordings. Each leaves its output for the caller to commit. docs/querying.md
 * describes what they write. */
#ifndef JFRKIT_ANALYSIS_REPORTS_H
#define JFRKIT_ANALYSIS_REPORTS_H

#include "base/output.h"
#include "dataset/dataset.h"
#include "dataset/event_filter.h"

typedef struct {
    bool json, pools;
} summary_options;

jfr_status write_summary(jfr_dataset *dataset, const summary_options *options, jfr_output *output,
                         jfr_error *err);

typedef struct {
    event_filter filter; /* With neither part, the types that are no events are shown too. */
    bool json;
} metadata_options;

jfr_status write_metadata(jfr_dataset *dataset, const metadata_options *options, jfr_output *output,
                          jfr_error *err);

typedef enum {
    PRINT_TEXT,
    PRINT_JSON,
    PRINT_JSON_LINES,
} print_format;

typedef struct {
    print_format format;
    event_filter filter;
    size_t stack_depth;
    bool exact;
} print_options;

jfr_status write_events(jfr_dataset *dataset, const print_options *options, jfr_output *output,
                        jfr_error *err);

#endif
