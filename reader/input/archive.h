/* A tar or zip archive, read from the front by libarchive, so that a pipe will do. An entry's name
 * is only ever shown: nothing is extracted. */
#ifndef JFRKIT_READER_INPUT_ARCHIVE_H
#define JFRKIT_READER_INPUT_ARCHIVE_H

#include "base/stream.h"

/* A stream of one entry at a time, and of none until jfr_archive_next_entry(). NULL without memory.
 */
jfr_stream *jfr_stream_of_archive(jfr_stream *below, bool is_zip);

/* Moves on to the next regular file. The name lasts until the next call. JFR_END follows the last
 * entry, and follows any failure. An entry that cannot be read is no failure here: its stream
 * fails. */
jfr_status jfr_archive_next_entry(jfr_stream *stream, const char **name, jfr_error *err);

#endif
