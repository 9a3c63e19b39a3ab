#include "analysis/analyze/command.h"

#include "base/quantities.h"

enum {
    MAX_FILES_NAMED = 4
};

static const char ANY_INPUT[] = "INPUT...";

static void put_path(jfr_buffer *out, const char *path)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:@%";
    if (path[0] == '-' && path[1])
        jfr_buffer_put_text(out, "./");
    if (path[strspn(path, PLAIN)] == '\0') {
        jfr_buffer_put_text(out, path);
        return;
    }
    jfr_buffer_put_u8(out, '\'');
    for (; *path; path++) {
        if (*path == '\'')
            jfr_buffer_put_text(out, "'\\''");
        else
            jfr_buffer_put_u8(out, (uint8_t)*path);
    }
    jfr_buffer_put_u8(out, '\'');
}

static void put_files(jfr_buffer *out, const jfr_dataset *dataset, size_t process,
                      bool hides_folders)
{
    size_t first = SIZE_MAX, last = 0;
    JFR_VEC_FOR_EACH (stream, &dataset->streams.list) {
        if (stream->process == process) {
            first = JFR_MIN(first, stream->first_file);
            last = JFR_MAX(last, stream->last_file);
        }
    }
    if (first > last || last - first >= MAX_FILES_NAMED) {
        jfr_buffer_put_text(out, ANY_INPUT);
        return;
    }
    for (size_t file = first; file <= last; file++) {
        const char *path = dataset->files.list.items[file].source.path;
        const char *slash = hides_folders ? strrchr(path, '/') : NULL;
        put_path(out, slash ? slash + 1 : path);
        jfr_buffer_put_text(out, file < last ? " " : "");
    }
}

static void put_bound(jfr_buffer *out, const char *option, int64_t time_ns)
{
    jfr_buffer_printf(out, "--%s ", option);
    put_java_time(out, &(calendar){0}, time_ns);
    jfr_buffer_put_u8(out, ' ');
}

static void put_inputs(jfr_buffer *out, const finding *about, const jfr_dataset *dataset,
                       bool hides_folders)
{
    int64_t from_ns = about->to_ns ? about->from_ns : dataset->from_ns;
    int64_t to_ns = about->to_ns ? about->to_ns : dataset->to_ns;
    if (from_ns != INT64_MIN)
        put_bound(out, "from", from_ns);
    if (to_ns != INT64_MAX)
        put_bound(out, "to", to_ns);
    put_files(out, dataset, about->process, hides_folders);
}

void put_command(jfr_buffer *out, const finding *about, const jfr_dataset *dataset,
                 bool hides_folders)
{
    static const char MARK[] = "{input}";
    const char *mark = strstr(about->command, MARK);
    if (!mark) {
        jfr_buffer_put_text(out, about->command);
        return;
    }
    jfr_buffer_put(out, about->command, (size_t)(mark - about->command));
    if (dataset)
        put_inputs(out, about, dataset, hides_folders);
    else
        jfr_buffer_put_text(out, ANY_INPUT);
    jfr_buffer_put_text(out, mark + strlen(MARK));
}
