/* The session's side of agent_enter. */
#ifndef JFRKIT_AGENT_ENGINE_GATE_H
#define JFRKIT_AGENT_ENGINE_GATE_H

#include "agent/engine/engine.h"

void agent_gate_open(agent_recording *recording);

/* Waits for those inside to leave. False if one has not after some seconds, as when a debugger has
 * suspended it: then nothing that it can reach may ever be freed. */
bool agent_gate_close(void);

/* Says whether the calling thread is the recording thread from now on. */
void agent_set_recording_thread(bool is);

void agent_gate_forked(void);

#endif
