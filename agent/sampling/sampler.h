/* Takes stack samples and queues them for the recording thread. Unless a comment says otherwise,
 * these are signal-safe and for use inside the gate, with faults unblocked. */
#ifndef JFRKIT_AGENT_SAMPLING_SAMPLER_H
#define JFRKIT_AGENT_SAMPLING_SAMPLER_H

#include "agent/sampling/records.h"
#include "agent/sampling/ring.h"
#include "agent/sampling/this_thread.h"

/* Walks the stack, and gives the event with its frames in a borrowed buffer; or counts a loss and
 * gives NULL. The buffer goes back with sampler_release. */
sample_record *sampler_capture(const sample_record *event, const walk_start *start);
void sampler_release(sample_record *sample);

/* Queues a copy, or counts a loss and gives false. */
bool sampler_send(const sample_record *sample);

/* All three of the above. */
bool sampler_take(const sample_record *event, const walk_start *start);

/* Queues an event whose only frame is this note. */
void sampler_send_note(const sample_record *event, walk_note note);

/* For a writer that can afford to wait for the reader. */
bool sampler_is_congested(void);

/* The checked description of the JVM, or NULL. */
const hotspot *sampler_vm(void);

/* For the recording thread. */
jfr_status sampler_open(const agent_options *options, jfr_error *err);
void sampler_set_vm(const hotspot *vm);
void sampler_drain(agent_recording *recording);
void sampler_close(void);

#endif
