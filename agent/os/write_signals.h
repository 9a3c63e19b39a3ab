/* SIGPIPE and SIGXFSZ end a program by default. Between these two calls, a write of the agent's on
 * one of the program's threads fails with EPIPE or EFBIG instead. */
#ifndef JFRKIT_AGENT_OS_WRITE_SIGNALS_H
#define JFRKIT_AGENT_OS_WRITE_SIGNALS_H

#include <signal.h>

typedef struct {
    sigset_t former_mask, formerly_pending;
} agent_write_signals;

agent_write_signals agent_write_signals_block(void);
void agent_write_signals_restore(const agent_write_signals *signals);

#endif
