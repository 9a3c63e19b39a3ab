/* Reading memory that may not be there. The guard's handler for SIGSEGV and SIGBUS lies on top of
 * whatever was installed, and passes on every fault that is not the agent's. */
#ifndef JFRKIT_AGENT_OS_GUARD_H
#define JFRKIT_AGENT_OS_GUARD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Other models of thread-local storage may allocate on first use. */
#define SIGNAL_SAFE_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Installs the handler, or puts it back on top. False once it has been replaced by too many
 * different ones. For one thread at a time. */
bool guard_install(void);

/* Puts back the handlers that lay beneath, unless another has gone on top meanwhile. */
void guard_remove(void);

/* The rest is signal-safe. */

/* False while either signal may not reach our handler: then nothing may be risked. */
bool guard_is_installed(void);

/* A fault kills a thread that has it blocked. True if `before` is to be restored afterwards. */
bool guard_unblock_faults(sigset_t *before);

/* False if the work was abandoned at a fault. It must hold no lock, and must not hand doubtful
 * pointers to the C library. Calls may nest. */
bool guard_run(void (*work)(void *context), void *context);

/* Loads for guarded work. Sanitizers stay out: other threads' and dead frames' memory is fair. */
#define DEFINE_PEEK(name, type)                                                                    \
    __attribute__((no_sanitize("address", "thread", "undefined"))) static inline type name(        \
        uintptr_t address)                                                                         \
    {                                                                                              \
        typedef type unaligned __attribute__((aligned(1), may_alias));                             \
        return *(const volatile unaligned *)address;                                               \
    }

DEFINE_PEEK(peek8, uint8_t)
DEFINE_PEEK(peek16, uint16_t)
DEFINE_PEEK(peek32, uint32_t)
DEFINE_PEEK(peek, uintptr_t) /* NOLINT(clang-analyzer-core.NullDereference): it may well be. */

static inline uintptr_t peek_slot(uintptr_t base, intptr_t slot)
{
    return peek(base + (uintptr_t)slot * sizeof(uintptr_t));
}

static inline bool peek_starts_with(uintptr_t address, const char *prefix)
{
    while (*prefix && peek8(address++) == (uint8_t)*prefix)
        prefix++;
    return !*prefix;
}

#endif
