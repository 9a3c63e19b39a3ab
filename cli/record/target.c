#include "cli/record/target.h"

#include "base/same_file.h"
#include "base/thread_name.h"
#include "cli/record/jvm_flags.h"
#include "cli/record/perf_data.h"
#include "cli/record/process_files.h"
#include "cli/record/process_texts.h"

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

void sleep_ms(int milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}

/* What cannot be read is the status of a process that has ended. */
static process_status status_of(const target *jvm)
{
    jfr_buffer text = {0};
    read_in_folder(jvm->proc, "status", &text);
    process_status status = process_status_parse(jfr_buffer_text(&text));
    jfr_buffer_free(&text);
    return status;
}

bool target_is_alive(const target *jvm)
{
    return status_of(jvm).is_alive;
}

static jfr_status take_status(target *jvm, process_status status, jfr_error *err)
{
    jvm->inner_pid = status.inner_pid;
    jvm->uid = status.uid;
    jvm->gid = status.gid;
    jvm->takes_sigquit = status.catches_sigquit;
    if (!status.is_alive)
        return jfr_fail(err, JFR_IO, "process %d has ended", jvm->pid);
    if (status.pid != jvm->pid)
        return jfr_fail(err, JFR_IO, "%d is a thread of process %d", jvm->pid, status.pid);
    if (geteuid() != 0 && geteuid() != jvm->uid)
        return jfr_fail(err, JFR_IO, "process %d belongs to user %u: run as that user, or as root",
                        jvm->pid, jvm->uid);
    if (status.is_stopped)
        return jfr_fail(err, JFR_IO, "process %d is stopped, and cannot answer", jvm->pid);
    return JFR_OK;
}

bool target_read_main(pid_t pid, jfr_buffer *main)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    target jvm = {.pid = pid, .proc = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (jvm.proc < 0)
        return false;
    jfr_buffer text = {0};
    read_in_folder(jvm.proc, "maps", &text);
    process_maps found = process_maps_parse(jfr_buffer_text(&text), status_of(&jvm).inner_pid);
    jfr_string name = {0};
    if (found.perf_data_path[0] && process_read(jvm.proc, found.perf_data_path, &text) == 0)
        name = perf_data_parse(jfr_buffer_string(&text)).command;
    const char *space = name.size ? memchr(name.data, ' ', name.size) : NULL;
    if (space)
        name.size = (size_t)(space - name.data);
    if (found.has_libjvm && name.size == 0 && read_in_folder(jvm.proc, "cmdline", &text) == 0)
        name = jvm_main_in_arguments(jfr_buffer_string(&text));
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
static jfr_status examine(target *jvm, process_maps *found, perf_data *counters, jfr_buffer *text,
                          int waited_ms, jfr_error *err)
{
    bool last_look = waited_ms >= STARTING_PATIENCE_MS;
    process_status status = status_of(jvm);
    JFR_TRY(take_status(jvm, status, err));
    int cause = read_in_folder(jvm->proc, "maps", text);
    if (cause)
        return jfr_fail_os(err, cause, "cannot look into process %d", jvm->pid);
    *found = process_maps_parse(jfr_buffer_text(text), jvm->inner_pid);
    memcpy(jvm->agent, found->agent_path, sizeof jvm->agent);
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
        JFR_TRY(take_status(jvm, status_of(jvm), err));
        /* Under -Xrs, a handler would be the program's own. */
        jvm->takes_sigquit &= target_has_thread(jvm, "Signal Dispatcher");
        return JFR_OK;
    }
    /* Early builds of JDK 8 do not name their threads. */
    if (has_counters && last_look)
        return JFR_OK;
    if (found->has_libjvm || status.is_named_java ? !last_look : waited_ms < EXEC_PATIENCE_MS)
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
static jfr_status prepare_attach(target *jvm, process_maps *found, perf_data counters,
                                 jfr_error *err)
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
    process_maps found;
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
    bool is_same =
        stat(path, &ours) == 0 && fstat(fd, &theirs) == 0 && jfr_is_same_file(&ours, &theirs);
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
