#include "agent/process/tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not with opendir, whose malloc would show in the profile. */
bool tasks_list(task_ids *tids)
{
    tids->count = 0;
    int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    _Alignas(struct dirent64) char entries[8192];
    bool is_whole = true;
    for (ssize_t size; is_whole && (size = getdents64(folder, entries, sizeof entries));) {
        is_whole = size > 0;
        for (ssize_t at = 0; is_whole && at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
            is_whole = tid <= 0 || jfr_vec_push(tids, tid);
            at += entry->d_reclen;
        }
    }
    close(folder);
    return is_whole;
}

size_t tasks_count(void)
{
    struct stat folder;
    return stat("/proc/self/task", &folder) == 0 && folder.st_nlink > 2 ? folder.st_nlink - 2 : 0;
}

bool task_read_name(pid_t tid, char name[static TASK_NAME_BYTES])
{
    char path[48];
    snprintf(path, sizeof path, "/proc/self/task/%d/comm", (int)tid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, name, TASK_NAME_BYTES);
    close(fd);
    if (size > 0)
        name[size - 1] = '\0';
    return size > 0;
}
