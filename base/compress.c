#include "base/compress.h"

#include "base/file_names.h"
#include "base/text.h"

#include <lz4frame.h>
#include <lzma.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    STEP_BYTES = 256 << 10,
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    GZIP_MEMORY_LEVEL = 8,
};

struct jfr_compressor {
    jfr_codec codec;
    z_stream gzip;
    LZ4F_cctx *lz4;
    LZ4F_preferences_t lz4_preferences;
    ZSTD_CCtx *zstd;
    lzma_stream xz;
    uint32_t xz_preset;
    bool in_frame; /* Of LZ4 or xz. */
};

static const char *const endings[] = {
    [JFR_CODEC_NONE] = "",     [JFR_CODEC_GZIP] = ".gz", [JFR_CODEC_LZ4] = ".lz4",
    [JFR_CODEC_ZSTD] = ".zst", [JFR_CODEC_XZ] = ".xz",   [JFR_CODEC_BZIP2] = ".bz2"};

jfr_codec jfr_codec_of_name(const char *name)
{
    jfr_string text = jfr_string_of(name);
    for (jfr_codec codec = JFR_CODEC_GZIP; codec <= JFR_CODEC_XZ; codec++) {
        if (cut_ending(&text, endings[codec]))
            return codec;
    }
    return cut_ending(&text, ".zstd") ? JFR_CODEC_ZSTD : JFR_CODEC_NONE;
}

const char *jfr_codec_ending(jfr_codec codec)
{
    return endings[codec];
}

static bool begin_zstd(jfr_compressor *compressor, int level)
{
    ZSTD_CCtx *context = compressor->zstd = ZSTD_createCCtx();
    return context &&
           !ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level)) &&
           !ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1));
}

jfr_compressor *jfr_compressor_new(jfr_codec codec, jfr_effort effort)
{
    static const struct {
        int gzip, lz4, zstd, xz;
    } levels[] = {[JFR_EFFORT_USUAL] = {6, 1, 6, 2},
                  [JFR_EFFORT_FASTEST] = {1, 1, 1, 0},
                  [JFR_EFFORT_SMALLEST] = {9, 9, 17, 6}};
    jfr_compressor *compressor = calloc(1, sizeof *compressor);
    if (!compressor)
        return NULL;
    compressor->codec = codec;
    compressor->lz4_preferences.compressionLevel = levels[effort].lz4;
    /* JDK Mission Control's LZ4 library refuses linked blocks. */
    compressor->lz4_preferences.frameInfo.blockMode = LZ4F_blockIndependent;
    compressor->lz4_preferences.frameInfo.blockSizeID = LZ4F_max1MB;
    compressor->lz4_preferences.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled;
    compressor->xz_preset = (uint32_t)levels[effort].xz;
    bool ready = codec == JFR_CODEC_XZ;
    if (codec == JFR_CODEC_GZIP)
        ready = deflateInit2(&compressor->gzip, levels[effort].gzip, Z_DEFLATED, GZIP_WINDOW_BITS,
                             GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
    else if (codec == JFR_CODEC_LZ4)
        ready = !LZ4F_isError(LZ4F_createCompressionContext(&compressor->lz4, LZ4F_VERSION));
    else if (codec == JFR_CODEC_ZSTD)
        ready = begin_zstd(compressor, levels[effort].zstd);
    if (ready)
        return compressor;
    jfr_compressor_free(compressor);
    return NULL;
}

void jfr_compressor_free(jfr_compressor *compressor)
{
    if (!compressor)
        return;
    deflateEnd(&compressor->gzip);
    LZ4F_freeCompressionContext(compressor->lz4);
    ZSTD_freeCCtx(compressor->zstd);
    lzma_end(&compressor->xz);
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
    if (!compressor->in_frame && jfr_buffer_reserve(out, room))
        keep_lz4_result(LZ4F_compressBegin(context, out->data + out->size, room, preferences), out);
    if (size && !out->failed && jfr_buffer_reserve(out, room))
        keep_lz4_result(LZ4F_compressUpdate(context, out->data + out->size, room, data, size, NULL),
                        out);
    if (finish && !out->failed && jfr_buffer_reserve(out, room))
        keep_lz4_result(LZ4F_compressEnd(context, out->data + out->size, room, NULL), out);
    compressor->in_frame = !finish;
}

static void zstd_step(ZSTD_CCtx *context, const uint8_t *data, size_t size, bool finish,
                      jfr_buffer *out)
{
    ZSTD_inBuffer in = {data, size, 0};
    for (size_t left = 1; (in.pos < in.size || (finish && left > 0)) && !out->failed;) {
        ZSTD_outBuffer room = {jfr_buffer_reserve(out, STEP_BYTES), STEP_BYTES, 0};
        if (!room.dst)
            return;
        left = ZSTD_compressStream2(context, &room, &in, finish ? ZSTD_e_end : ZSTD_e_continue);
        out->failed |= ZSTD_isError(left);
        out->size += room.pos;
    }
}

static void xz_step(jfr_compressor *compressor, const uint8_t *data, size_t size, bool finish,
                    jfr_buffer *out)
{
    lzma_stream *stream = &compressor->xz;
    lzma_ret result = compressor->in_frame
                          ? LZMA_OK
                          : lzma_easy_encoder(stream, compressor->xz_preset, LZMA_CHECK_CRC32);
    stream->next_in = data;
    stream->avail_in = size;
    while (result == LZMA_OK && (finish || stream->avail_in > 0) &&
           (stream->next_out = jfr_buffer_reserve(out, STEP_BYTES))) {
        stream->avail_out = STEP_BYTES;
        result = lzma_code(stream, finish ? LZMA_FINISH : LZMA_RUN);
        out->size += STEP_BYTES - stream->avail_out;
    }
    out->failed |= result != LZMA_OK && result != LZMA_STREAM_END;
    compressor->in_frame = !finish;
}

void jfr_compress(jfr_compressor *compressor, const void *data, size_t size, bool finish,
                  jfr_buffer *out)
{
    for (const uint8_t *next = data; !out->failed; next += STEP_BYTES, size -= STEP_BYTES) {
        bool is_last = size <= STEP_BYTES;
        size_t step = is_last ? size : STEP_BYTES;
        if (compressor->codec == JFR_CODEC_GZIP)
            gzip_step(&compressor->gzip, next, step, finish && is_last, out);
        else if (compressor->codec == JFR_CODEC_LZ4)
            lz4_step(compressor, next, step, finish && is_last, out);
        else if (compressor->codec == JFR_CODEC_ZSTD)
            zstd_step(compressor->zstd, next, step, finish && is_last, out);
        else
            xz_step(compressor, next, step, finish && is_last, out);
        if (is_last)
            return;
    }
}
