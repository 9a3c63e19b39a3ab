/* The agent's messages. */
#ifndef JFRKIT_AGENT_OS_LOG_H
#define JFRKIT_AGENT_OS_LOG_H

#include "base/buffer.h"
#include "base/error.h"

/* One line on standard error, after "jfrkit: ". */
void agent_log(const char *format, ...) JFR_PRINTF(1, 2);

/* From any thread: a failure raises no signal. */
bool agent_write_text(int fd, const jfr_buffer *line);

#endif
