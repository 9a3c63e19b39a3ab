/* Rewrites recordings as one small recording with the same events.
 *
 * The inputs are read twice. A prescan finds what holds for the whole output. Then workers turn
 * each chunk into a reduced chunk (reduced chunk.h): its events, and the distinct constants that
 * they reach, with references for the ids. In input order, neighbouring reduced chunks join in a
 * batch, whose constants are numbered, and each batch goes through the writer as one chunk. */
#ifndef JFRKIT_SHRINK_SHRINK_H
#define JFRKIT_SHRINK_SHRINK_H

#include "base/output.h"
#include "dataset/dataset.h"
#include "shrink/sizes.h"

/* What to leave out; zeroed, nothing. The lists hold filters in the syntax of event_filter.h, and
 * an event must pass every one. */
typedef struct {
    jfr_text_list include_events, exclude_events;
    jfr_text_list include_categories, exclude_categories;
    jfr_text_list include_threads, exclude_threads;
    bool sampled_threads; /* The thread filters look at sampledThread too. */
    bool last_old_objects;
    bool redact;
} shrink_filters;

bool shrink_has_filters(const shrink_filters *filters);

typedef struct {
    shrink_filters filters;
    uint64_t join_bytes; /* Chunks join until they have about this size. 0 joins none. */
    bool for_compression;
} shrink_options;

/* The dataset has JFR_DATASET_RESCAN. The caller zeroes the sizes, and frees them also after a
 * failure. If the output fails this stops with JFR_END, and committing the output tells the cause.
 */
jfr_status shrink_run(jfr_dataset *dataset, const shrink_options *options, jfr_output *output,
                      size_report *sizes, jfr_error *err);

#endif
