/* Events as CSV or JSON Lines. Each function leaves its outputs for the caller to commit. */
#ifndef JFRKIT_ANALYSIS_TABLE_TABLE_H
#define JFRKIT_ANALYSIS_TABLE_TABLE_H

#include "analysis/table/cells.h"
#include "base/output.h"
#include "dataset/dataset.h"
#include "dataset/event_filter.h"

/* Zero means default. */
typedef struct {
    event_filter filter;
    cell_style style;
    const char *fields; /* Paths with commas between them. */
    const char *sort;   /* A path. The greatest comes first. */
    bool ascending;
    bool has_limit;
    uint64_t limit;
    size_t sort_memory_bytes; /* Past this, sorting goes through a temporary file. */
} table_options;

/* JFR_INVALID if the filter selects events of several types, or the type lacks a named field. */
jfr_status write_table(jfr_dataset *dataset, const table_options *options, jfr_output *output,
                       jfr_error *err);

/* Opens the output for a file of this name, which has no slash. It stays the caller's. */
typedef struct {
    jfr_status (*open)(void *context, const char *file_name, jfr_output **out, jfr_error *err);
    void *context;
} table_folder;

/* A table for each type that has events, and one of their stacks. Without fields, sort or limit. */
jfr_status write_all_tables(jfr_dataset *dataset, const table_options *options,
                            const table_folder *folder, jfr_error *err);

#endif
