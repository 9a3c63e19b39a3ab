/* The files that a recording has finished, and where their chunks begin: what a ring deletes, and
 * what a dump of the recent past is made of. Zeroed means empty. */
#ifndef JFRKIT_AGENT_RECORDING_HISTORY_H
#define JFRKIT_AGENT_RECORDING_HISTORY_H

#include "agent/recording/copy.h"
#include "agent/recording/file.h"
#include "base/vec.h"

typedef struct {
    int64_t time;
    uint64_t offset;
} agent_chunk_start;

typedef JFR_VEC(agent_chunk_start) agent_chunk_starts;

typedef struct {
    char *path;
    struct stat identity; /* As the agent left it. */
    int64_t ended;
    agent_chunk_starts starts;
} agent_past_file;

typedef struct {
    JFR_VEC(agent_past_file) files; /* Oldest first. */
    uint64_t bytes;
    agent_chunk_starts starts; /* Of the current file. */
} agent_history;

typedef JFR_VEC(agent_file_range) agent_file_ranges;

void agent_history_add_chunk(agent_history *history, agent_chunk_start start);

/* The current file is over, and released. It is kept in mind only if its path still leads to it. */
void agent_history_end_file(agent_history *history, const agent_file *file, int64_t ended);

/* Drops the oldest file, and deletes it if asked to, unless someone has changed or replaced it. */
void agent_history_drop_oldest(agent_history *history, bool deletes);

/* Finds the chunks that reach past *since, and sets that to the start of the first. Those of the
 * current file end at `end`. The ranges borrow their paths. False when memory runs out. */
bool agent_history_find(const agent_history *history, const agent_file *current, uint64_t end,
                        int64_t *since, agent_file_ranges *ranges);

void agent_history_free(agent_history *history);

#endif
