#include "base/file_names.h"

#include <strings.h>
#include <sys/stat.h>

bool cut_ending(jfr_string *name, const char *ending)
{
    size_t size = strlen(ending);
    if (name->size < size || strncasecmp(name->data + name->size - size, ending, size) != 0)
        return false;
    name->size -= size;
    return true;
}

void cut_compression(jfr_string *name)
{
    static const char *const endings[] = {".gz", ".lz4", ".zip", ".zst", ".zstd", ".xz", ".bz2"};
    for (size_t at = 0; at < JFR_COUNT_OF(endings) && !cut_ending(name, endings[at]);)
        at++;
}

bool has_recording_name(const char *path)
{
    jfr_string name = jfr_string_of(path);
    cut_compression(&name);
    return cut_ending(&name, ".jfr") || cut_ending(&name, ".part");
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

bool is_directory(const char *path)
{
    struct stat info;
    return strcmp(path, "-") != 0 && stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}
