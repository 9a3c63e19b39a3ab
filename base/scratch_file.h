/* Temporary files, for data that should not stay in memory. */
#ifndef JFRKIT_BASE_SCRATCH_FILE_H
#define JFRKIT_BASE_SCRATCH_FILE_H

#include "base/error.h"

/* A file in $TMPDIR or /tmp that has no name, and is gone when the descriptor is closed. */
jfr_status jfr_scratch_file(int *fd, jfr_error *err);

#endif
