/* Stacks that a profile does not hold, but that show who calls whom: those of other event types,
 * and of samples that a filter leaves out. */
#ifndef JFRKIT_PROFILE_REJOIN_EVIDENCE_H
#define JFRKIT_PROFILE_REJOIN_EVIDENCE_H

#include "profile/collect/request.h"

/* In the model's numbers. */
typedef struct {
    uint32_t stack, thread;
    int64_t count;
} thread_stack;

typedef JFR_VEC(thread_stack) thread_stacks;

/* The state of a visitor that adds such stacks to the model's tables, and lists them in `found`.
 * It takes a bounded number from each chunk. Everything is borrowed. */
typedef struct {
    profile *model;
    collect_request request;
    unsigned collected_sources; /* SOURCE_BITs whose every event becomes a sample anyway. */
    thread_stacks *found;
} evidence_scan;

/* The options are those of the collector that shares the scan. */
jfr_visitor evidence_visitor(evidence_scan *scan, profile *model, const jfr_dataset *dataset,
                             const collect_options *options, thread_stacks *found);

#endif
