/* When a chunk ends, and the zone that it was written in. */
#ifndef JFRKIT_DATASET_CHUNK_TIME_H
#define JFRKIT_DATASET_CHUNK_TIME_H

#include <jfrkit/reader.h>

/* OpenJ9 leaves the header's duration 0, and some versions of JMC's writer put nonsense there. */
bool chunk_states_duration(const jfr_chunk_info *info);

/* By the header alone: the start, if it states no duration. */
int64_t chunk_end_ns(const jfr_chunk_info *info);

/* By the header, or else by the last event, which takes a pass over the loaded chunk. */
int64_t find_chunk_end_ns(const jfr_chunk *chunk);

/* East of UTC, with summer time. 0 if the recording does not say. */
int32_t zone_offset_seconds(const jfr_schema *schema);

#endif
