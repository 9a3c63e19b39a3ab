/* The HTML page: writing it, and reading its samples back. */
#ifndef JFRKIT_PAGE_PAGE_H
#define JFRKIT_PAGE_PAGE_H

#include "base/diagnostics.h"
#include "base/output.h"
#include "profile/profile.h"

/* What the page shows beside the samples. Each is a JSON document, or empty. */
typedef enum {
    REPORT_LEAKS,    /* As `jfrkit leaks --json` prints it. */
    REPORT_FINDINGS, /* As `jfrkit analyze --json` prints it. */
    REPORT_CHARTS,
    REPORT_COUNT,
} page_report;

typedef struct {
    jfr_buffer json[REPORT_COUNT];
    /* Rules whose findings are still to come, and what they have scanned. Both are owned here. */
    struct rule_analysis *rules;
    struct jfr_dataset *dataset;
} page_reports;

/* Runs the rules, if there are any. False when memory runs out. */
bool page_reports_finish(page_reports *reports);
void page_reports_free(page_reports *reports);

/* How the page opens. Zero means default. */
typedef struct {
    bool total, threads, no_suffix, reverse, inverted, heatmap;
    bool diff;      /* Samples of process 0 are the base, and those of process 1 the new profile. */
    bool normalize; /* A diff compares shares. */
    bool overview;  /* It opens on the Overview, if it has one. */
    double min_width_percent;
    profile_kind first_kind;
    const char *title, *highlight;
    const jfr_diagnostic *diagnostics;
    size_t diagnostic_count;
    page_reports *reports; /* May be NULL. */
    unsigned jobs;
} page_options;

/* Leaves the output for the caller to commit. */
jfr_status write_html(const profile *model, const page_options *options, jfr_output *output,
                      jfr_error *err);

/* Whether the text is a page that write_html() wrote, in any release. */
bool is_own_html(jfr_string text);

/* Adds such a page's samples to the model. Reports do not add up, so they are kept only while they
 * describe all of the model. name is for messages. */
jfr_status read_own_html(profile *model, page_reports *reports, jfr_string text, const char *name,
                         const jfr_listener *listener, jfr_error *err);

#endif
