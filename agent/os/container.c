#include "agent/os/container.h"

#include "agent/os/descriptors.h"
#include "base/macros.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Version 1 gives nearly INT64_MAX for no limit. */
#define NO_LIMIT (INT64_C(1) << 60)

enum {
    TEXT_BYTES = 4096
};

/* With a line break before its first line. Empty if it cannot be read. */
static const char *read_text(const char *folder, const char *name, char text[static TEXT_BYTES])
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    agent_descriptor file = agent_descriptor_open(path, O_RDONLY);
    ssize_t size = file < 0 ? 0 : read(agent_descriptor_fd(file), text + 1, TEXT_BYTES - 2);
    agent_descriptor_close(file);
    text[0] = '\n';
    text[1 + JFR_MAX(size, 0)] = '\0';
    return text;
}

static int64_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    int64_t number = found ? strtoll(found + strlen(label), NULL, 10) : 0;
    return JFR_MIN(JFR_MAX(number, 0), NO_LIMIT);
}

static int64_t limit_of(const char *folder, bool is_version_1)
{
    char text[TEXT_BYTES];
    const char *name = is_version_1 ? "memory.limit_in_bytes" : "memory.max";
    int64_t limit = number_after(read_text(folder, name, text), "\n");
    return limit < NO_LIMIT ? limit : 0;
}

/* A container may have its own group mounted as the root, which the search upwards reaches. */
void container_find(container *group, const char *root)
{
    char text[TEXT_BYTES], folder[PATH_MAX];
    read_text(root, "proc/self/cgroup", text);
    const char *line = strstr(text, ":memory:");
    *group = (container){.is_version_1 = line != NULL};
    line = line ? line : strstr(text, "\n0::");
    const char *path = line ? strchr(line, '/') : NULL;
    if (!path)
        return;
    size_t mount_size = (size_t)snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s", root,
                                         group->is_version_1 ? "/memory" : "");
    snprintf(folder + mount_size, sizeof folder - mount_size, "%.*s", (int)strcspn(path, "\n"),
             path);
    int64_t lowest = NO_LIMIT;
    for (char *end = folder + strlen(folder); end; end = strrchr(folder + mount_size, '/')) {
        *end = '\0';
        int64_t limit = limit_of(folder, group->is_version_1);
        if (limit > 0 && limit < lowest) {
            lowest = limit;
            memcpy(group->folder, folder, sizeof folder);
        }
    }
}

container_memory container_memory_now(const container *group)
{
    if (!group->folder[0])
        return (container_memory){0};
    char text[TEXT_BYTES];
    bool old = group->is_version_1;
    read_text(group->folder, old ? "memory.usage_in_bytes" : "memory.current", text);
    int64_t used = number_after(text, "\n");
    read_text(group->folder, "memory.stat", text);
    used -= number_after(text, old ? "\ntotal_active_file " : "\nactive_file ") +
            number_after(text, old ? "\ntotal_inactive_file " : "\ninactive_file ");
    return (container_memory){limit_of(group->folder, old), JFR_MAX(used, 0)};
}
