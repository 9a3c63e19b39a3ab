/* Where a recording's chunks go: one file, a loop of files, or a ring, which is a loop that deletes
 * its oldest files. It knows nothing of what is in a chunk. For the recording thread.
 *
 * A loop outlasts a full disk: the file stays as its last good write left it, later writes are
 * discarded, and the recording goes on in a new file once there is room. */
#ifndef JFRKIT_AGENT_RECORDING_DESTINATION_H
#define JFRKIT_AGENT_RECORDING_DESTINATION_H

#include "agent/options.h"
#include "agent/recording/history.h"

typedef struct {
    const agent_options *options;
    char pattern[PATH_MAX]; /* Absolute. */
    agent_file file;
    jfr_writer *writer;
    agent_history history;
    uint64_t finished_bytes; /* Where the file's current chunk begins. */
    uint64_t inserted_bytes; /* Of the JDK's chunk just before it, with which a dump begins. */
    bool is_being_copied;    /* So no file is deleted. */
    int64_t checked_at;
    int64_t written_at;            /* About when the last write succeeded. */
    agent_file_state interruption; /* Why the file lacks the start of the recording, if it does. */
    int64_t resumed_at;
} agent_destination;

/* A file to go on in. */
typedef struct {
    agent_file file; /* Claimed; or with no descriptor, which means the emptied file in use. */
    agent_file_state interruption;
    bool takes_chunk_along; /* The chunk is still whole in memory, and the old file is gone. */
} agent_next_file;

/* Makes sure that the first file can be written, and leaves its contents alone. */
jfr_status agent_destination_claim(agent_destination *to, const agent_options *options,
                                   jfr_error *err);
/* Empties the file, unless the options append to it, and lends it to the writer. */
jfr_status agent_destination_open(agent_destination *to, jfr_writer *writer, jfr_error *err);
/* After the first write has succeeded. */
void agent_destination_confirm(agent_destination *to);
jfr_status agent_destination_close(agent_destination *to, jfr_error *err);
void agent_destination_free(agent_destination *to);

static inline bool agent_destination_is_full(const agent_destination *to)
{
    return to->file.full_error != 0;
}

/* If so, a flush writes nothing. */
bool agent_destination_takes_whole_chunks(const agent_destination *to);

/* Whether the file has its share of maxsize, so that the next one is due early. */
bool agent_destination_is_outgrown(const agent_destination *to);

/* Before the chunk's first write. */
void agent_destination_begin_chunk(agent_destination *to, int64_t now);

/* After each flush: deletes the files that are beyond maxage and maxsize. */
void agent_destination_prune(agent_destination *to, int64_t now);

/* What has happened to the file. Unless `at_once`, it looks only twice a second. */
agent_file_state agent_destination_check(agent_destination *to, bool at_once);

/* Claims the loop's next file if the state is intact or full, and otherwise one in place of the
 * current file. JFR_END means to stay with the current file for now. */
jfr_status agent_destination_claim_next(agent_destination *to, agent_file_state state,
                                        agent_next_file *next, jfr_error *err);

/* Lends the next file to the writer, for what was recorded from `since` on. Takes it also when it
 * fails. */
jfr_status agent_destination_switch(agent_destination *to, agent_next_file *next, int64_t since,
                                    jfr_error *err);

/* Copies the finished chunks that reach past *since, and sets that to the start of the first.
 * `meanwhile` may flush, but not end a chunk. */
jfr_status agent_destination_copy_since(agent_destination *to, int64_t *since, const char *path,
                                        agent_meanwhile meanwhile, jfr_error *err);

#endif
