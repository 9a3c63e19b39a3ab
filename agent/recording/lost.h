/* The counts of samples that the agent had to drop. They become jfrkit.Lost events. */
#ifndef JFRKIT_AGENT_RECORDING_LOST_H
#define JFRKIT_AGENT_RECORDING_LOST_H

#include <stdint.h>

/* From any thread, and signal-safe. kind is an option's name, such as "cpu", and reason is a few
 * words. Both must be string constants, since their addresses are kept. */
void agent_count_lost(const char *kind, const char *reason, uint64_t count);

/* For the recording thread: resets each count, and passes those above 0 to `take` unless that is
 * NULL. */
void agent_take_lost(void (*take)(void *context, const char *kind, const char *reason,
                                  uint64_t count),
                     void *context);

#endif
