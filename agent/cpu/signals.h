/* The one signal that takes CPU and wall-clock samples. Its handler stays until the program wants
 * the signal, since one may still be on its way. Sampling then moves to another. */
#ifndef JFRKIT_AGENT_CPU_SIGNALS_H
#define JFRKIT_AGENT_CPU_SIGNALS_H

#include "base/error.h"

#include <signal.h>

/* Runs inside the gate, with faults unblocked and errno saved. It hears the other source's signals
 * too, since the kernel may drop one of its own that comes while another is pending. */
typedef void (*signal_listener)(const siginfo_t *info, uintptr_t context);

typedef enum {
    SIGNAL_FROM_KERNEL, /* A timer or a perf event. */
    SIGNAL_FROM_AGENT,
    SIGNAL_SOURCES,
} signal_source;

/* For the recording thread. The listener is NULL to stop. */
jfr_status sampling_signal_listen(signal_source source, signal_listener listener, jfr_error *err);

/* For the recording thread. Finds a signal again if the program has reset or taken ours, and says
 * once if none is left. Gives how often the handler has been installed. */
unsigned sampling_signal_keep(void);

/* 0 while there is none. It changes only under the lock. */
int sampling_signal(void);

/* The lock blocks all signals, so a handler may take it. Its holder must not allocate. */
void sampling_signal_lock(sigset_t *saved_mask);
void sampling_signal_unlock(const sigset_t *saved_mask);

/* `stop_senders` runs under the lock, before the program gets the signal. */
void sampling_signal_on_loss(void (*stop_senders)(void));

/* What a signal of ours carries. The number comes back in si_int. */
union sigval sampling_signal_value(int number);
bool sampling_signal_is_ours(const siginfo_t *info);

/* With SI_QUEUE as the siginfo's code, and `value` in its si_int. */
bool sampling_signal_send(pid_t tid, int value);

/* The rest is for the hooks on the program's calls, and is signal-safe. */

/* Whether the signal is one that the agent may use, in a process where it has used one. */
bool sampling_signal_is_candidate(int number);

/* Around the program's setting of a signal's action. The second is due if the first gives true. */
bool sampling_signal_before_change(int number);
void sampling_signal_after_change(int number);

/* Before the program waits for these signals. False if ours stays among them, because the set has
 * all the candidates: a program that waits for everything has no particular use for them. */
bool sampling_signal_leave_to_waiter(const sigset_t *set);

/* Queues a signal again that was not meant for the agent. */
void sampling_signal_put_back(siginfo_t *info);

#endif
