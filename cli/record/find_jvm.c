#include "cli/record/find_jvm.h"

#include "base/file_names.h"
#include "cli/record/target.h"
#include "cli/support/options.h"

#include <dirent.h>
#include <errno.h>
#include <strings.h>

static jfr_string short_name_of(const char *main)
{
    jfr_string name = base_name_of(main);
    const char *dot = memrchr(name.data, '.', name.size);
    bool is_file = jfr_string_ends_with(name, ".jar") || jfr_string_ends_with(name, ".war") ||
                   jfr_string_ends_with(name, ".java");
    return is_file || !dot ? name
                           : (jfr_string){dot + 1, name.size - (size_t)(dot + 1 - name.data)};
}

static bool is_meant(const char *word, const char *main)
{
    jfr_string name = short_name_of(main);
    return strcmp(word, "jps") == 0 || strcmp(word, main) == 0 ||
           jfr_string_is(base_name_of(main), word) ||
           (strlen(word) == name.size && strncasecmp(word, name.data, name.size) == 0);
}

static jfr_status find_by_name(const char *word, pid_t *pid, jfr_error *err)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return jfr_fail_os(err, errno, "cannot read /proc");
    jfr_buffer main = {0}, all = {0}, meant = {0};
    size_t count = 0;
    for (struct dirent *entry; (entry = readdir(processes));) {
        int64_t id;
        if (read_count(entry->d_name, &id, NULL) != JFR_OK || !target_read_main((pid_t)id, &main))
            continue;
        bool fits = is_meant(word, jfr_buffer_text(&main));
        jfr_buffer *list = fits ? &meant : &all;
        jfr_buffer_printf(list, "%s%s %.*s", list->size ? ", " : "", entry->d_name,
                          JFR_STRING_ARGS(short_name_of(jfr_buffer_text(&main))));
        count += fits;
        *pid = fits ? (pid_t)id : *pid;
    }
    closedir(processes);
    if (count > 1)
        (void)jfr_fail(err, JFR_INVALID, "'%s' fits %zu JVMs; give the id of one: %s", word, count,
                       jfr_buffer_text(&meant));
    else if (count == 0)
        (void)jfr_fail(err, JFR_INVALID, "'%s' is neither the id nor the name of a JVM; %s%s", word,
                       all.size ? "these run: " : "none runs that this user can see",
                       jfr_buffer_text(&all));
    jfr_buffer_free(&main);
    jfr_buffer_free(&all);
    jfr_buffer_free(&meant);
    return count == 1 ? JFR_OK : JFR_INVALID;
}

jfr_status find_jvm(const char *word, pid_t *pid, jfr_error *err)
{
    int64_t id = 0;
    bool is_number = read_count(word, &id, NULL) == JFR_OK;
    if (!is_number && word[0])
        return find_by_name(word, pid, err);
    if (id < 1 || id > INT_MAX)
        return jfr_fail(err, JFR_INVALID, "'%s' is not the id of a process", word);
    *pid = (pid_t)id;
    return JFR_OK;
}
