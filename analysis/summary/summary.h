/* What `jfrkit summary` finds, for its two forms of output. */
#ifndef JFRKIT_ANALYSIS_SUMMARY_SUMMARY_H
#define JFRKIT_ANALYSIS_SUMMARY_SUMMARY_H

#include "base/buffer.h"
#include "dataset/type_counts.h"

enum {
    MAX_FORMAT_VERSIONS = 8
};

typedef struct {
    const jfr_dataset *dataset;
    bool with_pools;
    uint64_t files, chunks, unfinished_chunks, bytes;
    char versions[MAX_FORMAT_VERSIONS][16]; /* Empty past the last. */
    unsigned kinds;                         /* KIND_BITs. */
    type_counts events, pools;
    type_count all_events, checkpoints, metadata, undeclared;
} summary;

void put_summary_text(jfr_buffer *out, const summary *found);
void put_summary_json(jfr_buffer *out, const summary *found);

#endif
