#include "convert/formats/text_source.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 256 << 10,
    MAX_TEXT_BYTES = 1 << 30, /* Of a page, or of one line of collapsed text. */
    GZIP_FIRST_BYTE = 0x1f,
};

/* Without a byte order mark, UTF-16 shows by the zero half of its first character. */
static text_encoding encoding_of(const uint8_t *bytes, size_t size)
{
    if (size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1])))
        return ENCODING_UTF16_LE;
    if (size >= 2 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1])))
        return ENCODING_UTF16_BE;
    return ENCODING_UTF8;
}

void text_decode(text_decoder *decoder, const uint8_t *block, size_t size)
{
    if (decoder->encoding == ENCODING_UNKNOWN)
        decoder->encoding = encoding_of(block, size);
    if (decoder->encoding == ENCODING_UTF8) {
        jfr_buffer_put(&decoder->text, block, size);
        return;
    }
    size_t high = decoder->encoding == ENCODING_UTF16_LE;
    for (size_t at = 0; at + 1 < size; at += 2)
        jfr_buffer_put_utf16(&decoder->text, (uint16_t)(block[at + high] << 8 | block[at + !high]),
                             &decoder->pending);
}

/* A whole block, or all that is left. */
static jfr_status read_raw(text_source *source, jfr_error *err)
{
    z_stream *stream = &source->stream;
    stream->next_in = source->raw;
    stream->avail_in = 0;
    for (ssize_t size = 1; size != 0 && stream->avail_in < BLOCK_BYTES;) {
        size = read(source->fd, source->raw + stream->avail_in, BLOCK_BYTES - stream->avail_in);
        if (size < 0 && errno != EINTR)
            return jfr_fail_os(err, errno, "cannot read %s", source->name);
        stream->avail_in += (uInt)JFR_MAX(size, 0);
    }
    source->read_bytes += stream->avail_in;
    const jfr_listener *listener = source->listener;
    if (listener->progress)
        listener->progress(listener->context, source->read_bytes, source->size_bytes);
    return JFR_OK;
}

static jfr_status refill(text_source *source, jfr_error *err)
{
    return source->stream.avail_in > 0 ? JFR_OK : read_raw(source, err);
}

static void end_with(text_source *source, const char *damage)
{
    source->at_end = true;
    source->damage = damage;
}

/* zlib's gzread() would do, but it drops in silence whatever follows the last member. */
static jfr_status inflate_some(text_source *source, jfr_error *err)
{
    z_stream *stream = &source->stream;
    if (stream->avail_in == 0) {
        end_with(source, source->in_member ? "is cut" : NULL);
    } else if (!source->in_member && *stream->next_in == 0) {
        stream->next_in++; /* Padding. */
        stream->avail_in--;
    } else if (!source->in_member && *stream->next_in != GZIP_FIRST_BYTE) {
        end_with(source, "is followed by something else");
    } else {
        int result = inflate(stream, Z_NO_FLUSH);
        if (result == Z_MEM_ERROR)
            return jfr_fail_nomem(err);
        source->in_member = result != Z_STREAM_END;
        if (result == Z_STREAM_END)
            inflateReset(stream);
        else if (result != Z_OK)
            end_with(source, "is damaged, so some text may be wrong, and breaks off");
    }
    return JFR_OK;
}

static jfr_status read_gzip(text_source *source, jfr_error *err)
{
    z_stream *stream = &source->stream;
    stream->next_out = source->unpacked;
    stream->avail_out = BLOCK_BYTES;
    while (stream->avail_out > 0 && !source->at_end) {
        JFR_TRY(refill(source, err));
        JFR_TRY(inflate_some(source, err));
    }
    source->unpacked_bytes += BLOCK_BYTES - stream->avail_out;
    text_decode(&source->decoder, source->unpacked, BLOCK_BYTES - stream->avail_out);
    return JFR_OK;
}

static jfr_status read_plain(text_source *source, jfr_error *err)
{
    JFR_TRY(refill(source, err));
    text_decode(&source->decoder, source->raw, source->stream.avail_in);
    source->at_end = source->stream.avail_in < BLOCK_BYTES;
    source->stream.avail_in = 0;
    return JFR_OK;
}

jfr_status text_source_read(text_source *source, jfr_error *err)
{
    JFR_TRY(source->is_gzip ? read_gzip(source, err) : read_plain(source, err));
    if (source->decoder.text.failed)
        return jfr_fail_nomem(err);
    if (source->decoder.text.size > MAX_TEXT_BYTES)
        return jfr_fail(err, JFR_LIMIT, "%s: a page or a line is longer than 1 GiB", source->name);
    return JFR_OK;
}

jfr_status text_source_open(text_source *source, int fd, const char *name,
                            const jfr_listener *listener, jfr_error *err)
{
    *source = (text_source){.fd = fd, .name = name, .listener = listener};
    struct stat info;
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode))
        source->size_bytes = (uint64_t)info.st_size;
    source->raw = malloc(BLOCK_BYTES);
    source->unpacked = malloc(BLOCK_BYTES);
    if (!source->raw || !source->unpacked)
        return jfr_fail_nomem(err);
    JFR_TRY(read_raw(source, err));
    if (is_gzip(source->raw, source->stream.avail_in)) {
        if (inflateInit2(&source->stream, GZIP_WINDOW_BITS) != Z_OK)
            return jfr_fail_nomem(err);
        source->is_gzip = true;
    }
    return text_source_read(source, err);
}

void text_source_free(text_source *source)
{
    if (source->is_gzip)
        inflateEnd(&source->stream);
    free(source->raw);
    free(source->unpacked);
    jfr_buffer_free(&source->decoder.text);
}
