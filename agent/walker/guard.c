#include "agent/walker/guard.h"

#include "agent/walker/x86_64.h"
#include "base/macros.h"

#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>

typedef void (*fault_handler)(int, siginfo_t *, void *);
typedef int (*sigaction_function)(int, const struct sigaction *, struct sigaction *);

/* The linker's bounds for this library's code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

static SIGNAL_SAFE_LOCAL sigjmp_buf *landing;
static _Atomic sigaction_function set_action = sigaction;

/* A handler that replaced ours may pass faults back to it, as the JVM's does. So each time we go
 * on top it is through another function, which knows what lay beneath it then: no loop can form. */
enum {
    LAYERS = 8
};
static struct sigaction beneath[2][LAYERS];
static size_t layers_used[2];

static void pass_on(const struct sigaction *next, int number, siginfo_t *info, void *context)
{
    bool was_sent = info->si_code <= 0;
    if (next->sa_handler == SIG_IGN && was_sent)
        return;
    bool is_fatal = next->sa_handler == SIG_DFL || next->sa_handler == SIG_IGN;
    if (is_fatal || (next->sa_flags & SA_RESETHAND))
        set_action(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (is_fatal && was_sent)
        raise(number); /* A real fault comes again by itself. */
    else if (!is_fatal && (next->sa_flags & SA_SIGINFO))
        next->sa_sigaction(number, info, context);
    else if (!is_fatal)
        next->sa_handler(number);
}

static void on_fault(size_t layer, int number, siginfo_t *info, void *context)
{
    uintptr_t pc = context_register((uintptr_t)context, REGISTER_PC);
    if (pc >= (uintptr_t)__ehdr_start && pc < (uintptr_t)__etext && landing && info->si_code > 0) {
        pthread_sigmask(SIG_SETMASK, &((ucontext_t *)context)->uc_sigmask, NULL);
        siglongjmp(*landing, 1);
    }
    pass_on(&beneath[number == SIGBUS][layer], number, info, context);
}

#define DEFINE_LAYER(layer)                                                                        \
    static void on_fault_##layer(int number, siginfo_t *info, void *context)                       \
    {                                                                                              \
        on_fault(layer, number, info, context);                                                    \
    }

DEFINE_LAYER(0)
DEFINE_LAYER(1)
DEFINE_LAYER(2)
DEFINE_LAYER(3)
DEFINE_LAYER(4)
DEFINE_LAYER(5)
DEFINE_LAYER(6)
DEFINE_LAYER(7)

static const fault_handler handlers[LAYERS] = {on_fault_0, on_fault_1, on_fault_2, on_fault_3,
                                               on_fault_4, on_fault_5, on_fault_6, on_fault_7};

static bool is_ours(const struct sigaction *action)
{
    for (size_t layer = 0; layer < LAYERS; layer++) {
        if (action->sa_sigaction == handlers[layer])
            return action->sa_flags & SA_SIGINFO;
    }
    return false;
}

static void install_for(int number)
{
    struct sigaction current, *known = beneath[number == SIGBUS];
    size_t layer = 0, *used = &layers_used[number == SIGBUS];
    if (set_action(number, NULL, &current) != 0 || is_ours(&current))
        return;
    while (layer < *used && known[layer].sa_handler != current.sa_handler)
        layer++;
    if (layer == LAYERS)
        return;
    *used = JFR_MAX(*used, layer + 1);
    known[layer] = current;
    /* The same mask and flags, so that the handler beneath runs as it expects to. */
    struct sigaction ours = current;
    ours.sa_sigaction = handlers[layer];
    ours.sa_flags = (current.sa_flags | SA_SIGINFO) & ~SA_RESETHAND;
    if (set_action(number, &ours, &current) == 0 && current.sa_handler != known[layer].sa_handler)
        known[layer] = current;
}

void guard_install(void)
{
    static bool has_looked;
    if (!has_looked) {
        /* The JDK's libjsig takes over sigaction, and would put our handler beneath the JVM's. */
        void *direct = dlsym(RTLD_DEFAULT, "JVM_begin_signal_setting")
                           ? dlsym(RTLD_DEFAULT, "__sigaction")
                           : NULL;
        set_action = direct ? (sigaction_function)direct : sigaction;
        has_looked = true;
    }
    install_for(SIGSEGV);
    install_for(SIGBUS);
}

bool guard_is_installed(void)
{
    struct sigaction current;
    return set_action(SIGSEGV, NULL, &current) == 0 && is_ours(&current);
}

bool guard_unblock_faults(sigset_t *before)
{
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    return pthread_sigmask(SIG_UNBLOCK, &faults, before) == 0 &&
           (sigismember(before, SIGSEGV) || sigismember(before, SIGBUS));
}

bool guard_run(void (*work)(void *context), void *context)
{
    sigjmp_buf here, *outer = landing;
    if (sigsetjmp(here, 0)) {
        landing = outer;
        return false;
    }
    landing = &here;
    atomic_signal_fence(memory_order_seq_cst);
    work(context);
    atomic_signal_fence(memory_order_seq_cst);
    landing = outer;
    return true;
}
