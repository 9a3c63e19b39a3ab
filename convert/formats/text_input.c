#include "convert/formats/text_input.h"

#include "convert/formats/collapsed_input.h"
#include "convert/formats/foreign_page.h"
#include "convert/formats/text_lines.h"
#include "convert/formats/text_source.h"
#include "page/page.h"

#include <inttypes.h>
#include <strings.h>

enum {
    MAGIC_BYTES = 16
};

static bool is_page(jfr_string text)
{
    static const char *const openings[] = {"<!doctype html", "<html", "<!--"};
    text = trim_blanks(text);
    for (size_t at = 0; at < JFR_COUNT_OF(openings); at++) {
        size_t size = strlen(openings[at]);
        if (text.size >= size && strncasecmp(text.data, openings[at], size) == 0)
            return true;
    }
    return false;
}

static content_kind content_of_plain(const uint8_t *bytes, size_t size)
{
    if (jfr_is_recording(bytes, size))
        return CONTENT_RECORDING;
    text_decoder decoder = {0};
    text_decode(&decoder, bytes, size);
    jfr_string text = jfr_buffer_string(&decoder.text);
    content_kind content = is_page(text)           ? CONTENT_PAGE
                           : looks_collapsed(text) ? CONTENT_COLLAPSED
                                                   : CONTENT_OTHER;
    jfr_buffer_free(&decoder.text);
    return content;
}

content_kind content_of(const void *start, size_t size)
{
    if (!is_gzip(start, size))
        return content_of_plain(start, size);
    uint8_t plain[CONTENT_PROBE_BYTES];
    z_stream stream = {.next_in = start,
                       .avail_in = (uInt)JFR_MIN(size, CONTENT_PROBE_BYTES),
                       .next_out = plain,
                       .avail_out = MAGIC_BYTES};
    if (inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK)
        return CONTENT_RECORDING;
    int result = inflate(&stream, Z_SYNC_FLUSH);
    if (result == Z_OK && !jfr_is_recording(plain, stream.total_out)) {
        stream.avail_out = (uInt)(sizeof plain - stream.total_out);
        result = inflate(&stream, Z_SYNC_FLUSH);
    }
    bool is_whole = result == Z_STREAM_END && stream.avail_in == 0;
    inflateEnd(&stream);
    /* What cannot be seen into may well be a recording. */
    if (stream.total_out < 4 && !is_whole)
        return CONTENT_RECORDING;
    return content_of_plain(plain, stream.total_out);
}

static jfr_status read_page(profile *model, text_source *source, jfr_error *err)
{
    while (!source->at_end)
        JFR_TRY(text_source_read(source, err));
    jfr_string text = trim_blanks(jfr_buffer_string(&source->decoder.text));
    if (is_own_html(text))
        return read_own_html(model, text, source->name, source->listener, err);
    return read_foreign_page(model, text, source->name, source->listener, err);
}

/* Hands over the whole lines that have come, and keeps the rest. `seen` bytes have no line end. */
static void pass_lines(text_source *source, size_t seen, collapsed_input *input)
{
    jfr_buffer *text = &source->decoder.text;
    size_t size = text->size;
    if (!source->at_end || source->damage) {
        while (size > seen && text->data[size - 1] != '\n' && text->data[size - 1] != '\r')
            size--;
        size = size > seen ? size : 0;
    }
    if (size == 0)
        return;
    collapsed_input_read(input, (jfr_string){(const char *)text->data, size});
    memmove(text->data, text->data + size, text->size - size);
    text->size -= size;
}

static jfr_status read_lines(profile *model, text_source *source, jfr_error *err)
{
    collapsed_input input = {
        .stack.model = model, .name = source->name, .listener = source->listener};
    jfr_status status = JFR_OK;
    pass_lines(source, 0, &input);
    while (status == JFR_OK && !source->at_end && !model->failed) {
        size_t seen = source->decoder.text.size;
        status = text_source_read(source, err);
        if (status == JFR_OK)
            pass_lines(source, seen, &input);
    }
    if (status == JFR_OK)
        status = collapsed_input_finish(&input, err);
    collapsed_input_free(&input);
    return status;
}

jfr_status read_text_input(profile *model, int fd, const char *name, const jfr_listener *listener,
                           jfr_error *err)
{
    text_source source;
    jfr_status status = text_source_open(&source, fd, name, listener, err);
    if (status == JFR_OK && is_page(jfr_buffer_string(&source.decoder.text)))
        status = read_page(model, &source, err);
    else if (status == JFR_OK)
        status = read_lines(model, &source, err);
    if (source.damage)
        diagnose_damage(listener, "damaged-gzip", name,
                        "%s: the gzip stream %s after %" PRIu64 " bytes of text; the rest is lost",
                        name, source.damage, source.unpacked_bytes);
    text_source_free(&source);
    return status == JFR_OK && model->failed ? jfr_fail_nomem(err) : status;
}
