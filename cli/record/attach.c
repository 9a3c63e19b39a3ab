#include "cli/record/attach.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_NAME ".java_pid%d"
#define TRIGGER_NAME ".attach_pid%d"

enum {
    LISTENER_PATIENCE_MS = 10000,
    OTHER_CLIENT_PATIENCE_MS = 2000,
    POLL_MS = 10,
    LIVE_PHASE_PATIENCE_MS = 30000,
    LIVE_PHASE_POLL_MS = 100,
    LONGEST_ARGUMENT = 1024,
    LONGEST_ANSWER = 4096,
};

/* JDK 8 talks to its own user alone, not even to root. */
static int connect_as_owner(const target *jvm, int fd, const struct sockaddr_un *address)
{
    gid_t own_group = getegid();
    bool disguised = geteuid() == 0 && setegid(jvm->gid) == 0 && seteuid(jvm->uid) == 0;
    int result = connect(fd, (const struct sockaddr *)address, sizeof *address);
    if ((disguised && seteuid(0) != 0) || (getegid() != own_group && setegid(own_group) != 0))
        return -1;
    return result;
}

/* -1 unless it is the JVM itself that listens: anyone can make a socket in /tmp. */
static int connect_in(const target *jvm, int folder)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" SOCKET_NAME, folder,
             jvm->inner_pid);
    struct ucred peer;
    socklen_t size = sizeof peer;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 ||
        (connect_as_owner(jvm, fd, &address) == 0 &&
         getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == jvm->pid))
        return fd;
    close(fd);
    return -1;
}

static int connect_to_listener(const target *jvm)
{
    int fd = connect_in(jvm, jvm->tmp);
    return fd < 0 && jvm->usual_tmp >= 0 ? connect_in(jvm, jvm->usual_tmp) : fd;
}

static int await_listener(const target *jvm, int patience_ms)
{
    int fd;
    for (int waited = 0;
         (fd = connect_to_listener(jvm)) < 0 && waited < patience_ms && target_is_alive(jvm);
         waited += POLL_MS)
        sleep_ms(POLL_MS);
    return fd;
}

static bool is_in_temp_dir(const target *jvm, const char *name)
{
    struct stat file;
    return fstatat(jvm->tmp, name, &file, AT_SYMLINK_NOFOLLOW) == 0 ||
           (jvm->usual_tmp >= 0 && fstatat(jvm->usual_tmp, name, &file, AT_SYMLINK_NOFOLLOW) == 0);
}

/* The JVM ignores a trigger that is another user's. Returns 0 or an errno. */
static int create_trigger(const target *jvm, int folder, const char *name)
{
    unlinkat(folder, name, 0);
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno;
    int cause = geteuid() != 0 || fchown(fd, jvm->uid, jvm->gid) == 0 ? 0 : errno;
    close(fd);
    if (cause)
        unlinkat(folder, name, 0);
    return cause;
}

/* SIGQUIT starts the listener if the trigger file exists, and prints the threads if not. */
static jfr_status trigger_listener(const target *jvm, const char *name, int *fd, jfr_error *err)
{
    int cause = create_trigger(jvm, jvm->tmp, name);
    if (cause)
        return jfr_fail_os(err, cause, "cannot create %s/%s for process %d", jvm->tmp_path, name,
                           jvm->pid);
    if (jvm->usual_tmp >= 0)
        create_trigger(jvm, jvm->usual_tmp, name);
    cause = target_send_sigquit(jvm);
    *fd = cause ? -1 : await_listener(jvm, LISTENER_PATIENCE_MS);
    /* A JVM that takes the signal late, as after a long pause, must still find the file. */
    if (cause || *fd >= 0 || !target_is_alive(jvm)) {
        unlinkat(jvm->tmp, name, 0);
        if (jvm->usual_tmp >= 0)
            unlinkat(jvm->usual_tmp, name, 0);
    }
    return cause ? jfr_fail_os(err, cause, "cannot signal process %d", jvm->pid) : JFR_OK;
}

static jfr_status start_listener(const target *jvm, int *fd, jfr_error *err)
{
    char trigger[32], socket_name[32];
    snprintf(trigger, sizeof trigger, TRIGGER_NAME, jvm->inner_pid);
    snprintf(socket_name, sizeof socket_name, SOCKET_NAME, jvm->inner_pid);
    /* Another tool may be starting it, or the JVM itself, as it does under -Xrs. */
    bool has_listener = target_has_thread(jvm, "Attach Listener");
    if (has_listener || !jvm->takes_sigquit || is_in_temp_dir(jvm, trigger))
        *fd = await_listener(jvm,
                             jvm->takes_sigquit ? OTHER_CLIENT_PATIENCE_MS : LISTENER_PATIENCE_MS);
    if (*fd >= 0)
        return JFR_OK;
    /* A listener makes a new socket only if the old one is gone. */
    if (has_listener && is_in_temp_dir(jvm, socket_name))
        return jfr_fail(err, JFR_IO, "cannot connect to process %d through its %s/%s", jvm->pid,
                        jvm->tmp_path, socket_name);
    if (jvm->takes_sigquit)
        JFR_TRY(trigger_listener(jvm, trigger, fd, err));
    if (*fd >= 0)
        return JFR_OK;
    if (!target_is_alive(jvm))
        return jfr_fail(err, JFR_IO, "process %d has ended", jvm->pid);
    if (!jvm->takes_sigquit)
        return jfr_fail(err, JFR_IO,
                        "process %d has no socket %s/%s, and under -Xrs it cannot be asked for one",
                        jvm->pid, jvm->tmp_path, socket_name);
    return jfr_fail(err, JFR_IO,
                    "process %d does not answer: it may be hung, or run with "
                    "-XX:+DisableAttachMechanism",
                    jvm->pid);
}

static bool send_word(int fd, const char *word)
{
    size_t size = strlen(word) + 1;
    return send(fd, word, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static jfr_status request_load(const target *jvm, const char *library, const char *options,
                               jfr_buffer *answer, jfr_error *err)
{
    int fd = connect_to_listener(jvm);
    if (fd < 0)
        JFR_TRY(start_listener(jvm, &fd, err));
    bool sent = send_word(fd, "1") && send_word(fd, "load") && send_word(fd, library) &&
                send_word(fd, "true") && send_word(fd, options);
    int cause = errno;
    char piece[512];
    answer->size = 0;
    for (ssize_t got;
         sent && answer->size < LONGEST_ANSWER && (got = read(fd, piece, sizeof piece)) > 0;)
        jfr_buffer_put(answer, piece, (size_t)got);
    close(fd);
    return sent ? JFR_OK : jfr_fail_os(err, cause, "cannot talk to process %d", jvm->pid);
}

jfr_status attach_load(const target *jvm, const char *library, const char *options,
                       jfr_buffer *answer, jfr_error *err)
{
    if (strlen(library) > LONGEST_ARGUMENT || strlen(options) > LONGEST_ARGUMENT)
        return jfr_fail(err, JFR_LIMIT,
                        "a JVM takes at most %d bytes of options: use a shorter path",
                        LONGEST_ARGUMENT);
    /* While they start, newer JVMs refuse. Older ones load the agent, which then waits. */
    for (int waited = 0;; waited += LIVE_PHASE_POLL_MS) {
        JFR_TRY(request_load(jvm, library, options, answer, err));
        if (waited >= LIVE_PHASE_PATIENCE_MS ||
            !jfr_string_contains(jfr_buffer_string(answer), "only permitted in the live phase"))
            return JFR_OK;
        sleep_ms(LIVE_PHASE_POLL_MS);
    }
}
