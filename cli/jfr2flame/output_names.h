/* The files of a conversion into a directory, each with an output name of its own. */
#ifndef JFRKIT_CLI_OUTPUT_NAMES_H
#define JFRKIT_CLI_OUTPUT_NAMES_H

#include "base/arena.h"
#include "cli/jfr2flame/arguments.h"

typedef struct {
    char *input;
    const char *output;
    uint64_t size_bytes;
} named_file;

typedef struct {
    JFR_VEC(named_file) files;
    jfr_arena names;
} named_files;

/* Free the plan either way. */
jfr_status named_files_make(named_files *plan, const destination *to, const char *extension,
                            jfr_error *err);
void named_files_free(named_files *plan);

#endif
