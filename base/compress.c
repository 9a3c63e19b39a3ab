#include "base/compress.h"

#include "base/text.h"

#include <lz4frame.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    STEP_BYTES = 256 << 10,
    GZIP_WINDOW_BITS = 15 + 16,
    GZIP_MEMORY_LEVEL = 8,
};

struct jfr_compressor {
    jfr_codec codec;
    z_stream gzip;
    LZ4F_cctx *lz4;
    LZ4F_preferences_t lz4_preferences;
    bool in_lz4_frame;
};

jfr_codec jfr_codec_of_name(const char *name)
{
    if (jfr_string_ends_with(jfr_string_of(name), ".gz"))
        return JFR_CODEC_GZIP;
    return jfr_string_ends_with(jfr_string_of(name), ".lz4") ? JFR_CODEC_LZ4 : JFR_CODEC_NONE;
}

jfr_compressor *jfr_compressor_new(jfr_codec codec, jfr_effort effort)
{
    static const struct {
        int gzip, lz4;
    } levels[] = {
        [JFR_EFFORT_USUAL] = {6, 1}, [JFR_EFFORT_FASTEST] = {1, 1}, [JFR_EFFORT_SMALLEST] = {9, 9}};
    jfr_compressor *compressor = calloc(1, sizeof *compressor);
    if (!compressor)
        return NULL;
    compressor->codec = codec;
    compressor->lz4_preferences.compressionLevel = levels[effort].lz4;
    /* JDK Mission Control's LZ4 library refuses linked blocks. */
    compressor->lz4_preferences.frameInfo.blockMode = LZ4F_blockIndependent;
    compressor->lz4_preferences.frameInfo.blockSizeID = LZ4F_max1MB;
    compressor->lz4_preferences.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled;
    bool ready = codec == JFR_CODEC_GZIP
                     ? deflateInit2(&compressor->gzip, levels[effort].gzip, Z_DEFLATED,
                                    GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK
                     : !LZ4F_isError(LZ4F_createCompressionContext(&compressor->lz4, LZ4F_VERSION));
    if (ready)
        return compressor;
    free(compressor);
    return NULL;
}

void jfr_compressor_free(jfr_compressor *compressor)
{
    if (!compressor)
        return;
    if (compressor->codec == JFR_CODEC_GZIP)
        deflateEnd(&compressor->gzip);
    else
        LZ4F_freeCompressionContext(compressor->lz4);
    free(compressor);
}

static void gzip_step(z_stream *stream, const uint8_t *data, size_t size, bool finish,
                      jfr_buffer *out)
{
    stream->next_in = data;
    stream->avail_in = (uInt)size;
    do {
        stream->next_out = jfr_buffer_reserve(out, STEP_BYTES);
        if (!stream->next_out)
            return;
        stream->avail_out = STEP_BYTES;
        if (deflate(stream, finish ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_ERROR)
            out->failed = true;
        out->size += STEP_BYTES - stream->avail_out;
    } while (stream->avail_out == 0);
    if (finish)
        deflateReset(stream);
}

static void keep_lz4_result(size_t written, jfr_buffer *out)
{
    if (LZ4F_isError(written))
        out->failed = true;
    else
        out->size += written;
}

static void lz4_step(jfr_compressor *compressor, const uint8_t *data, size_t size, bool finish,
                     jfr_buffer *out)
{
    LZ4F_cctx *context = compressor->lz4;
    const LZ4F_preferences_t *preferences = &compressor->lz4_preferences;
    size_t room = LZ4F_HEADER_SIZE_MAX + LZ4F_compressBound(size, preferences);
    if (!compressor->in_lz4_frame && jfr_buffer_reserve(out, room))
        keep_lz4_result(LZ4F_compressBegin(context, out->data + out->size, room, preferences), out);
    if (size && !out->failed && jfr_buffer_reserve(out, room))
        keep_lz4_result(LZ4F_compressUpdate(context, out->data + out->size, room, data, size, NULL),
                        out);
    if (finish && !out->failed && jfr_buffer_reserve(out, room))
        keep_lz4_result(LZ4F_compressEnd(context, out->data + out->size, room, NULL), out);
    compressor->in_lz4_frame = !finish;
}

void jfr_compress(jfr_compressor *compressor, const void *data, size_t size, bool finish,
                  jfr_buffer *out)
{
    for (const uint8_t *next = data; !out->failed; next += STEP_BYTES, size -= STEP_BYTES) {
        bool is_last = size <= STEP_BYTES;
        size_t step = is_last ? size : STEP_BYTES;
        if (compressor->codec == JFR_CODEC_GZIP)
            gzip_step(&compressor->gzip, next, step, finish && is_last, out);
        else
            lz4_step(compressor, next, step, finish && is_last, out);
        if (is_last)
            return;
    }
}
