#include "agent/cpu/signals.h"

#include "agent/arch/arch.h"
#include "agent/engine/engine.h"
#include "agent/os/guard.h"
#include "agent/os/tasks.h"
#include "agent/recording/lost.h"
#include "agent/sampling/threads.h"
#include "base/macros.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    VALUE_MARK = 0x6a6672,
    /* For the walk. A fault in it adds another of the kernel's frames. */
    WALK_STACK_BYTES = 8 << 10,
};

/* The first two are ignored by default: one that arrives after an exec does not kill the program.
 * That also leaves SIGPROF to other profilers. */
static const int candidates[] = {SIGURG, SIGWINCH, SIGPROF, SIGVTALRM};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int chosen;
static struct sigaction displaced; /* What the chosen signal's action was. */
static _Atomic uint32_t awaited;   /* A bit for each signal that the program waits for. */
static _Atomic pid_t owner;        /* The child of a vfork shares all this, but not the handlers. */
static void (*_Atomic stop_senders)(void);
static _Atomic unsigned changes_under_way[32]; /* By signal: the program's calls that set it. */
static unsigned claims;
static bool has_said_none_is_left;
static _Atomic signal_listener listeners[SIGNAL_SOURCES];

static SIGNAL_SAFE_LOCAL struct {
    int *errno_address;
    /* A preloaded `signal` may call sigaction, and so come from one hook to another. */
    unsigned lock_depth;
} own;

void sampling_signal_lock(sigset_t *saved_mask)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, saved_mask);
    if (own.lock_depth++ == 0)
        pthread_mutex_lock(&lock);
}

void sampling_signal_unlock(const sigset_t *saved_mask)
{
    if (--own.lock_depth == 0)
        pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, saved_mask, NULL);
}

union sigval sampling_signal_value(int number)
{
    return (union sigval){.sival_ptr = (void *)((uintptr_t)VALUE_MARK << 32 | (uint32_t)number)};
}

bool sampling_signal_is_ours(const siginfo_t *info)
{
    if (info->si_code == SI_TIMER || info->si_code == SI_QUEUE)
        return (uintptr_t)info->si_ptr >> 32 == VALUE_MARK;
    return info->si_code == POLL_IN;
}

void sampling_signal_put_back(siginfo_t *info)
{
    if (info->si_code == SI_TKILL)
        syscall(SYS_tgkill, getpid(), task_self(), info->si_signo);
    else if (syscall(SYS_rt_sigqueueinfo, getpid(), info->si_signo, info) != 0)
        kill(getpid(), info->si_signo); /* Only the main thread may repeat any siginfo. */
}

/* As sigismember. The handler calls the C library sparingly, since each of its pages is cold. */
static bool blocks_faults(const sigset_t *mask)
{
#ifdef __SANITIZE_THREAD__
    (void)mask;
    return true; /* It runs a handler late, with every signal blocked. */
#else
    uint64_t first_signals;
    memcpy(&first_signals, mask, sizeof first_signals);
    return first_signals & (1u << (SIGSEGV - 1) | 1u << (SIGBUS - 1));
#endif
}

/* The program's sigaltstack is sized for its own handlers, and often has no guard page. */
static bool has_room_to_walk(const ucontext_t *context)
{
    uintptr_t left = (uintptr_t)context - (uintptr_t)context->uc_stack.ss_sp;
    if (left >= context->uc_stack.ss_size)
        return true;
    return left >= WALK_STACK_BYTES + signal_frame_bytes(context);
}

static void tell_listeners(const siginfo_t *info, ucontext_t *context)
{
    sigset_t before; /* Returning from the handler restores it. */
    if (blocks_faults(&context->uc_sigmask))
        guard_unblock_faults(&before);
    for (size_t source = 0; source < SIGNAL_SOURCES; source++) {
        signal_listener listener = listeners[source];
        if (listener)
            listener(info, (uintptr_t)context);
    }
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    if (!own.errno_address)
        own.errno_address = &errno;
    int saved_errno = *own.errno_address;
    if ((awaited >> number & 1) && !sampling_signal_is_ours(info)) {
        /* It would have reached the waiter, had the agent not unblocked it in this thread. */
        if (threads_has_unblocked_here(number)) {
            sigaddset(&((ucontext_t *)context)->uc_sigmask, number);
            sampling_signal_put_back(info);
        }
    } else if (!has_room_to_walk(context)) {
        /* A wall-clock tick stays owed until the next signal. */
        agent_count_lost("cpu", "thread was on a small sigaltstack",
                         info->si_code != SI_QUEUE && sampling_signal_is_ours(info));
    } else if (agent_enter()) {
        tell_listeners(info, context);
        agent_leave();
    }
    *own.errno_address = saved_errno;
}

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool is_handled_here(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

/* Go takes SIGURG, and its goroutines' stacks are too small for a handler. Otherwise a thread's
 * own stack has more room than its sigaltstack. */
static int stack_flag(void)
{
    struct sigaction urgent;
    return sigaction(SIGURG, NULL, &urgent) == 0 && has_handler(&urgent)
               ? urgent.sa_flags & SA_ONSTACK
               : 0;
}

/* True if the signal is ours afterwards. */
static bool claim(int number)
{
    struct sigaction found;
    if (sigaction(number, NULL, &found) != 0 ||
        (has_handler(&found) && found.sa_sigaction != on_signal))
        return false;
    displaced = has_handler(&found) ? (struct sigaction){.sa_handler = SIG_DFL} : found;
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | stack_flag()};
    /* No other handler may jump out of ours, or find a walk half done. */
    static const int synchronous[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigfillset(&action.sa_mask);
    for (size_t at = 0; at < JFR_COUNT_OF(synchronous); at++)
        sigdelset(&action.sa_mask, synchronous[at]);
    claims++;
    return sigaction(number, &action, NULL) == 0;
}

static uint32_t all_candidates(void)
{
    uint32_t bits = 0;
    for (size_t at = 0; at < JFR_COUNT_OF(candidates); at++)
        bits |= 1u << candidates[at];
    return bits;
}

/* A program that began to wait before the agent came has that signal blocked in its main thread. */
static uint32_t blocked_on_purpose(void)
{
    char mask[24];
    if (!process_read_status("SigBlk", mask, sizeof mask))
        return 0;
    uint32_t blocked = (uint32_t)strtoull(mask, NULL, 16) << 1 & all_candidates();
    return blocked == all_candidates() ? 0 : blocked;
}

static void drop_chosen(void)
{
    if (stop_senders)
        stop_senders();
    chosen = 0;
    threads_unblock_in_new(0);
}

/* This also notices a change that passed by the hooks. */
static void choose(void)
{
    sigset_t saved_mask;
    sampling_signal_lock(&saved_mask);
    if (chosen && !is_handled_here(chosen))
        drop_chosen();
    uint32_t avoided = chosen ? 0 : awaited | blocked_on_purpose();
    for (size_t at = 0; !chosen && at < JFR_COUNT_OF(candidates); at++) {
        int number = candidates[at];
        if (!(avoided >> number & 1) && !changes_under_way[number] && claim(number))
            chosen = number;
    }
    bool is_heard = listeners[SIGNAL_FROM_KERNEL] || listeners[SIGNAL_FROM_AGENT];
    threads_unblock_in_new(is_heard ? chosen : 0);
    sampling_signal_unlock(&saved_mask);
}

static void forget_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    listeners[SIGNAL_FROM_KERNEL] = listeners[SIGNAL_FROM_AGENT] = NULL;
    owner = getpid();
    for (size_t at = 0; at < JFR_COUNT_OF(candidates); at++)
        changes_under_way[candidates[at]] = 0;
}

