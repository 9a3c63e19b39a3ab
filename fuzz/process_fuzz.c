/* The files that describe a process: what the attach client reads of a JVM, and the agent of its
 * control group. The input is the files, each after FILE_MARK, its name and a line break. This file
 * stands in for those that open them, so nothing else is read and no process is touched. */
#include "agent/os/container.h"
#include "agent/os/descriptors.h"
#include "cli/record/jvm_flags.h"
#include "cli/record/perf_data.h"
#include "cli/record/process_files.h"
#include "cli/record/process_texts.h"
#include "fuzz/files.h"
#include "fuzz/target.h"

#include <errno.h>
#include <unistd.h>

#define FILE_MARK "\n== "

static jfr_string input;

/* It has no data if the input has no such file. */
static jfr_string find_file(const char *name)
{
    char heading[PATH_MAX];
    snprintf(heading, sizeof heading, FILE_MARK "%s\n", name);
    const char *start = memmem(input.data, input.size, heading, strlen(heading));
    if (!start)
        return (jfr_string){0};
    start += strlen(heading);
    size_t rest = input.size - (size_t)(start - input.data);
    const char *end = memmem(start, rest, FILE_MARK, strlen(FILE_MARK));
    return (jfr_string){start, end ? (size_t)(end - start) : rest};
}

int read_in_folder(int folder, const char *name, jfr_buffer *content)
{
    (void)folder;
    jfr_string file = find_file(name);
    content->size = 0;
    jfr_buffer_put_string(content, file);
    return file.data ? 0 : ENOENT;
}

int process_read(int proc, const char *path, jfr_buffer *content)
{
    return read_in_folder(proc, path, content);
}

agent_descriptor agent_descriptor_open(const char *path, int flags)
{
    (void)flags;
    jfr_string file = find_file(path);
    return file.data ? memory_file(file.data, file.size) : -1;
}

int agent_descriptor_fd(agent_descriptor descriptor)
{
    return descriptor;
}

bool agent_descriptor_close(agent_descriptor descriptor)
{
    return descriptor < 0 || close(descriptor) == 0;
}

static void require_within(jfr_string part, blob whole)
{
    size_t offset = (uintptr_t)part.data - (uintptr_t)whole.data;
    REQUIRE(part.size == 0 || (offset < whole.size && part.size <= whole.size - offset));
}

static void read_main(const char *perf_data_path)
{
    jfr_string file = find_file(perf_data_path);
    blob copy = blob_copy(file.data, file.size);
    perf_data counters = perf_data_parse((jfr_string){(const char *)copy.data, copy.size});
    REQUIRE(!counters.allows_attach || !counters.forbids_attach);
    require_within(counters.command, copy);
    free(copy.data);

    file = find_file("cmdline");
    copy = blob_copy(file.data, file.size);
    require_within(jvm_main_in_arguments((jfr_string){(const char *)copy.data, copy.size}), copy);
    free(copy.data);
}

static void read_as_attach_client(void)
{
    jfr_buffer text = {0};
    read_in_folder(-1, "status", &text);
    process_status status = process_status_parse(jfr_buffer_text(&text));
    read_in_folder(-1, "maps", &text);
    process_maps maps = process_maps_parse(jfr_buffer_text(&text), status.inner_pid);
    REQUIRE(!maps.agent_path[0] || maps.agent_path[0] == '/');
    read_main(maps.perf_data_path);
    jvm_flags flags;
    jvm_flags_read(&flags, -1);
    read_in_folder(-1, "reply", &text);
    remote_reply reply;
    REQUIRE(!remote_reply_parse(jfr_buffer_text(&text), &reply) || !strchr(reply.file, '\n'));
    jfr_buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = (jfr_string){(const char *)data, size};
    read_as_attach_client();
    container group;
    container_find(&group, "");
    REQUIRE(container_memory_now(&group).used >= 0);
    return 0;
}
