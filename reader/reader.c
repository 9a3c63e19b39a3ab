/* From a path to chunks: the files of a directory, and the containers within each file. */
#include "base/decompress.h"
#include "reader/bounds.h"
#include "reader/input/archive.h"
#include "reader/input/sniff.h"
#include "reader/next_chunk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct jfr_reader {
    jfr_reader_opts opts;
    jfr_shared *shared;
    JFR_VEC(char *) paths; /* Of a directory's files. */
    size_t next_path;
    uint64_t earlier_files_bytes;

    /* The open file, as a stack of streams: `raw` at the bottom, `top` giving the content. */
    jfr_origin *file;
    jfr_stream *raw, *top;
    jfr_stream *archives[JFR_MAX_ARCHIVE_NESTING]; /* Among them, from the outermost. */
    jfr_origin *archive_names[JFR_MAX_ARCHIVE_NESTING];
    size_t archive_count;
    jfr_buffer entry_name; /* Empty outside a directory or an archive. */
    bool is_seekable;
    uint64_t start_offset;

    bool is_framing;
    jfr_framer framer;
    jfr_previous_metadata previous_metadata;
};

static jfr_status new_reader(jfr_reader **out, const jfr_reader_opts *given, jfr_error *err)
{
    *out = NULL;
    jfr_reader_opts opts;
    JFR_TRY(jfr_options_copy(&opts, sizeof opts, given, err));
    if (opts.flags & ~(uint64_t)JFR_READER_DEFER_LOAD)
        return jfr_fail(err, JFR_UNSUPPORTED, "a flag needs a later jfrkit than %s", jfr_version());
    opts.max_chunk_bytes = opts.max_chunk_bytes
                               ? JFR_MIN(opts.max_chunk_bytes, JFR_LARGEST_CHUNK_BYTES)
                               : JFR_DEFAULT_MAX_CHUNK_BYTES;
    jfr_reader *reader = calloc(1, sizeof *reader);
    jfr_shared *shared = jfr_shared_new();
    if (!reader || !shared) {
        free(reader);
        jfr_shared_release(shared);
        return jfr_fail_nomem(err);
    }
    reader->opts = opts;
    reader->shared = shared;
    *out = reader;
    return JFR_OK;
}

static jfr_status opened(jfr_reader **out, jfr_status status)
{
    if (status != JFR_OK) {
        jfr_reader_close(*out);
        *out = NULL;
    }
    return status;
}

static void stop_framing(jfr_reader *reader)
{
    if (reader->is_framing && reader->raw && !reader->framer.window.stream)
        reader->raw->pulled_bytes = reader->framer.window.offset;
    jfr_window_free(&reader->framer.window);
    jfr_origin_release(reader->framer.origin);
    reader->framer = (jfr_framer){0};
    reader->is_framing = false;
}

static void pop_to(jfr_reader *reader, const jfr_stream *stream)
{
    while (reader->top != stream)
        reader->top = jfr_stream_pop(reader->top);
}

static void close_file(jfr_reader *reader)
{
    stop_framing(reader);
    reader->earlier_files_bytes += reader->raw ? reader->raw->pulled_bytes : 0;
    pop_to(reader, NULL);
    while (reader->archive_count > 0)
        jfr_origin_release(reader->archive_names[--reader->archive_count]);
    jfr_origin_release(reader->file);
    reader->file = NULL;
    reader->raw = NULL;
}

/* Takes over the descriptor, if there is one, and the stream. */
static jfr_status begin_file(jfr_reader *reader, const char *name, int fd, jfr_stream *raw,
                             jfr_error *err)
{
    struct stat about;
    off_t start =
        fd >= 0 && fstat(fd, &about) == 0 && S_ISREG(about.st_mode) ? lseek(fd, 0, SEEK_CUR) : -1;
    reader->is_seekable = start >= 0;
    reader->start_offset = (uint64_t)start;
    reader->raw = reader->top = raw;
    reader->file = jfr_origin_new(name, fd);
    if (reader->file && raw)
        return JFR_OK;
    if (!reader->file && fd >= 0)
        close(fd);
    close_file(reader);
    return jfr_fail_nomem(err);
}

