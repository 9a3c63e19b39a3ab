/* What another process says of itself: its status and maps in /proc, and its agent's reply. */
#ifndef JFRKIT_CLI_RECORD_PROCESS_TEXTS_H
#define JFRKIT_CLI_RECORD_PROCESS_TEXTS_H

#include "base/error.h"

#include <limits.h>
#include <sys/types.h>

typedef struct {
    pid_t pid, inner_pid; /* Of the thread group: here, and in its own namespace. */
    uid_t uid;            /* The effective ones. */
    gid_t gid;
    bool is_alive, is_stopped, is_named_java, catches_sigquit;
} process_status;

process_status process_status_parse(const char *text);

/* A path is empty if no such file is mapped. */
typedef struct {
    bool has_libjvm, is_openj9;
    char perf_data_path[PATH_MAX]; /* TMP/hsperfdata_USER/PID */
    char agent_path[PATH_MAX];
} process_maps;

process_maps process_maps_parse(const char *text, pid_t inner_pid);

typedef struct {
    jfr_error error;     /* The agent's; the message is also there for a success. */
    char file[PATH_MAX]; /* The recording's, as the JVM names it; or empty. */
} remote_reply;

/* The agent's three lines: status, file, message. False if there are fewer. */
bool remote_reply_parse(const char *text, remote_reply *reply);

#endif
