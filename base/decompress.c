#include "base/decompress.h"

#include "base/fast_gzip.h"
#include "base/macros.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    MAX_NESTING = 4,
    MAGIC_BYTES = 10,
    SKIPPABLE_HEADER_BYTES = 8,
    /* Loading ISA-L pays only for this much, and it needs a member's header in one piece. */
    MIN_FAST_GZIP_BYTES = 64 << 10,
    ZSTD_LARGEST_WINDOW_LOG = 31, /* zstd --long=31. Only what is decoded into it takes memory. */
};

typedef struct {
    const uint8_t *in;
    uint8_t *out;
    size_t in_size, out_size; /* What there is; after a step, what was used. */
} transfer;

typedef struct decoder decoder;

struct decoder {
    jfr_stream stream;
    const char *name, *magic;
    /* True at the end of a member. Sets the stream's failure on bad data. */
    bool (*step)(decoder *self, transfer *data);
    bool between_members, has_begun;
    z_stream zlib;
    jfr_fast_gzip *fast_gzip;
    bool uses_fast_gzip; /* For this member. */
    lzma_stream xz;
    bz_stream bzip2;
    LZ4F_dctx *lz4;
    ZSTD_DStream *zstd;
};

static void fail(decoder *self, bool out_of_memory, const char *cause)
{
    if (out_of_memory)
        jfr_error_set(&self->stream.failure, JFR_NOMEM, "out of memory");
    else
        jfr_error_set(&self->stream.failure, JFR_CORRUPT, "the %s data is damaged (%s)", self->name,
                      cause ? cause : "no reason given");
}

/* Tape and block devices pad with zeros, which are no damage. */
/* Frames of zstd and LZ4 have several magic numbers, which their decoders check. */
static bool begins_a_member(decoder *self)
{
    const uint8_t *next;
    size_t size = jfr_stream_peek(self->stream.below, MAGIC_BYTES, &next);
    if (self->zstd || self->lz4 ||
        memcmp(next, self->magic, JFR_MIN(size, strlen(self->magic))) == 0)
        return true;
    jfr_error_set(&self->stream.failure, JFR_CORRUPT, "the %s data is followed by something else",
                  self->name);
    return false;
}

static bool has_another_member(decoder *self)
{
    const uint8_t *next;
    while (jfr_stream_peek(self->stream.below, 1, &next) > 0) {
        if (*next != 0)
            return begins_a_member(self);
        jfr_stream_take(self->stream.below, 1);
    }
    jfr_error_copy(&self->stream.failure, &self->stream.below->failure);
    return false;
}

static size_t pull_decoded(jfr_stream *stream, uint8_t *to, size_t room)
{
    decoder *self = (decoder *)stream;
    while (stream->failure.status == JFR_OK) {
        if (self->between_members && !has_another_member(self))
            break;
        transfer data = {.out = to, .out_size = room};
        size_t available = data.in_size = jfr_stream_peek(stream->below, 1, &data.in);
        self->between_members = self->step(self, &data);
        self->has_begun = !self->between_members;
        jfr_stream_take(stream->below, data.in_size);
        if (data.out_size > 0)
            return data.out_size;
        if (available == 0 && !self->between_members && stream->failure.status == JFR_OK)
            jfr_stream_fail_early_end(stream, self->name);
    }
    return 0;
}

static bool step_zlib(decoder *self, transfer *data)
{
    z_stream *zlib = &self->zlib;
    zlib->next_in = data->in;
    zlib->avail_in = (uInt)data->in_size;
    zlib->next_out = data->out;
    zlib->avail_out = (uInt)data->out_size;
    int result = inflate(zlib, Z_NO_FLUSH);
    data->in_size -= zlib->avail_in;
    data->out_size -= zlib->avail_out;
    if (result == Z_STREAM_END)
        inflateReset(zlib);
    else if (result != Z_OK && result != Z_BUF_ERROR)
        fail(self, result == Z_MEM_ERROR, zlib->msg);
    return result == Z_STREAM_END;
}

