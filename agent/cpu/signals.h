/* The one signal that takes CPU and wall-clock samples. Its handler stays for good, since a signal
 * may still be on its way. */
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

/* For the recording thread. Takes the signal back if the program has reset it, and says once if the
 * program has taken it for itself. Gives how often the handler has been installed. */
unsigned sampling_signal_keep(void);

int sampling_signal(void);

/* With SI_QUEUE as the siginfo's code, and `value` in its si_int. */
bool sampling_signal_send(pid_t tid, int value);

#endif
