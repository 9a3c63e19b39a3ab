#include "reader/input/decompress.h"

#include <lz4frame.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

typedef struct {
    const uint8_t *in;
    uint8_t *out;
    size_t in_size, out_size; /* What there is; after a step, what was used. */
} transfer;

typedef struct decoder decoder;

struct decoder {
    jfr_stream stream;
    const char *name;
    /* True at the end of a member. Sets the stream's failure on bad data. */
    bool (*step)(decoder *self, transfer *data);
    bool between_members, single_member;
    z_stream zlib;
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
static bool has_another_member(decoder *self)
{
    const uint8_t *next;
    while (!self->single_member && jfr_stream_peek(self->stream.below, 1, &next) > 0) {
        if (*next != 0)
            return true;
        jfr_stream_take(self->stream.below, 1);
    }
    if (!self->single_member)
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
    LZ4F_freeDecompressionContext(self->lz4);
    ZSTD_freeDStream(self->zstd);
}

static decoder *new_decoder(jfr_stream *below, const char *name,
                            bool (*step)(decoder *self, transfer *data))
{
    decoder *self = (decoder *)jfr_stream_new(sizeof *self, below);
    if (self) {
        self->stream.pull = pull_decoded;
        self->stream.destroy = destroy_decoder;
        self->name = name;
        self->step = step;
    }
    return self;
}

static jfr_stream *if_ready(decoder *self, bool ready)
{
    if (self && !ready)
        jfr_stream_pop(&self->stream);
    return ready ? &self->stream : NULL;
}

jfr_stream *jfr_stream_of_gzip(jfr_stream *below)
{
    decoder *self = new_decoder(below, "gzip", step_zlib);
    return if_ready(self, self && inflateInit2(&self->zlib, MAX_WBITS + 16) == Z_OK);
}

jfr_stream *jfr_stream_of_deflate(jfr_stream *below)
{
    decoder *self = new_decoder(below, "zip", step_zlib);
    if (self)
        self->single_member = true;
    return if_ready(self, self && inflateInit2(&self->zlib, -MAX_WBITS) == Z_OK);
}

jfr_stream *jfr_stream_of_lz4(jfr_stream *below)
{
    decoder *self = new_decoder(below, "LZ4", step_in_pieces);
    return if_ready(
        self, self && !LZ4F_isError(LZ4F_createDecompressionContext(&self->lz4, LZ4F_VERSION)));
}

jfr_stream *jfr_stream_of_zstd(jfr_stream *below)
{
    decoder *self = new_decoder(below, "zstd", step_in_pieces);
    if (self)
        self->zstd = ZSTD_createDStream();
    return if_ready(self, self && self->zstd);
}
