/* Streaming compression into a buffer. */
#ifndef JFRKIT_BASE_COMPRESS_H
#define JFRKIT_BASE_COMPRESS_H

#include "base/buffer.h"

typedef enum {
    JFR_CODEC_NONE,
    JFR_CODEC_GZIP,
    JFR_CODEC_LZ4,
    JFR_CODEC_ZSTD,
    JFR_CODEC_XZ,
    JFR_CODEC_BZIP2, /* Only read. */
} jfr_codec;

typedef enum {
    JFR_EFFORT_USUAL,
    JFR_EFFORT_FASTEST,
    JFR_EFFORT_SMALLEST,
} jfr_effort;

/* By the ending of a file name, in any case: .gz, .lz4, .zst, .zstd or .xz. */
jfr_codec jfr_codec_of_name(const char *name);

/* Such as ".gz"; "" for none. */
const char *jfr_codec_ending(jfr_codec codec);

typedef struct jfr_compressor jfr_compressor;

/* NULL when memory runs out. codec is one that jfr_codec_of_name() gives, and not NONE. */
jfr_compressor *jfr_compressor_new(jfr_codec codec, jfr_effort effort);
void jfr_compressor_free(jfr_compressor *compressor);

/* Appends whatever compressed bytes are ready. With `finish` it ends the member, frame or stream,
 * and the next call begins another. A failure sets out->failed. */
void jfr_compress(jfr_compressor *compressor, const void *data, size_t size, bool finish,
                  jfr_buffer *out);

#endif
