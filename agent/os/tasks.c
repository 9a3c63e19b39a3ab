#include "agent/os/tasks.h"

#include "agent/os/descriptors.h"
#include "base/idmap.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STATUS_BYTES = 8192,
};

/* In a pid namespace that has kept an outer /proc, as after `unshare -p -f`, the folders in
 * /proc/self/task have other numbers than gettid gives. */
static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool has_outer_proc;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jfr_idmap tids_by_folder, folders_by_tid;

static bool read_file(const char *path, char *text, size_t capacity)
{
    agent_descriptor file = agent_descriptor_open(path, O_RDONLY);
    if (file < 0)
        return false;
    ssize_t size = read(agent_descriptor_fd(file), text, capacity - 1);
    agent_descriptor_close(file);
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

static bool read_status_field(const char *path, const char *field, char *value, size_t capacity)
{
    char text[STATUS_BYTES], start[32];
    int skipped = snprintf(start, sizeof start, "\n%s:\t", field);
    const char *line = read_file(path, text, sizeof text) ? strstr(text, start) : NULL;
    if (line)
        snprintf(value, capacity, "%.*s", (int)strcspn(line + skipped, "\n"), line + skipped);
    return line;
}

bool process_read_status(const char *field, char *value, size_t capacity)
{
    return read_status_field("/proc/self/status", field, value, capacity);
}

/* NSpid has an id for each namespace from that of /proc inwards. 0 if there is only one. */
static pid_t innermost_id(const char *status_path)
{
    char ids[320];
    const char *last =
        read_status_field(status_path, "NSpid", ids, sizeof ids) ? strrchr(ids, '\t') : NULL;
    return last ? (pid_t)strtol(last, NULL, 10) : 0;
}

/* The child may be the first of a new namespace. */
static void forget_in_child(void)
{
    once = (pthread_once_t)PTHREAD_ONCE_INIT;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    tids_by_folder = folders_by_tid = (jfr_idmap){0};
}

static void look_at_proc(void)
{
    static bool is_watching_forks;
    if (!is_watching_forks)
        is_watching_forks = pthread_atfork(NULL, NULL, forget_in_child) == 0;
    has_outer_proc = innermost_id("/proc/self/status") != 0;
}

static bool needs_translation(void)
{
    pthread_once(&once, look_at_proc);
    return has_outer_proc;
}

/* Not with opendir, whose malloc would show in the profile. */
static bool list_folders(task_ids *tids)
{
    tids->count = 0;
    agent_descriptor folder = agent_descriptor_open("/proc/self/task", O_RDONLY | O_DIRECTORY);
    if (folder < 0)
        return false;
    _Alignas(struct dirent64) char entries[8192];
    bool is_whole = true;
    for (ssize_t size; is_whole && (size = syscall(SYS_getdents64, agent_descriptor_fd(folder),
                                                   entries, sizeof entries));) {
        is_whole = size > 0;
        for (ssize_t at = 0; is_whole && at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
            is_whole = tid <= 0 || jfr_vec_push(tids, tid);
            at += entry->d_reclen;
        }
    }
    agent_descriptor_close(folder);
    return is_whole;
}

/* Replaces the folders' numbers by thread ids, and leaves only these threads in the two maps. */
static void translate(task_ids *ids)
{
    pthread_mutex_lock(&lock);
    jfr_idmap known = tids_by_folder;
    tids_by_folder = (jfr_idmap){0};
    jfr_idmap_clear(&folders_by_tid);
    size_t kept = 0;
    for (size_t at = 0; at < ids->count; at++) {
        uint32_t folder = (uint32_t)ids->items[at], tid = jfr_idmap_get(&known, folder);
        if (tid == JFR_ABSENT) {
            char path[48];
            snprintf(path, sizeof path, "/proc/self/task/%u/status", folder);
            tid = (uint32_t)innermost_id(path);
        }
        if (tid && jfr_idmap_put(&tids_by_folder, folder, tid) &&
            jfr_idmap_put(&folders_by_tid, tid, folder))
            ids->items[kept++] = (pid_t)tid;
    }
    ids->count = kept;
    pthread_mutex_unlock(&lock);
    jfr_idmap_free(&known);
}

bool tasks_list(task_ids *tids)
{
    if (!list_folders(tids))
        return false;
    if (needs_translation())
        translate(tids);
    return true;
}

size_t tasks_count(void)
{
    struct stat folder;
    return stat("/proc/self/task", &folder) == 0 && folder.st_nlink > 2 ? folder.st_nlink - 2 : 0;
}

static uint32_t known_folder(pid_t tid)
{
    pthread_mutex_lock(&lock);
    uint32_t folder = jfr_idmap_get(&folders_by_tid, (uint64_t)tid);
    pthread_mutex_unlock(&lock);
    return folder;
}

static uint32_t folder_of(pid_t tid)
{
    if (!needs_translation())
        return (uint32_t)tid;
    if (known_folder(tid) == JFR_ABSENT && task_exists(tid)) {
        task_ids tids = {0};
        tasks_list(&tids);
        jfr_vec_free(&tids);
    }
    return known_folder(tid);
}

bool task_read_file(pid_t tid, const char *name, char *text, size_t capacity)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%u/%s", folder_of(tid), name);
    return read_file(path, text, capacity);
}

bool task_read_name(pid_t tid, char name[static TASK_NAME_BYTES])
{
    if (!task_read_file(tid, "comm", name, TASK_NAME_BYTES))
        return false;
    name[strlen(name) - 1] = '\0';
    return true;
}
