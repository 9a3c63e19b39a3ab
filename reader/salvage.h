/* What can be trusted of a chunk whose header cannot: one that is cut, damaged or unfinished. */
#ifndef JFRKIT_READER_SALVAGE_H
#define JFRKIT_READER_SALVAGE_H

#include "reader/record.h"

/* A place where the chunk could end, and the last records of each sort before it (0: none). */
typedef struct {
    size_t size, checkpoint_offset, metadata_offset;
} jfr_chunk_end;

typedef struct {
    jfr_chunk_end last_record;  /* After the last whole record. */
    jfr_chunk_end last_flush;   /* After the last complete flush; zeroed if there is none. */
    const uint8_t *header_copy; /* The latest that the JVM left in the chunk, or NULL. */
    int64_t latest_ticks;       /* The latest start of any record. */
    size_t event_count;
} jfr_salvage;

/* Walks the records of a chunk that begins at bytes, up to the first that is invalid. */
jfr_salvage jfr_salvage_chunk(const uint8_t *bytes, size_t size);

#endif
