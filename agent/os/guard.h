/* Reading memory that may not be there. The guard's handler for SIGSEGV and SIGBUS lies on top of
 * whatever was installed, and passes on every fault that is not the agent's. */
#ifndef JFRKIT_AGENT_OS_GUARD_H
#define JFRKIT_AGENT_OS_GUARD_H

#include "agent/arch/peek.h"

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

#endif
