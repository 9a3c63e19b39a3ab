/* The process to attach to, as /proc shows it. */
#ifndef JFRKIT_CLI_RECORD_TARGET_H
#define JFRKIT_CLI_RECORD_TARGET_H

#include "base/buffer.h"
#include "base/error.h"

#include <limits.h>
#include <sys/types.h>

typedef struct {
    pid_t pid, inner_pid; /* Here, and in its own namespace. */
    uid_t uid;
    gid_t gid;
    int proc;      /* Its folder in /proc, which never comes to mean another process. */
    int tmp;       /* Its /tmp, or the folder of -XX:AltTempDir. */
    int usual_tmp; /* In that case its /tmp, since an older JVM may ignore the flag; else -1. */
    char tmp_path[PATH_MAX];
    bool takes_sigquit;   /* Without a handler, the signal would end it. */
    char agent[PATH_MAX]; /* The agent that it has loaded, as it names it; or empty. */
} target;

/* Fails unless it is a running HotSpot JVM that we may attach to. Waits for one that is starting.
 * Close it also after a failure.
 *
 * Other runs of this program wait here until target_end_turn(). Otherwise two could each send
 * SIGQUIT, of which the second prints the threads, or each load a copy of the agent. */
jfr_status target_open(target *jvm, pid_t pid, jfr_error *err);
void target_end_turn(const target *jvm);
void target_close(target *jvm);

/* Reads a JVM's main class or jar, without disturbing it. False if the process is no JVM that we
 * may look into. */
bool target_read_main(pid_t pid, jfr_buffer *main);

bool target_is_alive(const target *jvm);

/* By the name that HotSpot gives it. */
bool target_has_thread(const target *jvm, const char *name);

/* Whether it has this path, on a mount that is not noexec. */
bool target_can_execute(const target *jvm, const char *path);

/* Whether an absolute path is the same file or folder to it as to us. */
bool target_shares(const target *jvm, const char *path);

/* Returns 0 or an errno. */
int target_send_sigquit(const target *jvm);

void sleep_ms(int milliseconds);

#endif
