/* Preloaded, it makes a JVM's attach listener take half a second to start, and reports each SIGQUIT
 * on standard error. Whether a second signal prints the threads is otherwise up to chance. */
#include "cli/record/tests/interpose.h"

#include <signal.h>
#include <unistd.h>

int set_action(int number, const struct sigaction *action, struct sigaction *old)
    INTERPOSES("sigaction");
int start_listening(int fd, int backlog) INTERPOSES("listen");

static struct sigaction jvms_action;

static void report_signal(int number, siginfo_t *info, void *context)
{
    static const char line[] = "SIGQUIT\n";
    (void)!write(STDERR_FILENO, line, sizeof line - 1);
    jvms_action.sa_sigaction(number, info, context);
}

int set_action(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction reporting;
    if (number == SIGQUIT && action && action->sa_handler != SIG_IGN &&
        action->sa_handler != SIG_DFL) {
        reporting = jvms_action = *action;
        reporting.sa_sigaction = report_signal;
        action = &reporting;
    }
    return NEXT(set_action, "sigaction")(number, action, old);
}

int start_listening(int fd, int backlog)
{
    usleep(500 * 1000);
    return NEXT(start_listening, "listen")(fd, backlog);
}
