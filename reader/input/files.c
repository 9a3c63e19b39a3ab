/* The files of a directory, in an order that puts a repository's chunks in sequence. */
#include "base/buffer.h"
#include "reader/bounds.h"

#include <jfrkit/reader.h>

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    jfr_status (*visit)(void *context, const char *file);
    void *context;
    jfr_buffer path;
    jfr_error *err;
} listing;

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int by_version(const struct dirent **a, const struct dirent **b)
{
    return strverscmp((*a)->d_name, (*b)->d_name);
}

static jfr_status list_directory(listing *list, unsigned depth);

/* Links to files are followed. Links to directories are not, for they could form a loop. */
static jfr_status list_entry(listing *list, unsigned depth)
{
    const char *path = jfr_buffer_text(&list->path);
    struct stat about;
    if (list->path.failed)
        return jfr_fail_nomem(list->err);
    if (lstat(path, &about) == 0 && S_ISDIR(about.st_mode))
        return list_directory(list, depth + 1);
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return JFR_OK;
    return list->visit(list->context, path);
}

static jfr_status list_directory(listing *list, unsigned depth)
{
    struct dirent **entries;
    const char *path = jfr_buffer_text(&list->path);
    int count =
        depth > JFR_MAX_DIRECTORY_NESTING ? -1 : scandir(path, &entries, is_visible, by_version);
    if (count < 0)
        return depth <= JFR_MAX_DIRECTORY_NESTING && errno == ENOMEM
                   ? jfr_fail_nomem(list->err)
                   : list->visit(list->context, path);
    if (path[list->path.size - 1] != '/')
        jfr_buffer_put_u8(&list->path, '/');
    size_t prefix_size = list->path.size;
    jfr_status status = JFR_OK;
    for (int at = 0; at < count; at++) {
        list->path.size = prefix_size;
        jfr_buffer_put_text(&list->path, entries[at]->d_name);
        if (status == JFR_OK)
            status = list_entry(list, depth);
        free(entries[at]);
    }
    free(entries);
    return status;
}

jfr_status jfr_list_files(const char *path, jfr_status (*visit)(void *context, const char *file),
                          void *context, jfr_error *err)
{
    struct stat about;
    if (strcmp(path, "-") == 0 || stat(path, &about) != 0 || !S_ISDIR(about.st_mode))
        return visit(context, path);
    listing list = {.visit = visit, .context = context, .err = err};
    jfr_buffer_put_text(&list.path, path);
    jfr_status status = list.path.failed ? jfr_fail_nomem(err) : list_directory(&list, 0);
    jfr_buffer_free(&list.path);
    return status;
}
