/* The state that the steps of read_own_html() share. A step that meets nonsense fails its cursor,
 * and one that runs out of memory sets model->failed. */
#ifndef JFRKIT_PAGE_PAGE_READER_H
#define JFRKIT_PAGE_PAGE_READER_H

#include "base/diagnostics.h"
#include "page/payload.h"
#include "profile/time_cells.h"

typedef struct {
    profile_kind kind; /* KIND_COUNT for one of a later release. */
    unsigned fields;   /* SERIES_ bits. */
    uint64_t blocks_left;
    size_t first_snapshot, snapshot_count; /* Within page_reader.snapshots. */
} stored_series;

typedef struct {
    profile *model;
    page_reports *reports;
    bool keeps_report[REPORT_COUNT];
    const char *name;
    const jfr_listener *listener;
    bool is_first_input, is_diff, is_too_large;
    uint64_t frames_allowed; /* In the stacks that are yet to come. */
    int64_t origin_ns, bucket_ns;
    uint32_t first_process, process_count;    /* The page's, within model->processes. */
    jfr_idmap locations, threads, label_sets; /* From the page's numbers to the model's. */
    JFR_VEC(profile_snapshot) snapshots;
    JFR_VEC(stored_series) series;
    size_t current_series; /* The first that may have blocks to come. */
} page_reader;

typedef void section_reader(page_reader *page, jfr_cursor *in);

/* NULL for a tag that holds nothing for the model. */
section_reader *reader_of_section(jfr_string tag);

/* Version 1 has all of that in its first section, and only blocks after it. */
section_reader read_version_1_head;

/* Of the first series that still lacks one. */
section_reader read_block;

section_reader read_label_section;

/* The model's number for one of the page's. */
static inline uint32_t translate(const jfr_idmap *numbers, uint64_t number, jfr_cursor *in)
{
    uint32_t found = jfr_idmap_get(numbers, number);
    if (found != JFR_ABSENT)
        return found;
    jfr_cursor_fail(in);
    return 0;
}

bool expects_block(page_reader *page);

void keep_report(page_reader *page, page_report report, jfr_string json);

#endif
