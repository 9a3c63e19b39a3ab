/* The process's one session: commands from any thread, carried out by the recording thread. */
#ifndef JFRKIT_AGENT_SESSION_SESSION_H
#define JFRKIT_AGENT_SESSION_SESSION_H

#include "agent/session/recorder.h"

/* Keeps the library loaded, and readies it for exit and fork. Again, it does nothing. */
void agent_session_init_once(void);

/* Waits until the options' action is done. */
void agent_session_execute(const agent_options *options, agent_outcome *outcome);

bool agent_session_is_running(void);

/* Waits until the recording, if there is one, has attached to the JVM. */
void agent_session_on_vm_init(void);

#endif
