#include "agent/cpu/signal_hooks.h"

#include "agent/cpu/signals.h"
#include "agent/native/imports.h"
#include "agent/native/lazy_slots.h"
#include "base/macros.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SIGACTION,
    SIGNAL,
    SYSV_SIGNAL,
    SIGTIMEDWAIT, /* Before the two whose hooks call it. */
    SIGWAIT,
    SIGWAITINFO,
    SIGNALFD,
    IMPORT_COUNT,
};

static native_import imports[IMPORT_COUNT];

#define REAL(index, function) ((__typeof__(&(function)))imports[index].real)

static int sigaction_hook(int number, const struct sigaction *action, struct sigaction *former)
{
    bool is_change = action && sampling_signal_before_change(number);
    int result = REAL(SIGACTION, sigaction)(number, action, former);
    if (is_change)
        sampling_signal_after_change(number);
    return result;
}

static sighandler_t set_handler(int import, int number, sighandler_t handler)
{
    bool is_change = sampling_signal_before_change(number);
    sighandler_t former = REAL(import, signal)(number, handler);
    if (is_change)
        sampling_signal_after_change(number);
    return former;
}

/* Beside libjsig, which defines these functions too. A library's first call is often its only one.
 */
static uintptr_t first_setting(uintptr_t number, uintptr_t action, uintptr_t former,
                               uintptr_t unused, const native_lazy_slot *lazy)
{
    bool is_query = lazy->import == &imports[SIGACTION] && !action;
    bool is_change = !is_query && sampling_signal_before_change((int)number);
    uintptr_t result;
    native_lazy_call(lazy, (uintptr_t[]){number, action, former, unused}, &result);
    if (is_change)
        sampling_signal_after_change((int)number);
    return result;
}

static sighandler_t signal_hook(int number, sighandler_t handler)
{
    return set_handler(SIGNAL, number, handler);
}

/* What `signal` is in a program compiled as strict ISO C. */
static sighandler_t sysv_signal_hook(int number, sighandler_t handler)
{
    return set_handler(SYSV_SIGNAL, number, handler);
}

static int sigtimedwait_hook(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    sampling_signal_leave_to_waiter(set);
    siginfo_t taken;
    int number;
    do
        number = REAL(SIGTIMEDWAIT, sigtimedwait)(set, &taken, timeout);
    while (sampling_signal_is_candidate(number) && sampling_signal_is_ours(&taken));
    if (number > 0 && info)
        *info = taken;
    return number;
}

static int sigwaitinfo_hook(const sigset_t *set, siginfo_t *info)
{
    return sigtimedwait_hook(set, info, NULL);
}

static int sigwait_hook(const sigset_t *set, int *number)
{
    int result;
    do
        result = sigtimedwait_hook(set, NULL, NULL);
    while (result < 0 && errno == EINTR);
    if (result < 0)
        return errno;
    *number = result;
    return 0;
}

/* One of ours may have been pending in this thread since the program blocked it. */
static void discard_pending(int number)
{
    int saved_errno = errno;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    siginfo_t info;
    while (syscall(SYS_rt_sigtimedwait, &only, &info, &(struct timespec){0}, NSIG / 8) == number) {
        if (!sampling_signal_is_ours(&info)) {
            sampling_signal_put_back(&info);
            break;
        }
    }
    errno = saved_errno;
}

/* What is read from the descriptor cannot be filtered, so our signal must not get there. */
static int signalfd_hook(int fd, const sigset_t *set, int flags)
{
    int ours = sampling_signal();
    sigset_t allowed = *set;
    bool is_left = sampling_signal_leave_to_waiter(set);
    if (ours && !is_left)
        sigdelset(&allowed, ours);
    else if (ours && sigismember(set, ours))
        discard_pending(ours);
    return REAL(SIGNALFD, signalfd)(fd, &allowed, flags);
}

static native_import imports[IMPORT_COUNT] = {
    [SIGACTION] = {.name = "sigaction",
                   .hook = (native_function)sigaction_hook,
                   .first_call = first_setting},
    [SIGNAL] = {.name = "signal",
                .hook = (native_function)signal_hook,
                .first_call = first_setting},
    [SYSV_SIGNAL] = {.name = "__sysv_signal",
                     .hook = (native_function)sysv_signal_hook,
                     .first_call = first_setting},
    [SIGTIMEDWAIT] = {.name = "sigtimedwait", .hook = (native_function)sigtimedwait_hook},
    [SIGWAIT] = {.name = "sigwait", .hook = (native_function)sigwait_hook},
    [SIGWAITINFO] = {.name = "sigwaitinfo", .hook = (native_function)sigwaitinfo_hook},
    [SIGNALFD] = {.name = "signalfd", .hook = (native_function)signalfd_hook},
};

void signal_hooks_install(void)
{
    native_imports_hook(imports, JFR_COUNT_OF(imports));
}
