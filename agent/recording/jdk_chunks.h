/* With jfrsync, the chunks of the JDK's recorder on their way into our file. Each goes in once, and
 * without the events of which we take our own samples. */
#ifndef JFRKIT_AGENT_RECORDING_JDK_CHUNKS_H
#define JFRKIT_AGENT_RECORDING_JDK_CHUNKS_H

#include "agent/recording/destination.h"

typedef struct {
    /* Files that the JDK has written for us, or -1: one to go after our chunk, and one to begin the
     * next file with, since `jfr view` knows only the event types of a file's first chunk. */
    agent_descriptor source, lead;
    JFR_VEC(uint64_t) unwanted_types;
    bool has_own_old_objects;
    int64_t last_start_ticks; /* Of the latest chunk that went in; a source may repeat that one. */
    bool has_inserted;
} agent_jdk_chunks;

/* Between two of our chunks. Closes the source. What is wrong with that is counted as lost, and
 * only the destination can fail. */
jfr_status agent_jdk_chunks_insert(agent_jdk_chunks *jdk, agent_descriptor *source,
                                   agent_destination *to, jfr_error *err);

void agent_jdk_chunks_free(agent_jdk_chunks *jdk);

#endif