static jfr_status begin_fd(jfr_reader *reader, const char *name, int fd, jfr_error *err)
{
    if (fd < 0)
        return jfr_fail_os(err, errno, "%s", name);
    return begin_file(reader, name, fd, jfr_stream_of_fd(fd), err);
}

static jfr_status begin_path(jfr_reader *reader, const char *path, jfr_error *err)
{
    return begin_fd(reader, path, open(path, O_RDONLY | O_CLOEXEC), err);
}

static jfr_status remember_path(void *context, const char *path)
{
    jfr_reader *reader = context;
    char *copy = strdup(path);
    if (copy && jfr_vec_push(&reader->paths, copy))
        return JFR_OK;
    free(copy);
    return JFR_NOMEM;
}

static jfr_status begin_directory(jfr_reader *reader, const char *path, jfr_error *err)
{
    if (jfr_list_files(path, remember_path, reader, err) != JFR_OK)
        return jfr_fail_nomem(err);
    if (reader->paths.count == 0)
        return jfr_fail(err, JFR_NOT_JFR, "%s: the directory holds no files", path);
    return JFR_OK;
}

jfr_status jfr_reader_open(jfr_reader **out, const char *path, const jfr_reader_opts *opts,
                           jfr_error *err)
{
    if (strcmp(path, "-") == 0)
        return jfr_reader_open_fd(out, STDIN_FILENO, "standard input", opts, err);
    JFR_TRY(new_reader(out, opts, err));
    struct stat about;
    bool is_directory = stat(path, &about) == 0 && S_ISDIR(about.st_mode);
    return opened(out,
                  is_directory ? begin_directory(*out, path, err) : begin_path(*out, path, err));
}

jfr_status jfr_reader_open_fd(jfr_reader **out, int fd, const char *name,
                              const jfr_reader_opts *opts, jfr_error *err)
{
    JFR_TRY(new_reader(out, opts, err));
    return opened(out, begin_fd(*out, name ? name : "input", fcntl(fd, F_DUPFD_CLOEXEC, 0), err));
}

jfr_status jfr_reader_open_memory(jfr_reader **out, const void *data, size_t size,
                                  const jfr_reader_opts *opts, jfr_error *err)
{
    JFR_TRY(new_reader(out, opts, err));
    const char *name = (*out)->opts.name ? (*out)->opts.name : "memory";
    return opened(out, begin_file(*out, name, -1, jfr_stream_of_memory(data, size), err));
}

void jfr_reader_close(jfr_reader *reader)
{
    if (!reader)
        return;
    close_file(reader);
    JFR_VEC_FOR_EACH (path, &reader->paths)
        free(*path);
    jfr_vec_free(&reader->paths);
    jfr_buffer_free(&reader->entry_name);
    jfr_previous_metadata_free(&reader->previous_metadata);
    jfr_shared_release(reader->shared);
    free(reader);
}

uint64_t jfr_reader_position(const jfr_reader *reader)
{
    const jfr_window *window = &reader->framer.window;
    if (reader->is_framing && !window->stream)
        return reader->earlier_files_bytes + window->offset;
    return reader->earlier_files_bytes + (reader->raw ? reader->raw->pulled_bytes : 0);
}

/* Takes over the origin. */
static void start_framing(jfr_reader *reader, jfr_origin *origin, const char *description)
{
    bool in_place = reader->top == reader->raw && reader->is_seekable;
    reader->framer = (jfr_framer){
        .window = {.shared = reader->shared,
                   .stream = in_place ? NULL : reader->top,
                   .fd = reader->file->fd,
                   .file_start = in_place ? reader->start_offset : 0},
        .origin = origin,
        .previous_metadata = &reader->previous_metadata,
        .max_chunk_bytes = reader->opts.max_chunk_bytes,
        .description = description,
    };
    reader->is_framing = true;
}

