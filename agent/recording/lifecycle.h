/* A recording from its first chunk to its last, and the bounds on its memory. For the session. */
#ifndef JFRKIT_AGENT_RECORDING_LIFECYCLE_H
#define JFRKIT_AGENT_RECORDING_LIFECYCLE_H

#include "agent/recording/state.h"

/* Claims the file, and leaves what is in it as it is until agent_recording_open. */
jfr_status agent_recording_new(agent_recording **out, const agent_options *options, jfr_error *err);
jfr_status agent_recording_open(agent_recording *recording, int64_t began, jfr_error *err);

/* After the engines' drain: writes what was posted, and frees unused memory. */
void agent_recording_tend(agent_recording *recording);
bool agent_recording_chunk_is_due(const agent_recording *recording, int64_t now);
/* When to wake at the latest, for a flush or a new chunk. */
int64_t agent_recording_next_duty(const agent_recording *recording, int64_t now);
jfr_status agent_recording_flush_if_due(agent_recording *recording, int64_t now, jfr_error *err);

/* These three end the chunk. A switch takes the next file also when it fails. */
jfr_status agent_recording_rotate(agent_recording *recording, jfr_error *err);
jfr_status agent_recording_switch(agent_recording *recording, agent_next_file *next,
                                  jfr_error *err);
jfr_status agent_recording_close(agent_recording *recording, jfr_error *err);

void agent_recording_free(agent_recording *recording);

#endif
