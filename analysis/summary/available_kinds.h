/* Which kinds of profile a chunk has samples of, without reading its stacks. */
#ifndef JFRKIT_ANALYSIS_SUMMARY_AVAILABLE_KINDS_H
#define JFRKIT_ANALYSIS_SUMMARY_AVAILABLE_KINDS_H

#include "dataset/scan.h"

typedef struct {
    producer_kind producer;
    unsigned event_sources;
    bool says_wall; /* Its settings say that an old profiler's samples are of wall-clock time. */
} chunk_sources;

/* counts has the number of events at each type's index. */
jfr_status find_chunk_sources(const scan_chunk *chunk, const uint64_t *counts,
                              chunk_sources *sources, jfr_error *err);

/* KIND_BITs. Such a setting is in the first chunk only, so tell whether the stream has had it. */
unsigned available_kinds(const chunk_sources *sources, bool stream_says_wall);

#endif
