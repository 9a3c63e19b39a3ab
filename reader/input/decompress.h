/* Streams that undo compression. Each reads member after member, and gives NULL without memory. */
#ifndef JFRKIT_READER_DECOMPRESS_H
#define JFRKIT_READER_DECOMPRESS_H

#include "reader/input/stream.h"

jfr_stream *jfr_stream_of_gzip(jfr_stream *below);
jfr_stream *jfr_stream_of_lz4(jfr_stream *below);
jfr_stream *jfr_stream_of_zstd(jfr_stream *below);

/* Bare deflate data, as in a zip entry. It takes nothing from below past its own end. */
jfr_stream *jfr_stream_of_deflate(jfr_stream *below);

#endif
