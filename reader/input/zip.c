#include "reader/input/zip.h"

#include "base/text.h"
#include "reader/input/decompress.h"

#include <zlib.h>

enum {
    LOCAL_HEADER_BYTES = 30,
    DESCRIPTOR_BYTES = 16,     /* Signature, CRC and two sizes. */
    MAX_DESCRIPTOR_BYTES = 24, /* With 64-bit sizes. */
    FLAG_ENCRYPTED = 1,
    FLAG_SIZES_FOLLOW = 8,
    METHOD_STORED = 0,
    METHOD_DEFLATED = 8,
    EXTRA_ZIP64 = 1,
};

typedef struct {
    jfr_stream stream;
    jfr_stream *inflater; /* Of a deflated entry. */
    jfr_buffer name;
    uint64_t stored_left; /* Of an entry whose size is known and that is not being inflated. */
    uint32_t expected_crc, crc;
    bool sizes_follow, readable;
    bool in_entry;
    bool lost_place; /* Where the next entry begins is unknown. */
    size_t files_seen;
} zip_stream;

static uint64_t little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}

static bool has_signature(const uint8_t *bytes, size_t size, const char *signature)
{
    return size >= 4 && memcmp(bytes, signature, 4) == 0;
}

/* How much of what is shown is data of a stored entry of unknown size: all up to a descriptor that
 * names the right size. */
static size_t data_before_descriptor(const zip_stream *zip, const uint8_t *bytes, size_t size)
{
    size_t at = 0;
    for (; at + DESCRIPTOR_BYTES <= size; at++) {
        if (has_signature(bytes + at, 4, "PK\7\10") &&
            little_endian(bytes + at + 8, 4) == (uint32_t)(zip->stream.pulled_bytes + at))
            break;
    }
    return size < DESCRIPTOR_BYTES ? size : at;
}

static size_t read_stored(zip_stream *zip, uint8_t *to, size_t room)
{
    const uint8_t *bytes;
    size_t shown = jfr_stream_peek(zip->stream.below, DESCRIPTOR_BYTES, &bytes);
    bool size_unknown = zip->sizes_follow && zip->readable;
    size_t size =
        size_unknown ? data_before_descriptor(zip, bytes, shown) : JFR_MIN(shown, zip->stored_left);
    size = JFR_MIN(size, room);
    if (shown == 0 && (size_unknown || zip->stored_left > 0))
        jfr_stream_fail_early_end(&zip->stream, "zip");
    zip->stored_left -= size_unknown ? 0 : size;
    return jfr_stream_read(zip->stream.below, to, size);
}

static void read_descriptor(zip_stream *zip)
{
    const uint8_t *bytes;
    size_t shown = jfr_stream_peek(zip->stream.below, MAX_DESCRIPTOR_BYTES + 4, &bytes);
    size_t crc_at = has_signature(bytes, shown, "PK\7\10") ? 4 : 0;
    /* Nothing says whether its sizes have 32 or 64 bits, but a header follows it. */
    for (size_t end = crc_at + 12; end <= crc_at + 20 && end < shown; end += 8) {
        if (has_signature(bytes + end, shown - end, "PK\3\4") ||
            has_signature(bytes + end, shown - end, "PK\1\2")) {
            zip->expected_crc = (uint32_t)little_endian(bytes + crc_at, 4);
            jfr_stream_take(zip->stream.below, end);
            return;
        }
    }
    jfr_stream_fail_early_end(&zip->stream, "zip");
}

static size_t pull_entry(jfr_stream *stream, uint8_t *to, size_t room)
{
    zip_stream *zip = (zip_stream *)stream;
    size_t got =
        zip->inflater ? jfr_stream_read(zip->inflater, to, room) : read_stored(zip, to, room);
    zip->crc = (uint32_t)crc32_z(zip->crc, to, got);
    if (got > 0)
        return got;
    if (zip->inflater)
        jfr_error_copy(&stream->failure, &zip->inflater->failure);
    if (stream->failure.status == JFR_OK && zip->sizes_follow)
        read_descriptor(zip);
    zip->lost_place = stream->failure.status != JFR_OK;
    zip->in_entry = false;
    if (!zip->lost_place && zip->crc != zip->expected_crc)
        jfr_error_set(&stream->failure, JFR_CORRUPT, "the zip data is damaged (wrong checksum)");
    return 0;
}

static void destroy_zip(jfr_stream *stream)
{
    zip_stream *zip = (zip_stream *)stream;
    if (zip->inflater)
        jfr_stream_pop(zip->inflater);
    zip->inflater = NULL;
    jfr_buffer_free(&zip->name);
}

jfr_stream *jfr_stream_of_zip(jfr_stream *below)
{
    jfr_stream *stream = jfr_stream_new(sizeof(zip_stream), below);
    if (stream) {
        stream->pull = pull_entry;
        stream->destroy = destroy_zip;
        stream->ended = true;
    }
    return stream;
}

