#include "agent/os/start_time.h"

#include "agent/os/descriptors.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* HotSpot's shared counters, which jstat reads too. */
typedef struct {
    uint8_t magic[4];
    uint8_t unused[20];
    int32_t first_counter, counter_count;
} counters_header;

typedef struct {
    int32_t bytes, name_at, element_count;
    uint8_t unused[4];
    int32_t value_at;
} counter_header;

static const int64_t *find_counter(const char *memory, size_t size, const char *name)
{
    const counters_header *header = (const counters_header *)memory;
    if (memcmp(header->magic, "\xca\xfe\xc0\xc0", sizeof header->magic) != 0)
        return NULL;
    size_t at = (uint32_t)header->first_counter, name_size = strlen(name) + 1;
    for (int32_t left = header->counter_count; left > 0; left--) {
        const counter_header *counter = (const counter_header *)(memory + at);
        if (at + sizeof *counter > size || at + (uint32_t)counter->name_at + name_size > size ||
            at + (uint32_t)counter->value_at + sizeof(int64_t) > size)
            break;
        if (memcmp(memory + at + counter->name_at, name, name_size) == 0)
            return (const int64_t *)(memory + at + counter->value_at);
        at += (uint32_t)counter->bytes;
    }
    return NULL;
}

static ssize_t read_from(void *file, char *to, size_t size)
{
    return read(agent_descriptor_fd(*(agent_descriptor *)file), to, size);
}

/* The first line of the file that holds `part`, to be freed; or NULL. */
static char *find_line(const char *path, const char *part)
{
    agent_descriptor descriptor = agent_descriptor_open(path, O_RDONLY);
    FILE *file = fopencookie(&descriptor, "r", (cookie_io_functions_t){.read = read_from});
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;
    while (file && !found && getline(&line, &capacity, file) > 0)
        found = strstr(line, part) != NULL;
    if (file)
        fclose(file);
    agent_descriptor_close(descriptor);
    if (found)
        return line;
    free(line);
    return NULL;
}

static const int64_t *find_start_counter(void)
{
    char ending[32];
    snprintf(ending, sizeof ending, "/%d\n", (int)getpid());
    char *line = find_line("/proc/self/maps", ending), *rest;
    const int64_t *counter = NULL;
    if (line && strstr(line, "/hsperfdata_") && strstr(line, " rw-s ")) {
        uintptr_t begin = strtoull(line, &rest, 16), end = strtoull(rest + 1, NULL, 16);
        counter = find_counter((const char *)begin, end - begin, "sun.rt.vmInitDoneTime");
    }
    free(line);
    return counter;
}

int64_t agent_jvm_start_epoch_ms(void)
{
    static const volatile int64_t *counter;
    static int64_t known;
    if (known == 0 && !counter)
        counter = find_start_counter();
    if (known == 0)
        known = counter ? *counter : -1;
    return known;
}

int64_t agent_process_start_epoch_ms(void)
{
    enum {
        START_FIELD = 22 /* Of /proc/self/stat, where the name is the second. */
    };
    char *boot = find_line("/proc/stat", "btime "), *stat = find_line("/proc/self/stat", ")");
    const char *field = stat ? strrchr(stat, ')') : NULL;
    for (int number = 2; field && number < START_FIELD; number++)
        field = strchr(field + 1, ' ');
    int64_t start_ms = 0;
    if (boot && field)
        start_ms = 1000 * strtoll(boot + strlen("btime "), NULL, 10) +
                   1000 * strtoll(field, NULL, 10) / sysconf(_SC_CLK_TCK);
    free(boot);
    free(stat);
    return start_ms;
}
