/* An output format: what it needs of the model, and the function that writes it. To add one, define
 * it in a new file and list it in formats.def; traces.c is a short one. These help to write it:
 *
 *     profile/profile.h         the samples. Several may have the same stack, and a sample's
 *                               object_class, if it has one, is one more frame at the leaf
 *     profile/names.h           frames and threads as text
 *     series.h                  which kind to write
 *     analysis/table/cells.h    quoting for CSV and JSON
 *
 * Filters and transforms have been applied to the model. The format itself must honour `total` and
 * `threads`, and the options that its traits promise. */
#ifndef JFRKIT_CONVERT_FORMATS_FORMAT_H
#define JFRKIT_CONVERT_FORMATS_FORMAT_H

#include "base/diagnostics.h"
#include "base/file_names.h"
#include "base/output.h"
#include "page/page.h"
#include "profile/collect/collect.h"

#include <jfrkit/convert.h>

/* What a format is given beside the model. */
typedef struct format_options {
    const jfr_convert_opts *asked; /* For the options that only one format knows. */
    bool total;                    /* Weigh by totals, not counts. */
    bool threads;                  /* Put each stack under its thread. */
    bool diff; /* Samples of process 0 are the base, and those of process 1 the new profile. */
    profile_kind first_kind; /* The one to show or write first, if it has samples. */
    const char *title;
    unsigned jobs; /* At least 1. */
    jfr_listener listener;
    const diagnostic_log *log; /* What has been reported so far. */
    page_reports *reports;
    /* Set if the output may be split: ends one file, and gives the next. */
    jfr_status (*next_output)(void *context, jfr_output **output, jfr_error *err);
    void *context;
    /* With FORMAT_OTLP the model may hold only the first processes' samples. This puts the next
     * ones in their place, or gives JFR_END. */
    jfr_status (*next_batch)(void *batch_context, jfr_error *err);
    void *batch_context;
} format_options;

static inline bool format_asked(const format_options *options, uint64_t flag)
{
    return options->asked->flags & flag;
}

enum {
    FORMAT_ONE_KIND = 1 << 0, /* It holds one kind of profile. */
    FORMAT_BINARY = 1 << 1,
    FORMAT_GZIPPED = 1 << 2, /* Whatever the output's name. */
    FORMAT_DIFF = 1 << 3,    /* It can show a difference. */
    FORMAT_GRAPH = 1 << 4, /* It can be reversed, drop narrow frames, and show bytecode indexes. */
    FORMAT_OTLP = 1 << 5,  /* It has resources and timestamps, and can be split. */
    FORMAT_LEAKS = 1 << 6, /* It shows the analysis of leaks. */
    FORMAT_TERMINAL = 1 << 12, /* It is a few rows for a person, by default on standard output. */
    FORMAT_TIMELINE = 1 << 13, /* It shows samples over time, and an overview of the recording. */
};

typedef struct {
    const char *name;
    const char *extensions[5]; /* The first names a default output. See formats.def on ties. */
    unsigned traits;           /* FORMAT_ bits. */
    unsigned key_fields;       /* The KEY_ bits of collect.h that it always needs. */
    int64_t bucket_ns;         /* If it needs samples by time. */
    /* Writes every kind that has samples, or with FORMAT_ONE_KIND first_kind_with_samples(). It
     * leaves the output for the caller to commit, and may reorder the model's timed events. */
    jfr_status (*write)(profile *model, const format_options *options, jfr_output *output,
                        jfr_error *err);
} output_format;

#define FORMAT(name) extern const output_format format_##name;
#include "convert/formats/formats.def"
#undef FORMAT

/* JFR_INVALID lists the names. */
jfr_status format_of_name(const output_format **out, const char *name, jfr_error *err);

/* Appends "a, b or c": the formats that have all of these FORMAT_ bits. */
void put_format_names(jfr_buffer *out, unsigned traits);

/* By the name's extension, with or without .gz or the like after it. NULL if it has no known one,
 * or path is NULL. */
const output_format *format_of_path(const char *path);

/* For an output whose name gives none. */
static inline const output_format *default_format(const jfr_convert_opts *opts)
{
    return opts->otlp_server ? &format_otlp : &format_html;
}

/* Whether its extension is one that files of any program may have, such as .txt. */
bool has_common_extension(const char *path);

#endif
