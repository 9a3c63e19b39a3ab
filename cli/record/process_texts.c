#include "cli/record/process_texts.h"

#include "base/text.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

/* What follows "\nKey:\t", or "". */
static const char *value_of(const char *status, const char *key)
{
    const char *line = strstr(status, key);
    return line ? line + strlen(key) : "";
}

/* The number at this position on a line, or the last one if there are fewer. */
static long number_on_line(const char *line, int position)
{
    char *end;
    long number = strtol(line, &end, 10);
    while (position-- > 0 && end[0] == '\t' && isdigit((uint8_t)end[1]))
        number = strtol(end, &end, 10);
    return number;
}

process_status process_status_parse(const char *text)
{
    char state = *value_of(text, "\nState:\t");
    long threads = number_on_line(value_of(text, "\nThreads:\t"), 0);
    pid_t pid = (pid_t)number_on_line(value_of(text, "\nTgid:\t"), 0);
    pid_t inner = (pid_t)number_on_line(value_of(text, "\nNStgid:\t"), INT_MAX);
    return (process_status){
        .pid = pid,
        .inner_pid = inner ? inner : pid,
        .uid = (uid_t)number_on_line(value_of(text, "\nUid:\t"), 1),
        .gid = (gid_t)number_on_line(value_of(text, "\nGid:\t"), 1),
        /* A zombie with threads is a process whose first thread has left the rest running. */
        .is_alive = state && state != 'X' && (state != 'Z' || threads > 1),
        .is_stopped = state == 'T',
        .is_named_java = jfr_string_starts_with(jfr_string_of(text), "Name:\tjava\n"),
        .catches_sigquit = strtoull(value_of(text, "\nSigCgt:\t"), NULL, 16) >> (SIGQUIT - 1) & 1,
    };
}

static void note_mapping(process_maps *maps, jfr_string line, const char *own_name)
{
    static const char deleted[] = " (deleted)";
    const char *slash = memchr(line.data, '/', line.size);
    if (!slash)
        return;
    jfr_string path = {slash, line.size - (size_t)(slash - line.data)};
    path.size -= jfr_string_ends_with(path, deleted) ? strlen(deleted) : 0;
    maps->has_libjvm |= jfr_string_ends_with(path, "/libjvm.so");
    maps->is_openj9 |= jfr_string_contains(path, "/libj9vm");
    /* A monitoring tool also maps the files of other JVMs. */
    if (jfr_string_contains(path, "/hsperfdata_") && jfr_string_ends_with(path, own_name))
        snprintf(maps->perf_data_path, sizeof maps->perf_data_path, "%.*s", JFR_STRING_ARGS(path));
    if (jfr_string_ends_with(path, "/libjfrkit-agent.so"))
        snprintf(maps->agent_path, sizeof maps->agent_path, "%.*s", JFR_STRING_ARGS(path));
}

process_maps process_maps_parse(const char *text, pid_t inner_pid)
{
    process_maps maps = {0};
    char own_name[16];
    snprintf(own_name, sizeof own_name, "/%d", inner_pid);
    while (*text) {
        size_t size = strcspn(text, "\n");
        note_mapping(&maps, (jfr_string){text, size}, own_name);
        text += size + (text[size] != '\0');
    }
    return maps;
}

bool remote_reply_parse(const char *text, remote_reply *reply)
{
    const char *file = strchr(text, '\n'), *message = file ? strchr(++file, '\n') : NULL;
    if (!message)
        return false;
    message++;
    snprintf(reply->file, sizeof reply->file, "%.*s", (int)strcspn(file, "\n"), file);
    jfr_error_set(&reply->error, (jfr_status)strtol(text, NULL, 10), "%.*s",
                  (int)strcspn(message, "\n"), message);
    return true;
}
