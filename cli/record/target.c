#include "cli/record/target.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    STARTING_PATIENCE_MS = 10000,
    EXEC_PATIENCE_MS = 500, /* After "java ... &" it may still be the shell. */
    POLL_MS = 20,
};

typedef struct {
    bool has_libjvm, is_openj9, has_counters;
} mappings;

void sleep_ms(int milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}

/* Returns 0 or an errno. */
static int read_file(int folder, const char *name, jfr_buffer *text)
{
    enum {
        PIECE = 16384
    };
    text->size = 0;
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    ssize_t got = 0;
    for (uint8_t *to; (to = jfr_buffer_reserve(text, PIECE)) && (got = read(fd, to, PIECE)) > 0;)
        text->size += (size_t)got;
    int cause = got < 0 ? errno : text->failed ? ENOMEM : 0;
    close(fd);
    return cause;
}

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
    while (position-- > 0 && *end == '\t')
        number = strtol(end, &end, 10);
    return number;
}

static char state_in(const char *status)
{
    return *value_of(status, "\nState:\t");
}

/* A zombie with threads is a process whose first thread has left the rest running. */
static bool is_alive(const char *status)
{
    char state = state_in(status);
    return state && state != 'X' &&
           (state != 'Z' || number_on_line(value_of(status, "\nThreads:\t"), 0) > 1);
}

bool target_is_alive(const target *jvm)
{
    jfr_buffer status = {0};
    bool alive = read_file(jvm->proc, "status", &status) == 0 && is_alive(jfr_buffer_text(&status));
    jfr_buffer_free(&status);
    return alive;
}

static jfr_status read_status(target *jvm, const char *status, jfr_error *err)
{
    long group = number_on_line(value_of(status, "\nTgid:\t"), 0);
    long inner = number_on_line(value_of(status, "\nNStgid:\t"), INT_MAX);
    jvm->inner_pid = inner ? (pid_t)inner : jvm->pid;
    jvm->uid = (uid_t)number_on_line(value_of(status, "\nUid:\t"), 1);
    jvm->gid = (gid_t)number_on_line(value_of(status, "\nGid:\t"), 1);
    jvm->takes_sigquit = strtoull(value_of(status, "\nSigCgt:\t"), NULL, 16) >> (SIGQUIT - 1) & 1;
    if (!is_alive(status))
        return jfr_fail(err, JFR_IO, "process %d has ended", jvm->pid);
    if (group != jvm->pid)
        return jfr_fail(err, JFR_IO, "%d is a thread of process %ld", jvm->pid, group);
    if (geteuid() != 0 && geteuid() != jvm->uid)
        return jfr_fail(err, JFR_IO, "process %d belongs to user %u: run as that user, or as root",
                        jvm->pid, jvm->uid);
    if (state_in(status) == 'T')
        return jfr_fail(err, JFR_IO, "process %d is stopped, and cannot answer", jvm->pid);
    return JFR_OK;
}

static void note_mapping(target *jvm, jfr_string line, mappings *found)
{
    static const char deleted[] = " (deleted)";
    const char *slash = memchr(line.data, '/', line.size);
    if (!slash)
        return;
    jfr_string path = {slash, line.size - (size_t)(slash - line.data)};
    path.size -= jfr_string_ends_with(path, deleted) ? strlen(deleted) : 0;
    found->has_libjvm |= jfr_string_ends_with(path, "/libjvm.so");
    found->is_openj9 |= jfr_string_contains(path, "/libj9vm");
    found->has_counters |= jfr_string_contains(path, "/hsperfdata_");
    if (jfr_string_ends_with(path, "/libjfrkit-agent.so"))
        snprintf(jvm->agent, sizeof jvm->agent, "%.*s", JFR_STRING_ARGS(path));
}

static mappings read_mappings(target *jvm, const char *maps)
{
    mappings found = {0};
    while (*maps) {
        size_t size = strcspn(maps, "\n");
        note_mapping(jvm, (jfr_string){maps, size}, &found);
        maps += size + (maps[size] != '\0');
    }
    return found;
}

