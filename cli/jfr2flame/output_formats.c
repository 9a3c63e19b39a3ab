#include "cli/jfr2flame/output_formats.h"

#include <strings.h>

/* Where two have the same extension, the first is meant. */
static const output_format formats[] = {
    {"html", {".html", ".htm"}, .writer = WRITER_HTML},
    {"collapsed", {".collapsed", ".folded", ".txt", ".csv"}, .writer = WRITER_COLLAPSED},
    {"heatmap", {".html", ".heatmap"}, .writer = WRITER_HTML, .is_heatmap = true},
    {"pprof", {".pprof", ".pb"}, .writer = WRITER_PPROF},
    {"pb.gz", {".pb.gz"}, .writer = WRITER_PPROF, .is_gzipped = true},
    {"otlp", {".otlp"}, .writer = WRITER_OTLP},
    {"otlp-json", {".otlp.json", ".otlp-json", ".json"}, .writer = WRITER_OTLP, .is_json = true},
};

jfr_status read_format(const char *text, void *target, jfr_error *err)
{
    for (size_t at = 0; at < JFR_COUNT_OF(formats); at++) {
        if (strcasecmp(text, formats[at].name) == 0) {
            *(const output_format **)target = &formats[at];
            return JFR_OK;
        }
    }
    return jfr_fail(err, JFR_INVALID,
                    "expected html, collapsed, heatmap, pprof, pb.gz, otlp or otlp-json%s",
                    strpbrk(text, "./") ? "; --out names the output file" : "");
}

static bool cut_ending(jfr_string *name, const char *ending)
{
    size_t size = strlen(ending);
    if (name->size < size || strncasecmp(name->data + name->size - size, ending, size) != 0)
        return false;
    name->size -= size;
    return true;
}

static void cut_compression(jfr_string *name)
{
    static const char *const endings[] = {".gz", ".lz4", ".zip", ".zst", ".zstd", ".xz", ".bz2"};
    for (size_t at = 0; at < JFR_COUNT_OF(endings) && !cut_ending(name, endings[at]);)
        at++;
}

const output_format *format_of_path(const char *path)
{
    jfr_string name = jfr_string_of(path);
    cut_ending(&name, ".gz");
    for (size_t at = 0; at < JFR_COUNT_OF(formats); at++) {
        for (const char *const *extension = formats[at].extensions; *extension; extension++) {
            if (cut_ending(&name, *extension))
                return &formats[at];
        }
    }
    return NULL;
}

const output_format *default_format(void)
{
    return &formats[0];
}

bool has_common_extension(const char *path)
{
    jfr_string name = jfr_string_of(path);
    cut_ending(&name, ".gz");
    return cut_ending(&name, ".txt") || cut_ending(&name, ".csv") ||
           (cut_ending(&name, ".json") && !cut_ending(&name, ".otlp"));
}

bool has_recording_name(const char *path)
{
    jfr_string name = jfr_string_of(path);
    cut_compression(&name);
    return cut_ending(&name, ".jfr");
}

jfr_string base_name_of(const char *path)
{
    jfr_string name = jfr_string_of(path);
    while (name.size > 1 && name.data[name.size - 1] == '/')
        name.size--;
    const char *slash = memrchr(name.data, '/', name.size);
    return slash ? (jfr_string){slash + 1, (size_t)(name.data + name.size - slash - 1)} : name;
}

jfr_string stem_of(const char *path)
{
    if (strcmp(path, "-") == 0)
        return jfr_string_of("stdin");
    jfr_string name = base_name_of(path);
    cut_compression(&name);
    const char *dot = memrchr(name.data, '.', name.size);
    if (dot && dot > name.data)
        name.size = (size_t)(dot - name.data);
    /* ".", ".." and "/" */
    return name.size == 0 || jfr_string_is(name, ".") ? jfr_string_of("profile") : name;
}
