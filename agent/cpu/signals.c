#include "agent/cpu/signals.h"

#include "agent/session/engine.h"
#include "agent/walker/guard.h"
#include "agent/walker/threads.h"
#include "base/macros.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Atomic int chosen;
static atomic_bool is_taken_over;
static unsigned claims;
static _Atomic signal_listener listeners[SIGNAL_SOURCES];

/* As sigismember. The handler calls the C library sparingly, since each of its pages is cold. */
static bool blocks_faults(const sigset_t *mask)
{
    uint64_t first_signals;
    memcpy(&first_signals, mask, sizeof first_signals);
    return first_signals & (1u << (SIGSEGV - 1) | 1u << (SIGBUS - 1));
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    static SIGNAL_SAFE_LOCAL int *own_errno;
    if (!own_errno)
        own_errno = &errno;
    int saved_errno = *own_errno;
    if (agent_enter()) {
        sigset_t before; /* Returning from the handler restores it. */
        if (blocks_faults(&((ucontext_t *)context)->uc_sigmask))
            guard_unblock_faults(&before);
        for (size_t source = 0; source < SIGNAL_SOURCES; source++) {
            signal_listener listener = listeners[source];
            if (listener)
                listener(info, (uintptr_t)context);
        }
        agent_leave();
    }
    *own_errno = saved_errno;
}

/* True if the signal is ours afterwards. */
static bool claim(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0)
        return false;
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
        return action.sa_sigaction == on_signal;
    /* SIGURG is likely to be taken by Go, whose stacks are too small for a handler. */
    action = (struct sigaction){.sa_sigaction = on_signal,
                                .sa_flags =
                                    SA_SIGINFO | SA_RESTART | (number == SIGURG ? 0 : SA_ONSTACK)};
    /* No other handler may jump out of ours, or find a walk half done. */
    static const int synchronous[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigfillset(&action.sa_mask);
    for (size_t at = 0; at < JFR_COUNT_OF(synchronous); at++)
        sigdelset(&action.sa_mask, synchronous[at]);
    claims++;
    return sigaction(number, &action, NULL) == 0;
}

/* SIGURG comes first because it is ignored by default: one that arrives after an exec, or after the
 * program has reset its handlers, does not kill it. That also leaves SIGPROF to other profilers. */
static int choose(void)
{
    if (chosen && claim(chosen))
        return chosen;
    const int candidates[] = {SIGURG, SIGPROF, SIGVTALRM};
    for (size_t at = 0; at < JFR_COUNT_OF(candidates); at++) {
        if (claim(candidates[at]))
            return candidates[at];
    }
    return 0;
}

jfr_status sampling_signal_listen(signal_source source, signal_listener listener, jfr_error *err)
{
    if (listener) {
        chosen = choose();
        if (!chosen)
            return jfr_fail(err, JFR_UNSUPPORTED,
                            "no signal is free for sampling: SIGURG, SIGPROF and SIGVTALRM all "
                            "have handlers");
        is_taken_over = false;
        threads_unblock_in_new(chosen);
    }
    listeners[source] = listener;
    return JFR_OK;
}

unsigned sampling_signal_keep(void)
{
    bool was_taken_over = is_taken_over;
    is_taken_over = !claim(chosen);
    if (is_taken_over && !was_taken_over)
        agent_say("the program has taken over signal %d, so running threads are no longer "
                  "sampled; a new recording will pick another",
                  chosen);
    return claims;
}

int sampling_signal(void)
{
    return chosen;
}

bool sampling_signal_send(pid_t tid, int value)
{
    siginfo_t info = {.si_signo = chosen, .si_code = SI_QUEUE};
    info.si_pid = getpid();
    info.si_int = value;
    return !is_taken_over && syscall(SYS_rt_tgsigqueueinfo, info.si_pid, tid, chosen, &info) == 0;
}
