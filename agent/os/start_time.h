/* When the process began. With the pid, it tells readers which recordings are of one process. */
#ifndef JFRKIT_AGENT_OS_START_TIME_H
#define JFRKIT_AGENT_OS_START_TIME_H

#include <stdint.h>

/* The very number that the JDK's own recordings give. 0 while the JVM has yet to set it, and -1 if
 * it publishes none. For the recording thread, while there is a JVM. */
int64_t agent_jvm_start_epoch_ms(void);

/* By the kernel's account; 0 if unknown. */
int64_t agent_process_start_epoch_ms(void);

#endif
