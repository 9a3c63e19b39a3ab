/* jfrsync: a recording of the JDK's own recorder, whose chunks go between ours.
 *
 * The JDK's API is called on a thread of its own. A call waits for a safepoint and for the disk,
 * and never returns if the JVM halts meanwhile, while the recording thread must go on draining and
 * be able to finish the file. */
#ifndef JFRKIT_AGENT_SESSION_JFRSYNC_H
#define JFRKIT_AGENT_SESSION_JFRSYNC_H

#include "agent/recording/state.h"

#include <signal.h>

typedef struct agent_jfrsync agent_jfrsync;

/* Starts the JDK's recording, and gives ours the JDK's clock: the parser of JDK 25 reads a whole
 * file by the clock of its first chunk. The thread gets the signal mask. *out is for
 * agent_jfrsync_free, also after a failure. */
jfr_status agent_jfrsync_start(agent_jfrsync **out, agent_recording *recording,
                               const sigset_t *signals, jfr_error *err);

/* Has the JDK end its chunk, or its recording, and opens a file with what it has recorded since the
 * last call. After a failure that waits for the next call. Does nothing if sync is NULL. */
void agent_jfrsync_collect(agent_jfrsync *sync, bool is_last, agent_descriptor *chunks,
                           agent_meanwhile meanwhile);

/* Closes the JDK's recording. Accepts NULL. */
void agent_jfrsync_free(agent_jfrsync *sync);

/* From any thread: the JDK's recorder has shut down, and must not be called or waited for. */
void agent_jfrsync_on_exit(void);

#endif
