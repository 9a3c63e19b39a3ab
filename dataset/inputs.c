#include "dataset/inputs.h"

#include "base/output.h"
#include "base/same_file.h"
#include "base/scratch_file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    input_files *files;
    size_t input, count_before;
    const char *named;
} listing;

static jfr_status add_file(void *context, const char *path)
{
    const listing *list = context;
    struct stat about;
    bool is_standard_input = strcmp(path, "-") == 0;
    bool exists = !is_standard_input && stat(path, &about) == 0;
    input_file file = {
        .source.path = jfr_arena_copy(&list->files->names, path, strlen(path)),
        .input = list->input,
        .is_listed = strcmp(path, list->named) != 0,
        .size_bytes = exists && S_ISREG(about.st_mode) ? (uint64_t)about.st_size : 0,
        .is_pipe =
            is_standard_input || (exists && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode)),
    };
    return file.source.path && jfr_vec_push(&list->files->list, file) ? JFR_OK : JFR_NOMEM;
}

static bool is_below(const input_file *file, jfr_string directory)
{
    return strncmp(file->source.path, directory.data, directory.size) == 0;
}

/* The .part file of a live or killed JDK 11 needs the metadata of the chunk before it, which only a
 * reader of the whole repository has. So its directory takes the place of the files in it. */
static bool join_repositories(input_files *files, size_t first)
{
    input_file *list = files->list.items;
    size_t kept = first;
    for (size_t at = first; at < files->list.count; at++) {
        input_file file = list[at];
        const char *slash = strrchr(file.source.path, '/');
        if (slash && jfr_string_ends_with(jfr_string_of(slash), ".part")) {
            jfr_string directory = {file.source.path, (size_t)(slash + 1 - file.source.path)};
            while (kept > first && is_below(&list[kept - 1], directory))
                file.size_bytes += list[--kept].size_bytes;
            while (at + 1 < files->list.count && is_below(&list[at + 1], directory))
                file.size_bytes += list[++at].size_bytes;
            file.source.path = jfr_arena_copy(&files->names, directory.data, directory.size);
            if (!file.source.path)
                return false;
        }
        list[kept++] = file;
    }
    files->list.count = kept;
    return true;
}

static jfr_status add_input(input_files *files, jfr_input source, size_t input, jfr_error *err)
{
    if (source.data) {
        source.path = jfr_arena_copy(&files->names, source.path, strlen(source.path));
        input_file file = {.source = source, .input = input, .size_bytes = source.size};
        return source.path && jfr_vec_push(&files->list, file) ? JFR_OK : jfr_fail_nomem(err);
    }
    struct stat about = {0};
    if (strcmp(source.path, "-") != 0 && stat(source.path, &about) != 0)
        return jfr_fail_os(err, errno, "%s", source.path);
    listing list = {files, input, files->list.count, source.path};
    jfr_status status = jfr_list_files(source.path, add_file, &list, err);
    /* An empty directory is listed as itself, so that opening it says what is wrong. */
    if (status == JFR_OK && files->list.count == list.count_before)
        status = add_file(&list, source.path);
    bool listed = status == JFR_OK &&
                  (!S_ISDIR(about.st_mode) || join_repositories(files, list.count_before));
    return listed ? JFR_OK : jfr_fail_nomem(err);
}

static void measure(input_files *files)
{
    files->total_bytes = 0;
    files->has_pipe = false;
    JFR_VEC_FOR_EACH (file, &files->list) {
        files->total_bytes += file->size_bytes;
        files->has_pipe |= file->is_pipe;
    }
    if (files->has_pipe)
        files->total_bytes = 0;
}

jfr_status input_files_list(input_files *files, const jfr_input *inputs, size_t count,
                            jfr_error *err)
{
    *files = (input_files){0};
    for (size_t input = 0; input < count; input++)
        JFR_TRY(add_input(files, inputs[input], input, err));
    measure(files);
    return JFR_OK;
}

static int copy_all(int from, int to, size_t *size)
{
    char bytes[1 << 16];
    for (*size = 0;;) {
        ssize_t got = read(from, bytes, sizeof bytes);
        int os_error = got < 0 ? errno : jfr_write_fully(to, bytes, (size_t)got);
        if (got == 0 || (os_error && os_error != EINTR))
            return os_error;
        *size += got > 0 ? (size_t)got : 0;
    }
}

/* The copy is in a file of our own, so mapping it is safe and costs no lasting memory. */
static jfr_status copy_pipe(jfr_input *input, jfr_error *err)
{
    bool is_standard_input = strcmp(input->path, "-") == 0;
    const char *name = is_standard_input ? "standard input" : input->path;
    int copy;
    JFR_TRY(jfr_scratch_file(&copy, err));
    int from = is_standard_input ? dup(STDIN_FILENO) : open(input->path, O_RDONLY | O_CLOEXEC);
    size_t size = 0;
    int os_error = from < 0 ? errno : copy_all(from, copy, &size);
    const void *data = os_error || !size ? "" : mmap(NULL, size, PROT_READ, MAP_SHARED, copy, 0);
    if (data == MAP_FAILED)
        os_error = errno;
    if (from >= 0)
        close(from);
    close(copy);
    if (os_error)
        return jfr_fail_os(err, os_error, "%s: cannot be copied to a temporary file", name);
    *input = (jfr_input){name, data, size};
    return JFR_OK;
}

jfr_status input_files_copy_pipes(input_files *files, jfr_error *err)
{
    JFR_VEC_FOR_EACH (file, &files->list) {
        if (!file->is_pipe)
            continue;
        JFR_TRY(copy_pipe(&file->source, err));
        file->is_pipe = false;
        file->size_bytes = file->source.size;
        file->is_mapped = file->source.size > 0;
    }
    measure(files);
    return JFR_OK;
}

void input_files_free(input_files *files)
{
    JFR_VEC_FOR_EACH (file, &files->list) {
        if (file->is_mapped)
            munmap((void *)file->source.data, file->source.size);
    }
    jfr_vec_free(&files->list);
    jfr_arena_free(&files->names);
}

jfr_status input_file_open(const input_file *file, jfr_reader **reader, jfr_error *err)
{
    const jfr_input *source = &file->source;
    jfr_reader_opts opts = JFR_READER_OPTS(.flags = JFR_READER_DEFER_LOAD, .name = source->path);
    return source->data ? jfr_reader_open_memory(reader, source->data, source->size, &opts, err)
                        : jfr_reader_open(reader, source->path, &opts, err);
}

jfr_status input_refuse_as_output(const jfr_input *input, const char *output, jfr_error *err)
{
    struct stat read, written;
    if (input->data || stat(output, &written) != 0 || !S_ISREG(written.st_mode) ||
        stat(input->path, &read) != 0 || !jfr_is_same_file(&read, &written))
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "the output %s would overwrite the input %s", output,
                    input->path);
}
