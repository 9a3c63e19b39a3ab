/* Another process's files, through its folder in /proc. */
#ifndef JFRKIT_CLI_RECORD_PROCESS_FILES_H
#define JFRKIT_CLI_RECORD_PROCESS_FILES_H

#include "base/buffer.h"

/* Opens a path as the process would: from its root or its working directory. -1 leaves the cause in
 * errno. */
int process_open(int proc, const char *path, int flags);

/* Each replaces the buffer's contents with a regular file's, and returns 0 or an errno. The first
 * takes a path as the process would, and the second a name in a folder, such as "maps". */
int process_read(int proc, const char *path, jfr_buffer *content);
int read_in_folder(int folder, const char *name, jfr_buffer *content);

#endif
