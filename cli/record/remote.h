/* The agent in another process: commands go by attaching, and replies and files come back through a
 * private folder in that process's /tmp. So it may be another user's, or in a container. */
#ifndef JFRKIT_CLI_RECORD_REMOTE_H
#define JFRKIT_CLI_RECORD_REMOTE_H

#include "cli/record/process_texts.h"
#include "cli/record/target.h"

typedef struct {
    target jvm;
    char library[PATH_MAX]; /* As the JVM names it. */
    bool library_is_ours;   /* It has not been loaded yet, and can be copied in. */
    char folder_name[32];   /* In its /tmp. */
    int folder, reply;
    char copy_folder_name[40]; /* Holds a copy of the library until the JVM has loaded it. */
    int copy_parent, copy_folder;
    bool keeps_files; /* Set it to leave the folder behind. */
} remote;

/* library may be NULL: then it is the one that the JVM has loaded, or else the one installed with
 * this program. Close it also after a failure. */
jfr_status remote_open(remote *agent, pid_t pid, const char *library, jfr_error *err);
void remote_close(remote *agent);

/* JFR_OK if the agent has replied, whatever it said. */
jfr_status remote_execute(remote *agent, const char *command, remote_reply *reply, jfr_error *err);

/* Opens for reading what the agent has written into the folder. */
jfr_status remote_open_file(const remote *agent, const char *name, int *fd, jfr_error *err);

#endif
