/* jfrkit: controls the profiling agent, libjfrkit-agent.so, from the process that it profiles.
 * SPDX-License-Identifier: Apache-2.0
 *
 * There is one recording at a time in a process, with or without a JVM. These functions may be
 * called from any thread, but not from a signal handler or a JVMTI callback. They wait until the
 * work is done, and never print. A forked child has no recording until it starts its own. */
#ifndef JFRKIT_AGENT_H
#define JFRKIT_AGENT_H

#include <jfrkit/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What a command has to say, for a person. */
typedef struct {
    char text[1024]; /**< One line. */
} jfr_agent_reply;

/** Runs a command as -agentpath takes it, such as "start,alloc,file=app.jfr" or "status".
 *  reply and err may be NULL. Fails with JFR_INVALID (a wrong option, or a command that does not
 *  fit the state), JFR_UNSUPPORTED (this JVM or machine cannot do it), JFR_IO or JFR_NOMEM. */
JFR_API jfr_status jfr_agent_execute(const char *command, jfr_agent_reply *reply, jfr_error *err);

/** Starts a recording with options such as "event=cpu,file=app.jfr". */
JFR_API jfr_status jfr_agent_start(const char *options, jfr_error *err);

/** Takes a snapshot of old objects and finishes the chunk, so that the file holds everything up
 *  to now. The recording goes on. */
JFR_API jfr_status jfr_agent_dump(jfr_error *err);

/** Finishes the file. If the recording has ended by itself for a failure, gives that failure. */
JFR_API jfr_status jfr_agent_stop(jfr_error *err);

JFR_API bool jfr_agent_is_recording(void);

#ifdef __cplusplus
}
#endif

#endif
