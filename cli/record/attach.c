#include "cli/record/attach.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LISTENER_PATIENCE_MS = 10000,
    POLL_MS = 10,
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
static int connect_to_listener(const target *jvm)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/.java_pid%d", jvm->tmp,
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

static jfr_status await_listener(const target *jvm, int *fd, jfr_error *err)
{
    /* Under -Xrs the JVM has no handler, and starts the listener by itself. */
    int cause = jvm->takes_sigquit ? target_send_sigquit(jvm) : 0;
    if (cause)
        return jfr_fail_os(err, cause, "cannot signal process %d", jvm->pid);
    for (int waited = 0; (*fd = connect_to_listener(jvm)) < 0; waited += POLL_MS) {
        if (!target_is_alive(jvm))
            return jfr_fail(err, JFR_IO, "process %d has ended", jvm->pid);
        if (waited >= LISTENER_PATIENCE_MS)
            return jfr_fail(err, JFR_IO,
                            "process %d does not answer: it may be hung, or run with "
                            "-XX:+DisableAttachMechanism",
                            jvm->pid);
        sleep_ms(POLL_MS);
    }
    return JFR_OK;
}

/* SIGQUIT starts the listener if this file exists, and prints the threads if not. */
static jfr_status start_listener(const target *jvm, int *fd, jfr_error *err)
{
    char name[32];
    snprintf(name, sizeof name, ".attach_pid%d", jvm->inner_pid);
    unlinkat(jvm->tmp, name, 0);
    int marker = openat(jvm->tmp, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (marker < 0)
        return jfr_fail_os(err, errno, "cannot create /tmp/%s for process %d", name, jvm->pid);
    jfr_status status = geteuid() != 0 || fchown(marker, jvm->uid, jvm->gid) == 0
                            ? await_listener(jvm, fd, err)
                            : jfr_fail_os(err, errno, "cannot give /tmp/%s away", name);
    close(marker);
    unlinkat(jvm->tmp, name, 0);
    return status;
}

static bool send_word(int fd, const char *word)
{
    size_t size = strlen(word) + 1;
    return send(fd, word, size, MSG_NOSIGNAL) == (ssize_t)size;
}

jfr_status attach_load(const target *jvm, const char *library, const char *options,
                       jfr_buffer *answer, jfr_error *err)
{
    if (strlen(library) > LONGEST_ARGUMENT || strlen(options) > LONGEST_ARGUMENT)
        return jfr_fail(err, JFR_LIMIT,
                        "a JVM takes at most %d bytes of options: use a shorter path",
                        LONGEST_ARGUMENT);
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
