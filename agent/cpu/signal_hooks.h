/* Hooks on the calls by which a program takes a signal, so that it never gets one of ours. */
#ifndef JFRKIT_AGENT_CPU_SIGNAL_HOOKS_H
#define JFRKIT_AGENT_CPU_SIGNAL_HOOKS_H

/* For good. For the recording thread. */
void signal_hooks_install(void);

#endif
