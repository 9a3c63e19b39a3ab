/* The output formats and what each is given, and the way back from our own page. */
#ifndef JFRKIT_CONVERT_FORMAT_H
#define JFRKIT_CONVERT_FORMAT_H

#include "base/diagnostics.h"
#include "base/output.h"
#include "profile/profile.h"

/* Zero means default. */
typedef struct {
    bool total;     /* Weigh by totals, not counts. A page only opens that way. */
    bool threads;   /* Put each stack under its thread. A page only opens that way. */
    bool no_suffix; /* Collapsed frames without _[j] and the like. */
    bool reverse;   /* Leaf first. A page only opens that way. */
    bool inverted;  /* A page opens as an icicle; with `reverse`, as a flame graph. */
    bool heatmap;
    bool timestamps;
    bool diff;      /* Samples of process 0 are the base, and those of process 1 the new profile. */
    bool normalize; /* A diff compares shares. */
    double min_width_percent;
    profile_kind first_kind; /* The one to show or write first, if it has samples. */
    const char *title, *highlight, *service_name;
    const char *const *resources; /* KEY=VALUE */
    size_t resource_count;
    unsigned jobs; /* At least 1. */
    message_sink messages;
} format_options;

/* Each writes every kind that has samples, or the first such if it can hold only one, and leaves
 * the output for the caller to commit. */
jfr_status write_collapsed(const profile *model, const format_options *options, jfr_output *output,
                           jfr_error *err);
jfr_status write_pprof(const profile *model, const format_options *options, jfr_output *output,
                       jfr_error *err);
jfr_status write_html(const profile *model, const format_options *options, jfr_output *output,
                      jfr_error *err);

/* Whether the text is a page that write_html() wrote, in any release. */
bool is_own_html(jfr_string text);

/* Adds such a page's samples to the model. name is for messages. */
jfr_status read_own_html(profile *model, jfr_string text, const char *name, jfr_error *err);

#endif