static bool has_thread_named(const target *jvm, const char *line, jfr_buffer *scratch)
{
    int fd = openat(jvm->proc, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *tasks = fd >= 0 ? fdopendir(fd) : NULL;
    bool found = false;
    for (struct dirent *task; tasks && !found && (task = readdir(tasks));) {
        char name[NAME_MAX + 8];
        snprintf(name, sizeof name, "%s/comm", task->d_name);
        found = read_file(fd, name, scratch) == 0 && strcmp(jfr_buffer_text(scratch), line) == 0;
    }
    if (tasks)
        closedir(tasks);
    return found;
}

/* JFR_END while it may yet turn out to be a JVM. Having libjvm.so is not enough: a program that has
 * created no JVM may have its own use for SIGQUIT. */
static jfr_status examine(target *jvm, jfr_buffer *text, int waited_ms, jfr_error *err)
{
    bool last_look = waited_ms >= STARTING_PATIENCE_MS;
    read_file(jvm->proc, "status", text);
    JFR_TRY(read_status(jvm, jfr_buffer_text(text), err));
    bool named_java = strncmp(jfr_buffer_text(text), "Name:\tjava\n", 11) == 0;
    int cause = read_file(jvm->proc, "maps", text);
    if (cause)
        return jfr_fail_os(err, cause, "cannot look into process %d", jvm->pid);
    mappings found = read_mappings(jvm, jfr_buffer_text(text));
    if (found.is_openj9)
        return jfr_fail(err, JFR_UNSUPPORTED, "process %d is OpenJ9, not HotSpot", jvm->pid);
    if (found.has_libjvm && has_thread_named(jvm, "VM Periodic Tas\n", text) &&
        has_thread_named(jvm, "Service Thread\n", text))
        return JFR_OK;
    /* Early builds of JDK 8 do not name their threads. */
    if (found.has_libjvm && found.has_counters && last_look)
        return JFR_OK;
    if (found.has_libjvm || named_java ? !last_look : waited_ms < EXEC_PATIENCE_MS)
        return JFR_END;
    return jfr_fail(err, JFR_UNSUPPORTED, "process %d is not a JVM", jvm->pid);
}

jfr_status target_open(target *jvm, pid_t pid, jfr_error *err)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    *jvm = (target){.pid = pid, .proc = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), .tmp = -1};
    if (jvm->proc < 0)
        return jfr_fail(err, JFR_IO, "there is no process %d", pid);
    jfr_buffer text = {0};
    jfr_status status;
    for (int waited = 0; (status = examine(jvm, &text, waited, err)) == JFR_END; waited += POLL_MS)
        sleep_ms(POLL_MS);
    if (status == JFR_OK) {
        /* Again, since it may have set its handler in the meantime. */
        read_file(jvm->proc, "status", &text);
        status = read_status(jvm, jfr_buffer_text(&text), err);
    }
    jfr_buffer_free(&text);
    JFR_TRY(status);
    jvm->tmp = openat(jvm->proc, "root/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
    return jvm->tmp >= 0 ? JFR_OK : jfr_fail_os(err, errno, "cannot reach /tmp of process %d", pid);
}

void target_close(target *jvm)
{
    if (jvm->proc >= 0)
        close(jvm->proc);
    if (jvm->tmp >= 0)
        close(jvm->tmp);
}

bool target_shares(const target *jvm, const char *path)
{
    char inner[PATH_MAX + 8];
    struct stat ours, theirs;
    snprintf(inner, sizeof inner, "root%s", path);
    return stat(path, &ours) == 0 && fstatat(jvm->proc, inner, &theirs, 0) == 0 &&
           ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

/* Through the descriptor where the kernel allows it, since a pid can pass to another process. */
int target_send_sigquit(const target *jvm)
{
    if (syscall(SYS_pidfd_send_signal, jvm->proc, SIGQUIT, NULL, 0) == 0)
        return 0;
    if (errno == ESRCH || !target_is_alive(jvm))
        return ESRCH;
    return kill(jvm->pid, SIGQUIT) == 0 ? 0 : errno;
}
