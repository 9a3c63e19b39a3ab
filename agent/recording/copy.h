/* Copies of a recording, for `dump` and `stop`. A copy is compressed as its name asks, appears
 * whole or not at all, and never replaces a file that some agent is still writing. */
#ifndef JFRKIT_AGENT_RECORDING_COPY_H
#define JFRKIT_AGENT_RECORDING_COPY_H

#include "base/error.h"

#include <stddef.h>

/* Whole chunks. */
typedef struct {
    const char *path;
    uint64_t offset, end;
} agent_file_range;

/* Called now and then during long work on the recording thread, so that queues do not overflow. */
typedef struct {
    void (*call)(void *context); /* May be NULL. */
    void *context;
} agent_meanwhile;

/* There is at least one range, and all are compressed alike. */
jfr_status agent_copy_ranges(const agent_file_range *ranges, size_t count, const char *path,
                             agent_meanwhile meanwhile, jfr_error *err);

/* Copies one range to the file that the pattern names. Does nothing if that is the same file. */
jfr_status agent_copy_range(agent_file_range range, const char *pattern, agent_meanwhile meanwhile,
                            jfr_error *err);

static inline jfr_status agent_copy_file(const char *source, const char *pattern, jfr_error *err)
{
    return agent_copy_range((agent_file_range){source, 0, INT64_MAX}, pattern, (agent_meanwhile){0},
                            err);
}

#endif
