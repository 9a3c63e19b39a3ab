#include "cli/record/target.h"

#include "base/thread_name.h"
#include "cli/record/jvm_flags.h"
#include "cli/record/perf_data.h"
#include "cli/record/process_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    STARTING_PATIENCE_MS = 10000,
    EXEC_PATIENCE_MS = 500, /* After "java ... &" it may still be the shell. */
    TURN_PATIENCE_MS = 30000,
    POLL_MS = 20,
};

typedef struct {
    bool has_libjvm, is_openj9;
    char perf_data_path[PATH_MAX]; /* TMP/hsperfdata_USER/PID, or empty. */
} mappings;

void sleep_ms(int milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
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
    bool alive =
        read_in_folder(jvm->proc, "status", &status) == 0 && is_alive(jfr_buffer_text(&status));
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
    /* A monitoring tool also maps the files of other JVMs. */
    char own_name[16];
    snprintf(own_name, sizeof own_name, "/%d", jvm->inner_pid);
    if (jfr_string_contains(path, "/hsperfdata_") && jfr_string_ends_with(path, own_name))
        snprintf(found->perf_data_path, sizeof found->perf_data_path, "%.*s",
                 JFR_STRING_ARGS(path));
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

/* For a JVM without counters. The arguments end with a NUL each. */
static jfr_string main_in_arguments(jfr_string arguments)
{
    static const char *const with_value[] = {
        "-cp",           "-classpath",     "--class-path",          "-p",
        "--module-path", "--add-modules",  "--add-exports",         "--add-opens",
        "--add-reads",   "--patch-module", "--enable-native-access"};
    bool is_value = true; /* The first is the program. */
    for (size_t at = 0, size; at < arguments.size; at += size + 1) {
        size = strnlen(arguments.data + at, arguments.size - at);
        jfr_string word = {arguments.data + at, size};
        if (!is_value && size > 0 && !strchr("-@", word.data[0]))
            return word;
        is_value = false;
        for (size_t option = 0; option < JFR_COUNT_OF(with_value); option++)
            is_value |= jfr_string_is(word, with_value[option]);
    }
    return jfr_string_of("");
}

bool target_read_main(pid_t pid, jfr_buffer *main)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    target jvm = {.pid = pid, .proc = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (jvm.proc < 0)
        return false;
    jfr_buffer text = {0};
    mappings found = {0};
    read_in_folder(jvm.proc, "status", &text);
    read_status(&jvm, jfr_buffer_text(&text), NULL); /* For inner_pid. */
    if (read_in_folder(jvm.proc, "maps", &text) == 0)
        found = read_mappings(&jvm, jfr_buffer_text(&text));
    jfr_string name = {0};
    if (found.perf_data_path[0] && process_read(jvm.proc, found.perf_data_path, &text) == 0)
        name = perf_data_parse(jfr_buffer_string(&text)).command;
    const char *space = name.size ? memchr(name.data, ' ', name.size) : NULL;
    if (space)
        name.size = (size_t)(space - name.data);
    if (found.has_libjvm && name.size == 0 && read_in_folder(jvm.proc, "cmdline", &text) == 0)
        name = main_in_arguments(jfr_buffer_string(&text));
    main->size = 0;
    jfr_buffer_put_string(main, name);
    jfr_buffer_free(&text);
    close(jvm.proc);
    return found.has_libjvm;
}

bool target_has_thread(const target *jvm, const char *name)
{
    jfr_buffer line = {0};
    int fd = openat(jvm->proc, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *tasks = fd >= 0 ? fdopendir(fd) : NULL;
    bool found = false;
    for (struct dirent *task; tasks && !found && (task = readdir(tasks));) {
        char path[NAME_MAX + 8];
        snprintf(path, sizeof path, "%s/comm", task->d_name);
        found = read_in_folder(fd, path, &line) == 0 && line.size > 0 &&
                jfr_is_kernel_name_of((jfr_string){(const char *)line.data, line.size - 1}, name);
    }
    if (tasks)
        closedir(tasks);
    jfr_buffer_free(&line);
    return found;
}

/* JFR_END while it may yet turn out to be a JVM. Having libjvm.so is not enough: a program that has
 * created no JVM may have its own use for SIGQUIT. */
static jfr_status examine(target *jvm, mappings *found, perf_data *counters, jfr_buffer *text,
                          int waited_ms, jfr_error *err)
{
    bool last_look = waited_ms >= STARTING_PATIENCE_MS;
    read_in_folder(jvm->proc, "status", text);
    JFR_TRY(read_status(jvm, jfr_buffer_text(text), err));
    bool named_java = strncmp(jfr_buffer_text(text), "Name:\tjava\n", 11) == 0;
    int cause = read_in_folder(jvm->proc, "maps", text);
    if (cause)
        return jfr_fail_os(err, cause, "cannot look into process %d", jvm->pid);
    *found = read_mappings(jvm, jfr_buffer_text(text));
    if (found->is_openj9)
        return jfr_fail(err, JFR_UNSUPPORTED, "process %d is OpenJ9, not HotSpot", jvm->pid);
    bool has_counters = found->has_libjvm && found->perf_data_path[0];
    *counters = has_counters && process_read(jvm->proc, found->perf_data_path, text) == 0
                    ? perf_data_parse(jfr_buffer_string(text))
                    : (perf_data){0};
    /* From JDK 21 these threads come before the live phase, so the counters must agree. Without
     * counters, attach_load() waits for that phase. A slow Java agent holds up only the counters.
     */
    if (found->has_libjvm && (!counters->is_starting || last_look) &&
        target_has_thread(jvm, HOTSPOT_PERIODIC_THREAD) &&
        target_has_thread(jvm, "Service Thread")) {
        /* Again, since it may have set its handler in the meantime. */
        read_in_folder(jvm->proc, "status", text);
        JFR_TRY(read_status(jvm, jfr_buffer_text(text), err));
        /* Under -Xrs, a handler would be the program's own. */
        jvm->takes_sigquit &= target_has_thread(jvm, "Signal Dispatcher");
        return JFR_OK;
    }
    /* Early builds of JDK 8 do not name their threads. */
    if (has_counters && last_look)
        return JFR_OK;
    if (found->has_libjvm || named_java ? !last_look : waited_ms < EXEC_PATIENCE_MS)
        return JFR_END;
    return jfr_fail(err, JFR_UNSUPPORTED, "process %d is not a JVM", jvm->pid);
}

/* The process chooses this folder, so root must not write there for a user who could not. */
static int open_alt_temp_dir(const target *jvm, const char *path)
{
    struct stat info;
    int fd = path[0] == '/' ? process_open(jvm->proc, path, O_PATH | O_DIRECTORY) : -1;
    if (fd < 0 || geteuid() == jvm->uid ||
        (fstat(fd, &info) == 0 && (info.st_uid == jvm->uid || info.st_mode & S_IWOTH ||
                                   (info.st_gid == jvm->gid && info.st_mode & S_IWGRP))))
        return fd;
    close(fd);
    return -1;
}

static jfr_status open_temp_dirs(target *jvm, const char *alt_temp_dir, jfr_error *err)
{
    jvm->tmp = strcmp(alt_temp_dir, "/tmp") == 0 ? -1 : open_alt_temp_dir(jvm, alt_temp_dir);
    bool is_alt = jvm->tmp >= 0;
    snprintf(jvm->tmp_path, sizeof jvm->tmp_path, "%s", is_alt ? alt_temp_dir : "/tmp");
    *(is_alt ? &jvm->usual_tmp : &jvm->tmp) = process_open(jvm->proc, "/tmp", O_PATH | O_DIRECTORY);
    return jvm->tmp >= 0 ? JFR_OK
                         : jfr_fail_os(err, errno, "cannot reach /tmp of process %d", jvm->pid);
}

/* The counters tell what the JVM did, and the flags only what it was asked to do. */
static jfr_status prepare_attach(target *jvm, mappings *found, perf_data counters, jfr_error *err)
{
    jvm_flags flags;
    jvm_flags_read(&flags, jvm->proc);
    if (counters.forbids_attach || (flags.disables_attach && !counters.allows_attach))
        return jfr_fail(err, JFR_UNSUPPORTED,
                        "process %d runs with -XX:+DisableAttachMechanism: start it without that, "
                        "or with the agent in -agentpath",
                        jvm->pid);
    char *end = counters.allows_attach ? strstr(found->perf_data_path, "/hsperfdata_") : NULL;
    if (end)
        *end = '\0';
    return open_temp_dirs(jvm, end ? found->perf_data_path : flags.alt_temp_dir, err);
}

/* Any user can take this lock, so it cannot be waited for without end. */
static void await_turn(const target *jvm)
{
    for (int waited = 0; waited < TURN_PATIENCE_MS && flock(jvm->proc, LOCK_EX | LOCK_NB) != 0 &&
                         errno == EWOULDBLOCK;
         waited += POLL_MS)
        sleep_ms(POLL_MS);
}

void target_end_turn(const target *jvm)
{
    flock(jvm->proc, LOCK_UN);
}

jfr_status target_open(target *jvm, pid_t pid, jfr_error *err)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    *jvm = (target){.pid = pid,
                    .proc = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                    .tmp = -1,
                    .usual_tmp = -1};
    if (jvm->proc < 0)
        return jfr_fail(err, JFR_IO, "there is no process %d", pid);
    await_turn(jvm);
    jfr_buffer text = {0};
    mappings found;
    perf_data counters = {0};
    jfr_status status;
    for (int waited = 0; (status = examine(jvm, &found, &counters, &text, waited, err)) == JFR_END;
         waited += POLL_MS)
        sleep_ms(POLL_MS);
    jfr_buffer_free(&text);
    JFR_TRY(status);
    return prepare_attach(jvm, &found, counters, err);
}

void target_close(target *jvm)
{
    if (jvm->proc >= 0)
        close(jvm->proc);
    if (jvm->tmp >= 0)
        close(jvm->tmp);
    if (jvm->usual_tmp >= 0)
        close(jvm->usual_tmp);
}

bool target_shares(const target *jvm, const char *path)
{
    struct stat ours, theirs;
    int fd = process_open(jvm->proc, path, O_PATH);
    if (fd < 0)
        return false;
    bool is_same = stat(path, &ours) == 0 && fstat(fd, &theirs) == 0 &&
                   ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
    close(fd);
    return is_same;
}

bool target_can_execute(const target *jvm, const char *path)
{
    struct statvfs mount;
    int fd = process_open(jvm->proc, path, O_PATH);
    if (fd < 0)
        return false;
    bool allowed = fstatvfs(fd, &mount) != 0 || !(mount.f_flag & ST_NOEXEC);
    close(fd);
    return allowed;
}

/* Through the descriptor where the kernel allows it, since a pid can pass to another process. */
int target_send_sigquit(const target *jvm)
{
    const long pidfd_send_signal_call = 424; /* On every processor. Older headers lack it. */
    if (syscall(pidfd_send_signal_call, jvm->proc, SIGQUIT, NULL, 0) == 0)
        return 0;
    if (errno == ESRCH || !target_is_alive(jvm))
        return ESRCH;
    return kill(jvm->pid, SIGQUIT) == 0 ? 0 : errno;
}
