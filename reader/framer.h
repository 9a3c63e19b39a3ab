/* The read position in one file's content, and the search for the next header after damage. */
#ifndef JFRKIT_READER_FRAMER_H
#define JFRKIT_READER_FRAMER_H

#include "base/buffer.h"
#include "reader/chunk.h"
#include "reader/window.h"

/* The latest whole chunk, whose metadata and clock stand in for those that a later one has lost. */
typedef struct {
    jfr_header header;
    jfr_buffer metadata;  /* The record, if it has been read; otherwise it is in: */
    jfr_origin *origin;   /* this file, */
    uint64_t file_offset; /* whose chunk begins here. */
} jfr_previous_metadata;

typedef struct {
    jfr_window window;
    jfr_origin *origin;
    jfr_previous_metadata *previous_metadata;
    size_t max_chunk_bytes;
    const char *description; /* Of content that does not begin with a chunk. */
    uint64_t chunk_count;
    bool done;
} jfr_framer;

/* Fills the window up to the next header after the first byte, and gives that place. Without one it
 * gives all there is, or more than max_chunk_bytes. */
size_t jfr_framer_reach_next_header(jfr_framer *framer, size_t from);

/* Moves on to the next header, keeping nothing. Gives the number of bytes passed. */
uint64_t jfr_framer_skip_to_next_header(jfr_framer *framer, bool *all_zero);

/* Adds the cause to a message if the content ended in a failure, which is then not reported again.
 */
void jfr_framer_explain_end(jfr_framer *framer, jfr_error *err);

/* Where the record at this offset ends, if it is of this type; otherwise 0. */
uint64_t jfr_end_of_record(const jfr_window *window, uint64_t offset, uint64_t type_id);

/* Of the whole chunk at the window's start. */
void jfr_framer_remember_previous_metadata(jfr_framer *framer, const jfr_header *header);

void jfr_previous_metadata_free(jfr_previous_metadata *previous_metadata);

#endif
