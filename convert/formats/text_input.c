#include "convert/formats/text_input.h"

#include "convert/formats/collapsed_input.h"
#include "convert/formats/foreign_page.h"
#include "convert/formats/format.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    BLOCK_BYTES = 256 << 10,
    GZIP_WINDOW_BITS = 15 + 16,
    MAGIC_BYTES = 16,
};

/* Of a page, or of one line of collapsed text. */
static const size_t most_text_bytes = (size_t)1 << 30;

typedef enum {
    ENCODING_UNKNOWN,
    ENCODING_UTF8,
    ENCODING_UTF16_LE,
    ENCODING_UTF16_BE,
} encoding;

typedef struct {
    encoding encoding;
    uint16_t pending;
    jfr_buffer text; /* In UTF-8. */
} decoder;

/* Without a byte order mark, UTF-16 shows by the zero half of its first character. */
static encoding encoding_of(const uint8_t *bytes, size_t size)
{
    if (size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1])))
        return ENCODING_UTF16_LE;
    if (size >= 2 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1])))
        return ENCODING_UTF16_BE;
    return ENCODING_UTF8;
}

/* Every block but the last has an even size. */
static void decode(decoder *d, const uint8_t *bytes, size_t size)
{
    if (d->encoding == ENCODING_UNKNOWN)
        d->encoding = encoding_of(bytes, size);
    if (d->encoding == ENCODING_UTF8) {
        jfr_buffer_put(&d->text, bytes, size);
        return;
    }
    size_t high = d->encoding == ENCODING_UTF16_LE;
    for (size_t at = 0; at + 1 < size; at += 2)
        jfr_buffer_put_utf16(&d->text, (uint16_t)(bytes[at + high] << 8 | bytes[at + !high]),
                             &d->pending);
}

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
    decoder d = {0};
    decode(&d, bytes, size);
    jfr_string text = jfr_buffer_string(&d.text);
    content_kind content = is_page(text)           ? CONTENT_PAGE
                           : looks_collapsed(text) ? CONTENT_COLLAPSED
                                                   : CONTENT_OTHER;
    jfr_buffer_free(&d.text);
    return content;
}

content_kind content_of(const void *start, size_t size)
{
    if (size < 2 || memcmp(start, "\x1f\x8b", 2) != 0)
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

typedef struct {
    gzFile file;
    const char *name;
    const message_sink *messages;
    uint64_t size_bytes; /* 0 if unknown. */
    uint8_t *block;
    decoder decoder;
    bool at_end;
    bool is_cut; /* Its compression is damaged, so what came last may be half a line. */
} text_source;

static jfr_status read_block(text_source *source, jfr_error *err)
{
    int size = gzread(source->file, source->block, BLOCK_BYTES), cause;
    int os_error = errno;
    gzerror(source->file, &cause);
    if (cause == Z_ERRNO)
        return jfr_fail_os(err, os_error, "cannot read %s", source->name);
    if (size > 0)
        decode(&source->decoder, source->block, (size_t)size);
    if (source->messages->progress && source->size_bytes > 0)
        source->messages->progress(source->messages->context, (uint64_t)gzoffset(source->file),
                                   source->size_bytes);
    source->at_end = size < BLOCK_BYTES;
    source->is_cut = cause != Z_OK;
    if (cause == Z_MEM_ERROR || source->decoder.text.failed)
        return jfr_fail_nomem(err);
    if (source->decoder.text.size > most_text_bytes)
        return jfr_fail(err, JFR_LIMIT, "%s: a page or a line is longer than 1 GiB", source->name);
    return JFR_OK;
}

static jfr_status read_page(profile *model, text_source *source, jfr_error *err)
{
    while (!source->at_end)
        JFR_TRY(read_block(source, err));
    jfr_string text = trim_blanks(jfr_buffer_string(&source->decoder.text));
    if (is_own_html(text))
        return read_own_html(model, text, source->name, err);
    return read_foreign_page(model, text, source->name, source->messages, err);
}

/* Hands over the whole lines that have come, and keeps the rest. `seen` bytes have no line end. */
static void pass_lines(text_source *source, size_t seen, collapsed_input *input)
{
    jfr_buffer *text = &source->decoder.text;
    size_t size = text->size;
    if (!source->at_end || source->is_cut) {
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
        .stack.model = model, .name = source->name, .messages = source->messages};
    jfr_status status = JFR_OK;
    pass_lines(source, 0, &input);
    while (status == JFR_OK && !source->at_end && !model->failed) {
        size_t seen = source->decoder.text.size;
        status = read_block(source, err);
        if (status == JFR_OK)
            pass_lines(source, seen, &input);
    }
    if (status == JFR_OK)
        status = collapsed_input_finish(&input, err);
    collapsed_input_free(&input);
    return status;
}

jfr_status read_text_input(profile *model, int fd, const char *name, const message_sink *messages,
                           jfr_error *err)
{
    int own_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (own_fd < 0)
        return jfr_fail_os(err, errno, "cannot read %s", name);
    text_source source = {.file = gzdopen(own_fd, "r"),
                          .name = name,
                          .messages = messages,
                          .block = malloc(BLOCK_BYTES)};
    struct stat info;
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode))
        source.size_bytes = (uint64_t)info.st_size;
    jfr_status status =
        source.file && source.block ? read_block(&source, err) : jfr_fail_nomem(err);
    if (status == JFR_OK && is_page(jfr_buffer_string(&source.decoder.text)))
        status = read_page(model, &source, err);
    else if (status == JFR_OK)
        status = read_lines(model, &source, err);
    if (status == JFR_OK && source.is_cut)
        say(messages, MESSAGE_DAMAGE,
            "%s: the gzip stream is cut or damaged after %lld bytes of text; the rest is lost",
            name, (long long)gztell(source.file));
    if (source.file)
        gzclose(source.file);
    else
        close(own_fd);
    free(source.block);
    jfr_buffer_free(&source.decoder.text);
    return status == JFR_OK && model->failed ? jfr_fail_nomem(err) : status;
}
