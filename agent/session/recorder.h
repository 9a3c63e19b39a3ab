/* The recording thread. It alone touches the file, so a slow disk holds up nobody else. */
#ifndef JFRKIT_AGENT_SESSION_RECORDER_H
#define JFRKIT_AGENT_SESSION_RECORDER_H

#include "agent/options.h"

#include <signal.h>

typedef struct {
    jfr_error error;     /* Its message is also there for a success. */
    char file[PATH_MAX]; /* The recording's; empty if there is none. */
} agent_outcome;

/* Where the thread gets its commands. The first is a start. */
typedef struct {
    /* The command that waits for an answer, or NULL. With no action it asks for a look at the JVM.
     */
    const agent_options *(*request)(void);
    void (*answer)(const agent_outcome *outcome);
    /* The thread's last call, which answers a start or a stop. */
    void (*ended)(const agent_outcome *outcome);
    sigset_t callers_signals; /* The mask of the thread that asked for the start. */
} agent_commands;

/* For pthread_create, with an agent_commands. */
void *agent_recorder_main(void *commands);

#endif
