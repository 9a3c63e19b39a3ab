/* Turns queued samples into events. For the recording thread. */
#ifndef JFRKIT_AGENT_SAMPLING_SAMPLE_WRITER_H
#define JFRKIT_AGENT_SAMPLING_SAMPLE_WRITER_H

#include "agent/sampling/records.h"

void sample_writer_write(agent_recording *recording, const sample_record *sample);

/* How many have been written, in all recordings. */
int64_t sample_writer_cpu_samples(void);

/* Writes how many stacks could not be finished, and forgets the chunk's ids. */
void sample_writer_end_chunk(agent_recording *recording);

void sample_writer_free(void);

/* Starts afresh without freeing: the child of a fork may have caught anything half changed. */
void sample_writer_abandon(void);

#endif
