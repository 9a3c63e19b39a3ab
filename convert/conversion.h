/* One conversion: its options, checked and turned into what each step needs. */
#ifndef JFRKIT_CONVERT_CONVERSION_H
#define JFRKIT_CONVERT_CONVERSION_H

#include "analysis/compare/work_count.h"
#include "convert/formats/format.h"
#include "profile/rejoin/evidence.h"

typedef struct {
    jfr_dataset_opts inputs; /* With jobs filled in. Use `listener` below, not its own. */
    jfr_convert_opts opts;
    const output_format *format;
    collect_options collect;
    profile_kind first_kind; /* The first that was asked for, or else KIND_CPU. */
    jfr_listener listener;
    /* If set, it scans the recordings in place of the conversion's own visitors. */
    jfr_status (*scan)(void *context, jfr_dataset *dataset, const collect_options *collect,
                       profile *model, jfr_error *err);
    void *scan_context;
} conversion;

/* Options that jfrconv accepts and ignores give a note, so that its scripts run; others that make
 * no sense give JFR_INVALID. The conversion borrows from the options. */
jfr_status conversion_init(conversion *c, const jfr_dataset_opts *inputs,
                           const jfr_convert_opts *opts, const char *output, jfr_error *err);

static inline bool conversion_has(const conversion *c, uint64_t flag)
{
    return c->opts.flags & flag;
}

static inline bool conversion_totals(const conversion *c)
{
    return conversion_has(c, JFR_CONVERT_TOTAL) || c->opts.weight;
}

/* What loading found out, for the later steps. */
typedef struct {
    profile *model;
    page_reports reports;
    bool has_recordings;
    bool has_text;      /* Some input was collapsed text or a page. */
    bool shows_threads; /* Text had its stacks under threads, so the output has too. */
    profile_kind first_kind;
    thread_stacks evidence; /* For rejoining. In a diff, that of the new side. */
    thread_stacks base_evidence;
    work_count *work; /* If the caller sets it, the scan counts those events too. */
    /* Where the model holds a batch of processes and more follow: what they come from. */
    collector *batches;
    jfr_dataset *batch_dataset;
    /* Whether any batch had samples: as loaded, after the filters, and at the end. */
    bool had_samples, passed_filters, has_kept_samples;
    bool *has_matched; /* See frame_filter. */
} loaded_profile;

#endif