/* Unpacks the top stream until chunks, or an archive, appear. */
static jfr_status unpack(jfr_reader *reader, jfr_origin *origin, jfr_error *err)
{
    jfr_status status = jfr_stream_decompress(&reader->top, err);
    if (status == JFR_LIMIT)
        jfr_error_prefix(err, "%s", origin->name);
    JFR_TRY(status);
    const uint8_t *start;
    const char *description;
    size_t shown = jfr_stream_peek(reader->top, JFR_SNIFF_BYTES, &start);
    jfr_content content = jfr_sniff(start, shown, &description);
    if (content == JFR_CONTENT_FOREIGN)
        return jfr_fail(err, JFR_NOT_JFR, "%s: not a JFR recording: it seems to be %s",
                        origin->name, description);
    if (content == JFR_CONTENT_CHUNKS || content == JFR_CONTENT_UNKNOWN) {
        start_framing(reader, jfr_origin_retain(origin), description);
        return JFR_OK;
    }
    if (reader->archive_count == JFR_MAX_ARCHIVE_NESTING)
        return jfr_fail(err, JFR_LIMIT, "%s: archives lie more than %d deep", origin->name,
                        JFR_MAX_ARCHIVE_NESTING);
    jfr_stream *archive = jfr_stream_of_archive(reader->top, content == JFR_CONTENT_ZIP);
    if (!archive)
        return jfr_fail_nomem(err);
    reader->archive_names[reader->archive_count] = jfr_origin_retain(origin);
    reader->top = reader->archives[reader->archive_count++] = archive;
    return JFR_OK;
}

static bool set_entry_name(jfr_reader *reader, const char *name)
{
    reader->entry_name.size = 0;
    jfr_buffer_put_text(&reader->entry_name, name);
    jfr_buffer_text(&reader->entry_name);
    return !reader->entry_name.failed;
}

const char *jfr_reader_entry(const jfr_reader *reader)
{
    bool is_known = reader->entry_name.size > 0 && !reader->entry_name.failed;
    return is_known ? (const char *)reader->entry_name.data : NULL;
}

static jfr_status begin_archive_entry(jfr_reader *reader, jfr_error *err)
{
    size_t innermost = reader->archive_count - 1;
    const char *archive_name = reader->archive_names[innermost]->name, *entry;
    pop_to(reader, reader->archives[innermost]);
    jfr_status status = jfr_archive_next_entry(reader->top, &entry, err);
    if (status != JFR_OK) {
        if (status != JFR_END)
            jfr_error_prefix(err, "%s", archive_name);
        jfr_origin_release(reader->archive_names[--reader->archive_count]);
        if (innermost == 0)
            close_file(reader);
        return status == JFR_END ? JFR_OK : status;
    }
    jfr_buffer name = {0};
    jfr_buffer_printf(&name, "%s(%s)", archive_name, entry);
    jfr_origin *origin = name.failed || !set_entry_name(reader, entry)
                             ? NULL
                             : jfr_origin_new(jfr_buffer_text(&name), -1);
    status = origin ? unpack(reader, origin, err) : jfr_fail_nomem(err);
    jfr_origin_release(origin);
    jfr_buffer_free(&name);
    return status;
}

/* Takes one step towards the next content to frame. */
static jfr_status move_on(jfr_reader *reader, jfr_error *err)
{
    if (reader->archive_count > 0)
        return begin_archive_entry(reader, err);
    if (!reader->file) {
        if (reader->next_path == reader->paths.count)
            return JFR_END;
        const char *path = reader->paths.items[reader->next_path++];
        JFR_TRY(set_entry_name(reader, path) ? begin_path(reader, path, err) : jfr_fail_nomem(err));
    }
    jfr_status status = unpack(reader, reader->file, err);
    if (status != JFR_OK)
        close_file(reader);
    return status;
}

static jfr_status next_unloaded(jfr_reader *reader, jfr_chunk **out, jfr_error *err)
{
    for (;;) {
        while (!reader->is_framing)
            JFR_TRY(move_on(reader, err));
        jfr_status status = jfr_framer_next(&reader->framer, out, err);
        if (status != JFR_END)
            return status;
        if (reader->archive_count > 0)
            stop_framing(reader);
        else
            close_file(reader);
    }
}

jfr_status jfr_reader_next(jfr_reader *reader, jfr_chunk **out, jfr_error *err)
{
    jfr_error failure = {0};
    *out = NULL;
    jfr_status status = next_unloaded(reader, out, &failure);
    if (status == JFR_OK && !(reader->opts.flags & JFR_READER_DEFER_LOAD))
        status = jfr_chunk_load(*out, &failure);
    if (status != JFR_OK) {
        jfr_chunk_free(*out);
        *out = NULL;
    }
    if (status != JFR_OK && status != JFR_END)
        jfr_error_copy(err, &failure);
    return status;
}
