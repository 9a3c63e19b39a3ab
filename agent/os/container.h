/* The memory limit of the process's control group, in version 1 or 2. */
#ifndef JFRKIT_AGENT_OS_CONTAINER_H
#define JFRKIT_AGENT_OS_CONTAINER_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char folder[PATH_MAX]; /* Of the group with the lowest limit; empty if none has one. */
    bool is_version_1;
} container;

/* `root` comes before /proc and /sys: "" but in tests. */
void container_find(container *group, const char *root);

typedef struct {
    int64_t limit; /* 0 if there is none. */
    int64_t used;  /* Without the page cache, which the kernel frees before it kills. */
} container_memory;

container_memory container_memory_now(const container *group);

#endif
