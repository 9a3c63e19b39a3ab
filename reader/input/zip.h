/* A zip archive, read from the front by its local headers, so that a pipe will do. */
#ifndef JFRKIT_READER_ZIP_H
#define JFRKIT_READER_ZIP_H

#include "reader/input/stream.h"

/* A stream of one entry at a time, and of none until jfr_zip_next_entry(). NULL without memory. */
jfr_stream *jfr_stream_of_zip(jfr_stream *below);

/* Moves on to the next file, past directories and hidden entries. The name lasts until the next
 * call. JFR_END follows the last entry, and follows any failure. An entry that cannot be read is
 * no failure here: its stream fails. */
jfr_status jfr_zip_next_entry(jfr_stream *zip, const char **name, jfr_error *err);

#endif
