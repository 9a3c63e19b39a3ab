/* The name of a recording's file, and a lock on it that keeps other recordings out. */
#ifndef JFRKIT_AGENT_RECORDING_FILE_H
#define JFRKIT_AGENT_RECORDING_FILE_H

#include "base/error.h"

#include <limits.h>
#include <sys/stat.h>

typedef struct {
    char path[PATH_MAX]; /* Absolute. */
    unsigned number;     /* What %n stood for. */
    int fd;              /* Holds the lock; -1 if there is none. */
    struct stat identity;
    bool unused; /* Made by the claim, and not yet written: releasing it removes it. */
} agent_file;

/* Makes the pattern absolute, so that it no longer depends on the working directory. */
jfr_status agent_file_anchor(char pattern[static PATH_MAX], jfr_error *err);

/* Fills in %p (the process id), %t (the time in UTC), %n (the number) and %%. */
jfr_status agent_file_expand(const char *pattern, unsigned number, char path[static PATH_MAX],
                             jfr_error *err);

/* Makes sure that the file can be written, and leaves its contents alone. */
jfr_status agent_file_claim(agent_file *file, const char *pattern, unsigned number, jfr_error *err);
void agent_file_release(agent_file *file);

/* False if the program has closed descriptors that it did not open, as daemons do. */
bool agent_file_is_held(const agent_file *file);

/* Copies the file's first bytes to another, compressed as that one's name asks. Does nothing if
 * the two are the same. */
jfr_status agent_file_copy(const char *source, uint64_t bytes, const char *pattern, jfr_error *err);

#endif