static uint64_t zip64_stored_size(const uint8_t *extra, size_t size)
{
    for (size_t at = 0; at + 20 <= size; at += 4 + little_endian(extra + at + 2, 2)) {
        if (little_endian(extra + at, 2) == EXTRA_ZIP64)
            return little_endian(extra + at + 12, 8);
    }
    return UINT32_MAX;
}

static jfr_status begin_entry(zip_stream *zip, jfr_error *err)
{
    jfr_stream *stream = &zip->stream, *below = stream->below;
    uint8_t header[LOCAL_HEADER_BYTES] = {0};
    bool whole = jfr_stream_read(below, header, sizeof header) == sizeof header;
    size_t name_size = little_endian(header + 26, 2), extra_size = little_endian(header + 28, 2);
    const uint8_t *rest;
    if (!whole || jfr_stream_peek(below, name_size + extra_size, &rest) < name_size + extra_size)
        return jfr_fail(err, JFR_TRUNCATED, "the zip data is cut short");

    destroy_zip(stream);
    jfr_buffer_put_java_utf8(&zip->name, rest, name_size);
    zip->stored_left = little_endian(header + 18, 4);
    if (zip->stored_left == UINT32_MAX)
        zip->stored_left = zip64_stored_size(rest + name_size, extra_size);
    jfr_stream_take(below, name_size + extra_size);

    unsigned flags = (unsigned)little_endian(header + 6, 2);
    unsigned method = (unsigned)little_endian(header + 8, 2);
    zip->sizes_follow = flags & FLAG_SIZES_FOLLOW;
    zip->readable =
        !(flags & FLAG_ENCRYPTED) && (method == METHOD_STORED || method == METHOD_DEFLATED);
    zip->expected_crc = (uint32_t)little_endian(header + 14, 4);
    zip->crc = 0;
    zip->in_entry = true;
    stream->ahead_from = stream->ahead_to = stream->pulled_bytes = 0;
    stream->ended = !zip->readable;
    stream->failure.status = JFR_OK;
    if (flags & FLAG_ENCRYPTED)
        jfr_error_set(&stream->failure, JFR_UNSUPPORTED, "the entry is encrypted; unzip it first");
    else if (!zip->readable)
        jfr_error_set(&stream->failure, JFR_UNSUPPORTED,
                      "the entry is compressed by method %u; unzip it first", method);
    else if (method == METHOD_DEFLATED)
        zip->inflater = jfr_stream_of_deflate(below);
    if (zip->name.failed || (zip->readable && method == METHOD_DEFLATED && !zip->inflater))
        return jfr_fail_nomem(err);
    return JFR_OK;
}

/* Gives the failure that ended the entry, if that was not seen while it was being read. */
static jfr_status leave_entry(zip_stream *zip, jfr_error *err)
{
    if (!zip->in_entry)
        return JFR_OK;
    zip->in_entry = false;
    if (!zip->readable) {
        jfr_stream_read(zip->stream.below, NULL, zip->stored_left);
        if (zip->sizes_follow)
            return jfr_fail(err, JFR_UNSUPPORTED, "any entries after %s are out of reach",
                            jfr_buffer_text(&zip->name));
        return JFR_OK;
    }
    jfr_stream_read(&zip->stream, NULL, SIZE_MAX);
    return zip->lost_place ? jfr_error_copy(err, &zip->stream.failure) : JFR_OK;
}

static bool is_visible_file(jfr_string name)
{
    return !jfr_string_ends_with(name, "/") && !jfr_string_starts_with(name, "__MACOSX/") &&
           !jfr_string_contains(name, "/.") &&
           (!jfr_string_starts_with(name, ".") || jfr_string_starts_with(name, "./"));
}

static jfr_status find_file(zip_stream *zip, jfr_error *err)
{
    do {
        JFR_TRY(leave_entry(zip, err));
        const uint8_t *next;
        size_t shown = jfr_stream_peek(zip->stream.below, 4, &next);
        if (has_signature(next, shown, "PK\1\2") || has_signature(next, shown, "PK\5\6"))
            return zip->files_seen ? JFR_END
                                   : jfr_fail(err, JFR_NOT_JFR, "a zip archive with no files");
        if (!has_signature(next, shown, "PK\3\4"))
            return jfr_fail(err, shown < 4 ? JFR_TRUNCATED : JFR_CORRUPT,
                            "the zip data is %s; any further entries are lost",
                            shown < 4 ? "cut short" : "damaged");
        JFR_TRY(begin_entry(zip, err));
    } while (!is_visible_file(jfr_buffer_string(&zip->name)));
    zip->files_seen++;
    return JFR_OK;
}

jfr_status jfr_zip_next_entry(jfr_stream *stream, const char **name, jfr_error *err)
{
    zip_stream *zip = (zip_stream *)stream;
    jfr_status status = zip->lost_place ? JFR_END : find_file(zip, err);
    zip->lost_place = status != JFR_OK;
    *name = jfr_buffer_text(&zip->name);
    return status;
}