jfr_status sampling_signal_listen(signal_source source, signal_listener listener, jfr_error *err)
{
    listeners[source] = listener;
    if (!listener) {
        if (!listeners[SIGNAL_FROM_KERNEL] && !listeners[SIGNAL_FROM_AGENT])
            threads_unblock_in_new(0);
        return JFR_OK;
    }
    if (!atomic_exchange(&owner, getpid()))
        pthread_atfork(NULL, NULL, forget_in_child);
    has_said_none_is_left = false;
    choose();
    if (chosen)
        return JFR_OK;
    listeners[source] = NULL;
    return jfr_fail(err, JFR_UNSUPPORTED,
                    "no signal is free for sampling: the program uses SIGURG, SIGWINCH, SIGPROF "
                    "and SIGVTALRM");
}

unsigned sampling_signal_keep(void)
{
    int number = chosen;
    bool is_heard = listeners[SIGNAL_FROM_KERNEL] || listeners[SIGNAL_FROM_AGENT];
    if (!is_heard || (number && is_handled_here(number)))
        return claims;
    choose();
    if (!chosen && !has_said_none_is_left) {
        has_said_none_is_left = true;
        agent_log("the program has taken SIGURG, SIGWINCH, SIGPROF and SIGVTALRM, so running "
                  "threads are not sampled until one of them is free");
    }
    return claims;
}

int sampling_signal(void)
{
    return chosen;
}

void sampling_signal_on_loss(void (*stop)(void))
{
    stop_senders = stop;
}

bool sampling_signal_send(pid_t tid, int value)
{
    sigset_t saved_mask;
    sampling_signal_lock(&saved_mask);
    siginfo_t info = {.si_signo = chosen, .si_code = SI_QUEUE};
    info.si_pid = owner;
    info.si_value = sampling_signal_value(value);
    bool was_sent = chosen && syscall(SYS_rt_tgsigqueueinfo, info.si_pid, tid, chosen, &info) == 0;
    sampling_signal_unlock(&saved_mask);
    return was_sent;
}

bool sampling_signal_is_candidate(int number)
{
    return number > 0 && number < 32 && (all_candidates() >> number & 1) && owner == getpid();
}

static void hand_over(int number)
{
    drop_chosen();
    if (!is_handled_here(number))
        return;
    /* Ignoring a signal discards it wherever it is pending. */
    sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(number, &displaced, NULL);
}

bool sampling_signal_before_change(int number)
{
    if (!sampling_signal_is_candidate(number))
        return false;
    int saved_errno = errno;
    sigset_t saved_mask;
    sampling_signal_lock(&saved_mask);
    changes_under_way[number]++;
    if (number == chosen)
        hand_over(number);
    sampling_signal_unlock(&saved_mask);
    errno = saved_errno;
    return true;
}

void sampling_signal_after_change(int number)
{
    changes_under_way[number]--;
    if (!chosen)
        agent_wake();
}

bool sampling_signal_leave_to_waiter(const sigset_t *set)
{
    uint32_t wanted = 0;
    for (size_t at = 0; at < JFR_COUNT_OF(candidates); at++)
        wanted |= (uint32_t)(sigismember(set, candidates[at]) == 1) << candidates[at];
    if (wanted == all_candidates())
        return false;
    if (!(wanted & ~awaited) || owner != getpid())
        return true;
    sigset_t saved_mask;
    sampling_signal_lock(&saved_mask);
    awaited |= wanted;
    if (wanted >> chosen & 1) {
        drop_chosen();
        agent_wake();
    }
    sampling_signal_unlock(&saved_mask);
    return true;
}
