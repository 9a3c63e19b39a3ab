/* Which kinds of profile a chunk has samples of, without reading its stacks. */
#ifndef JFRKIT_ANALYSIS_SUMMARY_AVAILABLE_KINDS_H
#define JFRKIT_ANALYSIS_SUMMARY_AVAILABLE_KINDS_H

#include "dataset/scan.h"

typedef struct {
    producer_kind producer;
    unsigned feeds;
    bool says_wall; /* Its settings say that an old profiler's samples are of wall-clock time. */
} chunk_offer;

/* counts has the number of events at each type's index. */
jfr_status find_offer(const walk_chunk *chunk, const uint64_t *counts, chunk_offer *offer,
                      jfr_error *err);

/* KIND_BITs. Such a setting is in the first chunk only, so tell whether the stream has had it. */
unsigned kinds_on_offer(const chunk_offer *offer, bool stream_says_wall);

#endif