static bool step_gzip(decoder *self, transfer *data)
{
    if (!self->has_begun) {
        if (data->in_size >= MIN_FAST_GZIP_BYTES && !self->fast_gzip)
            self->fast_gzip = jfr_fast_gzip_new();
        self->uses_fast_gzip = data->in_size >= MIN_FAST_GZIP_BYTES && self->fast_gzip;
    }
    if (!self->uses_fast_gzip)
        return step_zlib(self, data);
    const char *cause = NULL;
    bool has_ended = jfr_fast_gzip_step(self->fast_gzip, data->in, &data->in_size, data->out,
                                        &data->out_size, &cause);
    if (cause)
        fail(self, false, cause);
    return has_ended;
}

static bool step_xz(decoder *self, transfer *data)
{
    lzma_stream *xz = &self->xz;
    lzma_ret result = self->has_begun ? LZMA_OK : lzma_stream_decoder(xz, UINT64_MAX, 0);
    xz->next_in = data->in;
    xz->avail_in = data->in_size;
    xz->next_out = data->out;
    xz->avail_out = data->out_size;
    if (result == LZMA_OK)
        result = lzma_code(xz, LZMA_RUN);
    data->in_size -= xz->avail_in;
    data->out_size -= xz->avail_out;
    if (result != LZMA_OK && result != LZMA_STREAM_END && result != LZMA_BUF_ERROR)
        fail(self, result == LZMA_MEM_ERROR,
             result == LZMA_FORMAT_ERROR ? "no header" : "wrong data or checksum");
    return result == LZMA_STREAM_END;
}

static bool step_bzip2(decoder *self, transfer *data)
{
    bz_stream *bzip2 = &self->bzip2;
    int result = self->has_begun ? BZ_OK : BZ2_bzDecompressInit(bzip2, 0, 0);
    bzip2->next_in = (char *)data->in;
    bzip2->avail_in = (unsigned)data->in_size;
    bzip2->next_out = (char *)data->out;
    bzip2->avail_out = (unsigned)data->out_size;
    if (result == BZ_OK)
        result = BZ2_bzDecompress(bzip2);
    data->in_size -= bzip2->avail_in;
    data->out_size -= bzip2->avail_out;
    if (result == BZ_STREAM_END)
        BZ2_bzDecompressEnd(bzip2);
    else if (result != BZ_OK)
        fail(self, result == BZ_MEM_ERROR,
             result == BZ_DATA_ERROR_MAGIC ? "no header" : "wrong data or checksum");
    return result == BZ_STREAM_END;
}

static bool step_lz4(decoder *self, transfer *data)
{
    size_t result =
        LZ4F_decompress(self->lz4, data->out, &data->out_size, data->in, &data->in_size, NULL);
    if (LZ4F_isError(result)) {
        const char *cause = LZ4F_getErrorName(result);
        fail(self, strstr(cause, "allocation") != NULL, cause);
    }
    return result == 0;
}

static bool step_zstd(decoder *self, transfer *data)
{
    ZSTD_inBuffer in = {data->in, data->in_size, 0};
    ZSTD_outBuffer out = {data->out, data->out_size, 0};
    size_t result = ZSTD_decompressStream(self->zstd, &out, &in);
    data->in_size = in.pos;
    data->out_size = out.pos;
    if (ZSTD_isError(result))
        fail(self, ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation,
             ZSTD_getErrorName(result));
    return result == 0;
}

/* These two libraries drop a call's output when it fails, so they get little input at a time. */
static bool step_in_pieces(decoder *self, transfer *data)
{
    enum {
        PIECE_BYTES = 16 << 10
    };
    if (data->in_size > PIECE_BYTES)
        data->in_size = PIECE_BYTES;
    return self->lz4 ? step_lz4(self, data) : step_zstd(self, data);
}

static void destroy_decoder(jfr_stream *stream)
{
    decoder *self = (decoder *)stream;
    inflateEnd(&self->zlib);
    free(self->fast_gzip);
    lzma_end(&self->xz);
    BZ2_bzDecompressEnd(&self->bzip2);
    LZ4F_freeDecompressionContext(self->lz4);
    ZSTD_freeDStream(self->zstd);
}

