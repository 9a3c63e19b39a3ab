/* The process's one session: commands from any thread, carried out by the recording thread. */
#ifndef JFRKIT_AGENT_SESSION_SESSION_H
#define JFRKIT_AGENT_SESSION_SESSION_H

#include "agent/options.h"

typedef struct {
    jfr_error error;     /* Its message is also there for a success. */
    char file[PATH_MAX]; /* The recording's; empty if there is none. */
} agent_outcome;

/* Keeps the library loaded, and readies it for exit and fork. Again, it does nothing. */
void agent_session_init_once(void);

/* Waits until the options' action is done. */
void agent_session_execute(const agent_options *options, agent_outcome *outcome);

bool agent_session_is_running(void);

/* Waits until the recording, if there is one, has met the JVM. */
void agent_session_on_vm_init(void);

/* Stops the recording as the JVM dies, and keeps later ones away from that JVM. */
void agent_session_on_vm_death(void);

/* The recording thread's side. It begins with a start to answer. */

/* The command that waits for an answer, or NULL. With no action it asks for a look at the JVM. */
const agent_options *agent_session_request(void);
void agent_session_answer(const agent_outcome *outcome);

/* The thread's last deed, which answers a start or a stop. */
void agent_session_ended(const agent_outcome *outcome);

/* recorder.c */
void *agent_recorder_main(void *unused);

#endif
