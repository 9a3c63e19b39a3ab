/* Streams that undo compression. Each reads member after member. */
#ifndef JFRKIT_BASE_DECOMPRESS_H
#define JFRKIT_BASE_DECOMPRESS_H

#include "base/compress.h"
#include "base/stream.h"

/* By its first bytes. Data that begins with a skippable frame, which zstd and LZ4 share, counts as
 * zstd here. */
jfr_codec jfr_codec_of_content(const uint8_t *start, size_t size);

/* Puts a stream on *top for each layer of compression, until the content is something else. The
 * caller pops them, also after JFR_NOMEM or JFR_LIMIT. */
jfr_status jfr_stream_decompress(jfr_stream **top, jfr_error *err);

#endif
