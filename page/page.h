/* The HTML page: writing it, and reading its samples back. */
#ifndef JFRKIT_PAGE_PAGE_H
#define JFRKIT_PAGE_PAGE_H

#include "base/diagnostics.h"
#include "base/output.h"
#include "profile/profile.h"

/* How the page opens. Zero means default. */
typedef struct {
    bool total, threads, no_suffix, reverse, inverted, heatmap;
    bool diff;      /* Samples of process 0 are the base, and those of process 1 the new profile. */
    bool normalize; /* A diff compares shares. */
    double min_width_percent;
    profile_kind first_kind;
    const char *title, *highlight;
    const jfr_diagnostic *diagnostics;
    size_t diagnostic_count;
    unsigned jobs;
} page_options;

/* Leaves the output for the caller to commit. */
jfr_status write_html(const profile *model, const page_options *options, jfr_output *output,
                      jfr_error *err);

/* Whether the text is a page that write_html() wrote, in any release. */
bool is_own_html(jfr_string text);

/* Adds such a page's samples to the model. name is for messages. */
jfr_status read_own_html(profile *model, jfr_string text, const char *name,
                         const jfr_listener *listener, jfr_error *err);

#endif