static const struct {
    const char *name, *magic;
    bool (*step)(decoder *self, transfer *data);
} codecs[] = {
    [JFR_CODEC_GZIP] = {"gzip", "\x1f\x8b", step_gzip},
    [JFR_CODEC_LZ4] = {"LZ4", "\x04\x22\x4d\x18", step_in_pieces},
    [JFR_CODEC_ZSTD] = {"zstd", "\x28\xb5\x2f\xfd", step_in_pieces},
    [JFR_CODEC_XZ] = {"xz", "\3757zXZ", step_xz},
    [JFR_CODEC_BZIP2] = {"bzip2", "BZh", step_bzip2},
};

static bool is_skippable_frame(const uint8_t *start, size_t size)
{
    return size >= 4 && (start[0] & 0xf0) == 0x50 && memcmp(start + 1, "\x2a\x4d\x18", 3) == 0;
}

jfr_codec jfr_codec_of_content(const uint8_t *start, size_t size)
{
    for (jfr_codec codec = JFR_CODEC_GZIP; codec < JFR_COUNT_OF(codecs); codec++) {
        size_t length = strlen(codecs[codec].magic);
        if (size >= length && memcmp(start, codecs[codec].magic, length) == 0)
            return codec;
    }
    return is_skippable_frame(start, size) ? JFR_CODEC_ZSTD : JFR_CODEC_NONE;
}

/* Only the frame after any skippable ones tells zstd from LZ4. Where none follows, zstd says what
 * is wrong: content without a codec must be left unread, since a file is then read from its start.
 */
static jfr_codec find_codec(jfr_stream *stream)
{
    const uint8_t *start;
    size_t shown = jfr_stream_peek(stream, MAGIC_BYTES, &start);
    jfr_codec first = jfr_codec_of_content(start, shown);
    while (shown >= SKIPPABLE_HEADER_BYTES && is_skippable_frame(start, shown)) {
        uint32_t size;
        memcpy(&size, start + 4, sizeof size);
        jfr_stream_read(stream, NULL, SKIPPABLE_HEADER_BYTES + (size_t)le32toh(size));
        shown = jfr_stream_peek(stream, MAGIC_BYTES, &start);
    }
    jfr_codec after = jfr_codec_of_content(start, shown);
    return after != JFR_CODEC_NONE ? after : first;
}

static bool begin_codec(decoder *self, jfr_codec codec)
{
    switch (codec) {
    case JFR_CODEC_GZIP:
        return inflateInit2(&self->zlib, MAX_WBITS + 16) == Z_OK;
    case JFR_CODEC_LZ4:
        return !LZ4F_isError(LZ4F_createDecompressionContext(&self->lz4, LZ4F_VERSION));
    case JFR_CODEC_ZSTD:
        self->zstd = ZSTD_createDStream();
        return self->zstd && !ZSTD_isError(ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax,
                                                                  ZSTD_LARGEST_WINDOW_LOG));
    default:
        return true;
    }
}

jfr_status jfr_stream_decompress(jfr_stream **top, jfr_error *err)
{
    jfr_codec codec;
    for (unsigned depth = 0; (codec = find_codec(*top)) != JFR_CODEC_NONE; depth++) {
        if (depth == MAX_NESTING)
            return jfr_fail(err, JFR_LIMIT, "compressed more than %d times over", MAX_NESTING);
        decoder *self = (decoder *)jfr_stream_new(sizeof *self, *top);
        if (!self)
            return jfr_fail_nomem(err);
        self->stream.pull = pull_decoded;
        self->stream.destroy = destroy_decoder;
        self->name = codecs[codec].name;
        self->magic = codecs[codec].magic;
        self->step = codecs[codec].step;
        *top = &self->stream;
        if (!begin_codec(self, codec))
            return jfr_fail_nomem(err);
    }
    return JFR_OK;
}
