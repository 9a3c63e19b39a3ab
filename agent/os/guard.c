#include "agent/os/guard.h"

#include "agent/arch/arch.h"
#include "base/macros.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef void (*fault_handler)(int, siginfo_t *, void *);
typedef int (*sigaction_function)(int, const struct sigaction *, struct sigaction *);

/* The linker's bounds for this library's code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

static SIGNAL_SAFE_LOCAL sigjmp_buf *landing;
static _Atomic sigaction_function set_action = sigaction;

/* A handler that replaced ours may pass faults back to it, as the JVM's does. So each time we go
 * on top it is through another function, a layer, which knows what lay beneath it then: no loop can
 * form.
 *
 * Copies of this library in one process would take the top from each other until their layers ran
 * out. So a tag before each layer's code leads to its fault_layer, and a copy stays where it is if
 * only layers lie above it. Other releases read both: if either changes, so must LAYER_TAG. */
typedef struct {
    struct sigaction beneath[2]; /* For SIGSEGV and SIGBUS. */
} fault_layer;

#define LAYER_TAG 0x013174696b72666a /* "jfrkit1", and a byte that is not text. */

enum {
    LAYERS = 8,
    MAX_LAYERS_ABOVE = 64,
};

/* Stored after a layer is written and loaded before one is read, which orders the two. */
static _Atomic size_t layers_used[2];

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

__attribute__((used, visibility("hidden"))) void
guard_on_fault(int number, siginfo_t *info, void *context, const fault_layer *layer);

void guard_on_fault(int number, siginfo_t *info, void *context, const fault_layer *layer)
{
    uintptr_t pc = context_register((uintptr_t)context, REGISTER_PC);
    if (pc >= (uintptr_t)__ehdr_start && pc < (uintptr_t)__etext && landing && info->si_code > 0) {
        pthread_sigmask(SIG_SETMASK, &((ucontext_t *)context)->uc_sigmask, NULL);
        siglongjmp(*landing, 1);
    }
    (void)atomic_load(&layers_used[number == SIGBUS]);
    pass_on(&layer->beneath[number == SIGBUS], number, info, context);
}

#define DEFINE_LAYER(n)                                                                            \
    __attribute__((used, visibility("hidden"))) fault_layer guard_layer_##n;                       \
    DEFINE_TAGGED_HANDLER(guard_on_fault_##n, LAYER_TAG, guard_layer_##n, guard_on_fault)

DEFINE_LAYER(0);
DEFINE_LAYER(1);
DEFINE_LAYER(2);
DEFINE_LAYER(3);
DEFINE_LAYER(4);
DEFINE_LAYER(5);
DEFINE_LAYER(6);
DEFINE_LAYER(7);

static const fault_handler handlers[LAYERS] = {guard_on_fault_0, guard_on_fault_1, guard_on_fault_2,
                                               guard_on_fault_3, guard_on_fault_4, guard_on_fault_5,
                                               guard_on_fault_6, guard_on_fault_7};

static fault_layer *own_layer(size_t index)
{
    return (fault_layer *)tagged_handler_data((uintptr_t)handlers[index]);
}

/* The kernel reads the new mask before it rejects the operation, so its error tells. */
static bool is_readable_word(uintptr_t address)
{
    int saved_errno = errno;
    bool is_readable = syscall(SYS_rt_sigprocmask, -1, address, NULL, WORD) != 0 && errno == EINVAL;
    errno = saved_errno;
    return is_readable;
}

/* NULL unless the handler is a layer of some copy. Its library may have been unloaded. */
static const fault_layer *layer_of(const struct sigaction *action)
{
    uintptr_t handler = (uintptr_t)action->sa_sigaction, tag = handler - HANDLER_TAG_BYTES;
    if (tag % (2 * HANDLER_TAG_BYTES) != 0 || !is_readable_word(tag) || peek(tag) != LAYER_TAG)
        return NULL;
    return (const fault_layer *)tagged_handler_data(handler);
}

static bool is_own_layer(const struct sigaction *action)
{
    for (size_t index = 0; index < LAYERS; index++) {
        if (action->sa_sigaction == handlers[index])
            return true;
    }
    return false;
}

static bool faults_reach_us(int number, const struct sigaction *action)
{
    for (int above = 0; above < MAX_LAYERS_ABOVE && (action->sa_flags & SA_SIGINFO); above++) {
        if (is_own_layer(action))
            return true;
        const fault_layer *layer = layer_of(action);
        if (!layer)
            break;
        action = &layer->beneath[number == SIGBUS];
    }
    return false;
}

static bool install_for(int number)
{
    struct sigaction current;
    if (set_action(number, NULL, &current) != 0)
        return false;
    if (faults_reach_us(number, &current))
        return true;
    if (layer_of(&current))
        current.sa_flags |= SA_SIGINFO; /* Lost if the program put it back with signal(). */
    size_t which = number == SIGBUS, index = 0;
    while (index < layers_used[which] &&
           own_layer(index)->beneath[which].sa_handler != current.sa_handler)
        index++;
    if (index == LAYERS)
        return false;
    struct sigaction *beneath = &own_layer(index)->beneath[which];
    *beneath = current;
    size_t used = layers_used[which];
    layers_used[which] = JFR_MAX(used, index + 1);
    /* The same mask and flags, so that the handler beneath runs as it expects to. */
    struct sigaction ours = current;
    ours.sa_sigaction = handlers[index];
    ours.sa_flags = (current.sa_flags | SA_SIGINFO) & ~SA_RESETHAND;
    if (set_action(number, &ours, &current) != 0)
        return false;
    if (current.sa_handler != beneath->sa_handler)
        *beneath = current;
    return true;
}

bool guard_install(void)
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
    bool has_segv = install_for(SIGSEGV);
    return install_for(SIGBUS) && has_segv;
}

static void remove_for(int number)
{
    struct sigaction current;
    if (set_action(number, NULL, &current) == 0 && is_own_layer(&current))
        set_action(number, &layer_of(&current)->beneath[number == SIGBUS], NULL);
}

void guard_remove(void)
{
    remove_for(SIGSEGV);
    remove_for(SIGBUS);
}

static bool is_installed_for(int number)
{
    struct sigaction current;
    return set_action(number, NULL, &current) == 0 && faults_reach_us(number, &current);
}

bool guard_is_installed(void)
{
    return is_installed_for(SIGSEGV) && is_installed_for(SIGBUS);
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
