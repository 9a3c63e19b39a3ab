/* A recording's file: its name, its descriptor, a lock that keeps other recordings out, and what
 * others have done to it meanwhile. */
#ifndef JFRKIT_AGENT_RECORDING_FILE_H
#define JFRKIT_AGENT_RECORDING_FILE_H

#include "agent/os/descriptors.h"
#include "base/error.h"
#include "writer/destination.h"

#include <limits.h>
#include <sys/stat.h>

typedef struct {
    char path[PATH_MAX];         /* Absolute. */
    unsigned number;             /* What %n stood for. */
    agent_descriptor descriptor; /* Holds the lock; -1 if there is none. */
    struct stat identity;
    uint64_t size;           /* As the agent has left it. */
    bool has_missed_write;   /* So it cannot be continued. */
    bool survives_full_disk; /* Lack of room sets full_error, and is no failure of the writer. */
    int full_error;
    bool trusts_size, watches_path;
    bool unused; /* Made by the claim, and not yet written: releasing it removes it. */
} agent_file;

typedef enum {
    AGENT_FILE_INTACT,
    AGENT_FILE_MOVED, /* It is intact, but the path no longer leads to it. */
    AGENT_FILE_REMOVED,
    AGENT_FILE_EMPTIED,
    AGENT_FILE_OVERWRITTEN,
    AGENT_FILE_CLOSED, /* By the program, and it cannot be opened again. */
    AGENT_FILE_FULL,   /* It is valid, but a write found no room, and later ones are discarded. */
} agent_file_state;

/* Makes the pattern absolute, so that it no longer depends on the working directory. */
jfr_status agent_file_anchor(char pattern[static PATH_MAX], jfr_error *err);

/* Fills in %p (the process id), %t (the time in UTC), %n (the number) and %%. */
jfr_status agent_file_expand(const char *pattern, unsigned number, char path[static PATH_MAX],
                             jfr_error *err);

/* Makes sure that the file can be written, and leaves its contents alone. */
jfr_status agent_file_claim(agent_file *file, const char *pattern, unsigned number, jfr_error *err);

/* The same, but it never takes a file that exists: %n skips those, or else the name is that of a
 * successor. */
jfr_status agent_file_claim_new(agent_file *file, const char *pattern, unsigned number,
                                jfr_error *err);

/* Creates a file to go on in: under the former one's path, or if something is there, with -1, -2
 * and so on added to the name. */
jfr_status agent_file_claim_successor(agent_file *file, const agent_file *former, jfr_error *err);

/* Fails, and leaves the contents alone, if there is no room for the start of a recording. */
jfr_status agent_file_empty(agent_file *file, jfr_error *err);

/* In place of emptying it: goes on after its last whole chunk. */
jfr_status agent_file_seek_end(agent_file *file, jfr_error *err);

/* False, with errno, if close() reports a failed write. */
bool agent_file_release(agent_file *file);

/* Opens the file again if the program has closed the descriptor, as daemons do. */
agent_file_state agent_file_check(agent_file *file);

/* As in "x.jfr was removed". */
const char *agent_file_state_text(agent_file_state state);

/* For a moved file that has no successor: takes its new path, if that can be found. */
void agent_file_follow(agent_file *file);

/* What a writer needs to write to it. The file must stay at its address. */
jfr_borrowed_file agent_file_lend(agent_file *file);

/* Whether an errno means that a disk, a quota or the limit on a file's size is used up. */
bool agent_is_out_of_room(int os_error);

#endif
