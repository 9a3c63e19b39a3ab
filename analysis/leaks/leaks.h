/* What is leaking, where it was allocated, and who holds it. Make an analysis, scan the recordings
 * with its visitor, finish it, and ask for any of the outputs. docs/leaks.md has the rules. */
#ifndef JFRKIT_ANALYSIS_LEAKS_LEAKS_H
#define JFRKIT_ANALYSIS_LEAKS_LEAKS_H

#include "dataset/dataset.h"
#include "profile/names.h"

typedef struct leak_analysis leak_analysis;

/* Zero means default. */
typedef struct {
    const char *application; /* A filter for the application's classes. Default: all but the JDK. */
    bool quick;              /* Pass over the JDK's chunks that define no old object. */
} leak_options;

/* NULL when memory runs out. */
leak_analysis *leak_analysis_new(const leak_options *options);
void leak_analysis_free(leak_analysis *analysis);

/* For one scan. */
const jfr_visitor *leak_analysis_visitor(leak_analysis *analysis);

/* Ranks the groups, from the snapshots within the dataset's range of time. */
jfr_status leak_analysis_finish(leak_analysis *analysis, const jfr_dataset *dataset,
                                jfr_error *err);

/* All the steps, in a scan of its own. Free *out also after a failure. */
jfr_status leak_analysis_run(leak_analysis **out, jfr_dataset *dataset, const leak_options *options,
                             jfr_error *err);

typedef struct {
    size_t groups; /* How many to show. */
    size_t frames; /* Of each stack; never fewer than reach the first application frame. */
} leak_report_limits;

void leaks_put_text(jfr_buffer *out, const leak_analysis *analysis, leak_report_limits limits);
void leaks_put_json(jfr_buffer *out, const leak_analysis *analysis, leak_report_limits limits);

typedef struct {
    const char *name;  /* "growing", "stable" or "unknown". */
    const char *doubt; /* Why the data cannot rule growth out, or NULL. */
    double fastest_per_minute;
    bool is_in_bytes; /* Otherwise in samples. */
} leak_verdict;

leak_verdict leaks_verdict(const leak_analysis *analysis);

/* Says what the recordings lack, and which setting gives it. */
void leaks_report_notes(const leak_analysis *analysis, const jfr_listener *listener);

bool leaks_has_groups(const leak_analysis *analysis);

/* Fills KIND_RETAINED. False, with nothing added, if no object has a path from a root. */
bool leaks_add_retained(profile *model, const leak_analysis *analysis, name_style style,
                        bool every_snapshot);

#endif
