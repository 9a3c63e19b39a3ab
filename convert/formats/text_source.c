#include "convert/formats/text_source.h"

#include "base/decompress.h"

#include <stdlib.h>

enum {
    BLOCK_BYTES = 256 << 10,
    MAX_TEXT_BYTES = 1 << 30, /* Of a page, or of one line of collapsed text. */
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

jfr_status text_source_read(text_source *source, jfr_error *err)
{
    size_t size = jfr_stream_read(source->top, source->block, BLOCK_BYTES);
    text_decode(&source->decoder, source->block, size);
    progress_send(source->listener, source->raw->pulled_bytes, source->size_bytes);
    source->at_end = size < BLOCK_BYTES;
    jfr_status failure = source->at_end ? source->top->failure.status : JFR_OK;
    source->is_damaged = failure == JFR_CORRUPT || failure == JFR_TRUNCATED;
    if (failure != JFR_OK && !source->is_damaged) {
        jfr_error_copy(err, &source->top->failure);
        jfr_error_prefix(err, "%s", source->name);
        return failure;
    }
    if (source->decoder.text.failed)
        return jfr_fail_nomem(err);
    if (source->decoder.text.size > MAX_TEXT_BYTES)
        return jfr_fail(err, JFR_LIMIT, "%s: a page or a line is longer than 1 GiB", source->name);
    return JFR_OK;
}

jfr_status text_source_open(text_source *source, jfr_stream *raw, uint64_t size_bytes,
                            const char *name, const jfr_listener *listener, jfr_error *err)
{
    *source = (text_source){name, listener, size_bytes, raw, raw, .block = malloc(BLOCK_BYTES)};
    if (!source->block)
        return jfr_fail_nomem(err);
    JFR_TRY(jfr_stream_decompress(&source->top, err));
    return text_source_read(source, err);
}

void text_source_free(text_source *source)
{
    while (source->top != source->raw)
        source->top = jfr_stream_pop(source->top);
    free(source->block);
    jfr_buffer_free(&source->decoder.text);
}
