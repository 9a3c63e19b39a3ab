#include "reader/input/archive.h"

#include "base/file_names.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

enum {
    /* Small, since a call into libarchive that fails gives none of its bytes. */
    PIECE_BYTES = 16 << 10
};

typedef struct {
    jfr_stream stream;
    const char *format;
    struct archive *archive;
    jfr_buffer name;
    size_t files_seen;
    bool is_open, reached_end;
    bool lost_place; /* Where the next entry begins is unknown. */
} archive_stream;

/* The bytes stay in the stream's buffer until the next call, as libarchive needs. The pieces are of
 * one size, or what is saved of a damaged entry would depend on how a pipe was written to. */
static la_ssize_t read_below(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    archive_stream *self = context;
    size_t size = jfr_stream_peek(self->stream.below, PIECE_BYTES, (const uint8_t **)bytes);
    size = JFR_MIN(size, PIECE_BYTES);
    jfr_stream_take(self->stream.below, size);
    self->reached_end = size == 0;
    return (la_ssize_t)size;
}

static jfr_status explain_failure(archive_stream *self, int result, jfr_error *err)
{
    const char *cause = archive_error_string(self->archive);
    self->lost_place |= result == ARCHIVE_FATAL;
    if (archive_errno(self->archive) == ENOMEM)
        return jfr_fail_nomem(err);
    if (self->reached_end && self->lost_place) {
        JFR_TRY(jfr_error_copy(err, &self->stream.below->failure));
        return jfr_fail(err, JFR_TRUNCATED, "the %s data is cut short", self->format);
    }
    return jfr_fail(err, JFR_CORRUPT, "the %s data is damaged or unsupported (%s)", self->format,
                    cause ? cause : "no reason given");
}

static size_t pull_entry(jfr_stream *stream, uint8_t *to, size_t room)
{
    archive_stream *self = (archive_stream *)stream;
    la_ssize_t got = archive_read_data(self->archive, to, JFR_MIN(room, PIECE_BYTES));
    if (got < 0)
        explain_failure(self, (int)got, &stream->failure);
    return got < 0 ? 0 : (size_t)got;
}

static void destroy_archive(jfr_stream *stream)
{
    archive_stream *self = (archive_stream *)stream;
    archive_read_free(self->archive);
    jfr_buffer_free(&self->name);
}

jfr_stream *jfr_stream_of_archive(jfr_stream *below, bool is_zip)
{
    archive_stream *self = (archive_stream *)jfr_stream_new(sizeof *self, below);
    if (!self)
        return NULL;
    self->stream.pull = pull_entry;
    self->stream.destroy = destroy_archive;
    self->stream.ended = true;
    self->format = is_zip ? "zip" : "tar";
    self->archive = archive_read_new();
    if (self->archive && (is_zip ? archive_read_support_format_zip_streamable(self->archive)
                                 : archive_read_support_format_tar(self->archive)) == ARCHIVE_OK)
        return &self->stream;
    jfr_stream_pop(&self->stream);
    return NULL;
}

/* Reads the rest of the entry through our own stream, whose limit on expansion then applies. */
static jfr_status leave_entry(archive_stream *self, jfr_error *err)
{
    jfr_stream *stream = &self->stream;
    bool had_failed = stream->failure.status != JFR_OK;
    jfr_stream_read(stream, NULL, SIZE_MAX);
    self->lost_place |= stream->failure.status == JFR_LIMIT;
    return self->lost_place && !had_failed ? jfr_error_copy(err, &stream->failure) : JFR_OK;
}

/* macOS keeps a file's attributes in a second entry, named ._FILE. */
static bool is_file(struct archive_entry *entry, const char *name)
{
    return archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
           !jfr_string_starts_with(base_name_of(name), "._");
}

/* A compressed stream's checksum comes after the archive's own end. */
static jfr_status finish_archive(archive_stream *self, jfr_error *err)
{
    jfr_stream_read(self->stream.below, NULL, SIZE_MAX);
    JFR_TRY(jfr_error_copy(err, &self->stream.below->failure));
    return self->files_seen
               ? JFR_END
               : jfr_fail(err, JFR_NOT_JFR, "a %s archive with no files", self->format);
}

static jfr_status find_file(archive_stream *self, jfr_error *err)
{
    jfr_stream *stream = &self->stream;
    if (!self->is_open &&
        archive_read_open(self->archive, self, NULL, read_below, NULL) != ARCHIVE_OK)
        return explain_failure(self, ARCHIVE_FATAL, err);
    self->is_open = true;
    for (;;) {
        JFR_TRY(leave_entry(self, err));
        if (self->lost_place)
            return JFR_END;
        struct archive_entry *entry;
        int result = archive_read_next_header(self->archive, &entry);
        if (result == ARCHIVE_EOF)
            return finish_archive(self, err);
        /* A warning is about a name that this locale cannot show. */
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return explain_failure(self, ARCHIVE_FATAL, err);
        const char *name = archive_entry_pathname(entry);
        name = name ? name : "a file with a name that is not ASCII";
        self->name.size = 0;
        jfr_buffer_put_java_utf8(&self->name, (const uint8_t *)name, strlen(name));
        stream->ahead_from = stream->ahead_to = 0;
        stream->failure.status = JFR_OK;
        if (archive_entry_is_encrypted(entry))
            jfr_error_set(&stream->failure, JFR_UNSUPPORTED,
                          "the entry is encrypted; unzip it first");
        stream->ended = stream->failure.status != JFR_OK;
        if (is_file(entry, name)) {
            self->files_seen++;
            return self->name.failed ? jfr_fail_nomem(err) : JFR_OK;
        }
    }
}

jfr_status jfr_archive_next_entry(jfr_stream *stream, const char **name, jfr_error *err)
{
    archive_stream *self = (archive_stream *)stream;
    jfr_status status = self->lost_place ? JFR_END : find_file(self, err);
    self->lost_place = status != JFR_OK;
    *name = jfr_buffer_text(&self->name);
    return status;
}
