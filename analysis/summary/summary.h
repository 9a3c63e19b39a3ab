/* What `jfrkit summary` finds, for its two forms of output. */
#ifndef JFRKIT_ANALYSIS_SUMMARY_SUMMARY_H
#define JFRKIT_ANALYSIS_SUMMARY_SUMMARY_H

#include "base/buffer.h"
#include "dataset/self_check.h"
#include "dataset/type_counts.h"

enum {
    MAX_FORMAT_VERSIONS = 8
};

typedef struct {
    jvm_identity jvm;
    int64_t start_ns, end_ns;
    unsigned producers; /* A bit for each producer_kind. */
} summary_process;

typedef struct {
    bool with_pools;
    uint64_t files, chunks, unfinished_chunks, bytes;
    int64_t start_ns, end_ns;
    char versions[MAX_FORMAT_VERSIONS][16]; /* Empty past the last. */
    JFR_VEC(summary_process) processes;
    unsigned kinds; /* KIND_BITs. */
    type_counts events, pools;
    type_count all_events, checkpoints, metadata, undeclared;
    self_check check;
} summary;

void put_summary_text(jfr_buffer *out, const summary *found);
void put_summary_json(jfr_buffer *out, const summary *found);

#endif
