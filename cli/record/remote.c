#include "cli/record/remote.h"

#include "base/hash.h"
#include "cli/record/attach.h"
#include "cli/record/process_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY_NAME "libjfrkit-agent.so"

/* A path relative to the folder of this program. False if there is nothing there. */
static bool find_beside_program(const char *relative, char path[static PATH_MAX])
{
    char program[PATH_MAX], joined[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return false;
    snprintf(joined, sizeof joined, "%.*s/%s", (int)(strrchr(program, '/') - program), program,
             relative);
    return realpath(joined, path) != NULL;
}

/* Where it is installed, where it is built, and where someone may have copied the two. */
static bool find_installed_library(char path[static PATH_MAX])
{
    static const char *const places[] = {(JFRKIT_BIN_TO_LIB "/" LIBRARY_NAME),
                                         ("../lib/" LIBRARY_NAME), LIBRARY_NAME};
    for (size_t at = 0; at < JFR_COUNT_OF(places); at++) {
        if (find_beside_program(places[at], path))
            return true;
    }
    return false;
}

/* A path that we do not have may be one in the JVM's container. */
static jfr_status take_given_library(remote *agent, const char *given, jfr_error *err)
{
    if (realpath(given, agent->library))
        return JFR_OK;
    int cause = errno, inner = given[0] == '/' ? process_open(agent->jvm.proc, given, O_PATH) : -1;
    if (inner < 0)
        return jfr_fail_os(err, cause, "%s", given);
    close(inner);
    snprintf(agent->library, sizeof agent->library, "%s", given);
    agent->library_is_ours = false;
    return JFR_OK;
}

/* Only the copy that the JVM has loaded knows of its recording. */
static jfr_status choose_library(remote *agent, const char *given, jfr_error *err)
{
    agent->library_is_ours = given || !agent->jvm.agent[0];
    if (given)
        return take_given_library(agent, given, err);
    if (!agent->library_is_ours)
        memcpy(agent->library, agent->jvm.agent, sizeof agent->library);
    else if (!find_installed_library(agent->library))
        return jfr_fail(err, JFR_IO,
                        LIBRARY_NAME " is not installed with this program: use --agent");
    return JFR_OK;
}

static bool give_to_jvm(const remote *agent, int fd)
{
    return fd >= 0 && (geteuid() != 0 || fchown(fd, agent->jvm.uid, agent->jvm.gid) == 0);
}

/* Never through a link, which the folder's owner could have put there. */
static int create_file(const remote *agent, const char *name, mode_t mode)
{
    int fd = openat(agent->folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0 || give_to_jvm(agent, fd))
        return fd;
    close(fd);
    return -1;
}

static jfr_status fail_to_write(const remote *agent, jfr_error *err)
{
    return jfr_fail_os(err, errno, "cannot write to %s of process %d", agent->jvm.tmp_path,
                       agent->jvm.pid);
}

static jfr_status make_folder(remote *agent, jfr_error *err)
{
    snprintf(agent->folder_name, sizeof agent->folder_name, "jfrkit-%016llx",
             (unsigned long long)jfr_hash_seed());
    struct stat made;
    if (mkdirat(agent->jvm.tmp, agent->folder_name, 0700) == 0)
        agent->folder = openat(agent->jvm.tmp, agent->folder_name,
                               O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (agent->folder >= 0 && fstat(agent->folder, &made) == 0 && made.st_uid == geteuid() &&
        give_to_jvm(agent, agent->folder))
        agent->reply = create_file(agent, "reply", 0600);
    if (agent->reply < 0)
        return fail_to_write(agent, err);
    return JFR_OK;
}

jfr_status remote_open(remote *agent, pid_t pid, const char *library, jfr_error *err)
{
    *agent = (remote){.folder = -1, .reply = -1, .copy_parent = -1, .copy_folder = -1};
    JFR_TRY(target_open(&agent->jvm, pid, err));
    JFR_TRY(choose_library(agent, library, err));
    return make_folder(agent, err);
}

/* The JVM's loader still knows the library by its name. */
static void remove_library_copy(remote *agent)
{
    if (agent->copy_folder >= 0) {
        unlinkat(agent->copy_folder, LIBRARY_NAME, 0);
        close(agent->copy_folder);
    }
    if (agent->copy_parent >= 0) {
        unlinkat(agent->copy_parent, agent->copy_folder_name, AT_REMOVEDIR);
        close(agent->copy_parent);
    }
    agent->copy_folder = agent->copy_parent = -1;
}

void remote_close(remote *agent)
{
    DIR *folder = agent->folder >= 0 ? fdopendir(agent->folder) : NULL;
    bool emptied = folder && agent->reply >= 0 && !agent->keeps_files;
    for (struct dirent *entry; emptied && (entry = readdir(folder));)
        unlinkat(agent->folder, entry->d_name, 0);
    if (folder) {
        closedir(folder);
        unlinkat(agent->jvm.tmp, agent->folder_name, AT_REMOVEDIR);
    }
    if (agent->reply >= 0)
        close(agent->reply);
    remove_library_copy(agent);
    target_close(&agent->jvm);
}

/* Returns 0 or an errno. Everyone may read the copy, and only we may change it. */
static int copy_library_to(remote *agent, int from, const char *parent)
{
    struct stat made;
    snprintf(agent->copy_folder_name, sizeof agent->copy_folder_name, "%s-lib", agent->folder_name);
    agent->copy_parent = strcmp(parent, agent->jvm.tmp_path) == 0
                             ? fcntl(agent->jvm.tmp, F_DUPFD_CLOEXEC, 0)
                             : process_open(agent->jvm.proc, parent, O_PATH | O_DIRECTORY);
    if (agent->copy_parent < 0 || mkdirat(agent->copy_parent, agent->copy_folder_name, 0700) != 0)
        return errno;
    int folder = openat(agent->copy_parent, agent->copy_folder_name,
                        O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return errno;
    if (fstat(folder, &made) != 0 || made.st_uid != geteuid()) {
        close(folder);
        return EPERM;
    }
    agent->copy_folder = folder;
    int to = openat(folder, LIBRARY_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);
    if (to < 0)
        return errno;
    ssize_t sent = fchmod(folder, 0755) == 0 && fchmod(to, 0555) == 0 ? 1 : -1;
    for (off_t offset = 0; sent > 0;)
        sent = sendfile(to, from, &offset, 1 << 30);
    int cause = sent < 0 ? errno : 0;
    close(to);
    return cause;
}

/* Into the first folder that takes it and is not noexec. In a read-only container that may be only
 * /dev, which is a tmpfs. */
static jfr_status copy_library_in(remote *agent, jfr_error *err)
{
    const char *const parents[] = {agent->jvm.tmp_path, "/var/tmp", "/dev/shm", "/run", "/dev"};
    int from = open(agent->library, O_RDONLY | O_CLOEXEC), cause = 0;
    if (from < 0)
        return jfr_fail_os(err, errno, "cannot read %s", agent->library);
    const char *parent = NULL;
    for (size_t at = 0; !parent && at < JFR_COUNT_OF(parents); at++) {
        if (!target_can_execute(&agent->jvm, parents[at]))
            continue;
        remove_library_copy(agent);
        cause = copy_library_to(agent, from, parents[at]);
        parent = cause ? NULL : parents[at];
    }
    close(from);
    if (!parent)
        return jfr_fail(err, JFR_IO,
                        "process %d has no folder that can take the agent and run it (%s): put "
                        "%s where it can, and name that path with --agent",
                        agent->jvm.pid, cause ? strerror(cause) : "noexec", LIBRARY_NAME);
    snprintf(agent->library, sizeof agent->library, "%.*s/%s/" LIBRARY_NAME, PATH_MAX / 2, parent,
             agent->copy_folder_name);
    agent->library_is_ours = false;
    return JFR_OK;
}

static bool read_reply(const remote *agent, remote_reply *reply)
{
    char text[sizeof *reply + 16];
    ssize_t size = pread(agent->reply, text, sizeof text - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    return remote_reply_parse(text, reply);
}

/* JFR_END if the agent has not replied. */
static jfr_status ask(remote *agent, const char *options, remote_reply *reply, jfr_error *err)
{
    if (ftruncate(agent->reply, 0) != 0)
        return fail_to_write(agent, err);
    jfr_buffer answer = {0};
    jfr_status status = attach_load(&agent->jvm, agent->library, options, &answer, err);
    if (status == JFR_OK && !read_reply(agent, reply)) {
        /* The first line is a number. */
        const char *text = jfr_buffer_text(&answer), *said = text + strcspn(text, "\n");
        for (size_t at = 0; at < answer.size; at++)
            answer.data[at] = answer.data[at] == '\n' ? ' ' : answer.data[at];
        status = jfr_fail(err, JFR_END, "process %d did not run %s%s%s", agent->jvm.pid,
                          agent->library, strlen(said) > 1 ? ":" : "", said);
    }
    jfr_buffer_free(&answer);
    return status;
}

jfr_status remote_execute(remote *agent, const char *command, remote_reply *reply, jfr_error *err)
{
    char *options;
    if (asprintf(&options, "%s,reply=%s/%s/reply", command, agent->jvm.tmp_path,
                 agent->folder_name) < 0)
        return jfr_fail_nomem(err);
    jfr_status status = JFR_END;
    bool visible = !agent->library_is_ours || (target_shares(&agent->jvm, agent->library) &&
                                               target_can_execute(&agent->jvm, agent->library));
    if (visible)
        status = ask(agent, options, reply, err);
    /* Another user may be unable to read ours. */
    if (status == JFR_END && agent->library_is_ours && (!visible || agent->jvm.uid != geteuid())) {
        status = copy_library_in(agent, err);
        status = status == JFR_OK ? ask(agent, options, reply, err) : status;
    }
    free(options);
    remove_library_copy(agent);
    target_end_turn(&agent->jvm);
    return status == JFR_END ? (err->status = JFR_IO) : status;
}

jfr_status remote_open_file(const remote *agent, const char *name, int *fd, jfr_error *err)
{
    struct stat file;
    *fd = openat(agent->folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (*fd < 0)
        return jfr_fail_os(err, errno, "cannot read the recording of process %d", agent->jvm.pid);
    if (fstat(*fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_uid == agent->jvm.uid)
        return JFR_OK;
    close(*fd);
    *fd = -1;
    return jfr_fail(err, JFR_IO, "process %d has left something else than a recording",
                    agent->jvm.pid);
}
