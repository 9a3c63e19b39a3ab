/* The files behind a list of inputs. */
#ifndef JFRKIT_DATASET_INPUTS_H
#define JFRKIT_DATASET_INPUTS_H

#include "base/arena.h"
#include "base/vec.h"

#include <jfrkit/dataset.h>

typedef struct {
    jfr_input source;
    size_t input;        /* Its index among the inputs. */
    uint64_t size_bytes; /* 0 for a pipe. */
    bool is_pipe;
    bool is_listed; /* It was found in a directory, and not named. */
    bool is_mapped; /* Its source is a copy of a pipe. */
} input_file;

typedef struct {
    JFR_VEC(input_file) list;
    jfr_arena names;
    uint64_t total_bytes; /* 0 if one of them is a pipe. */
    bool has_pipe;
} input_files;

/* Fails if a named input does not exist. Free the list either way. */
jfr_status input_files_list(input_files *files, const jfr_input *inputs, size_t count,
                            jfr_error *err);
void input_files_free(input_files *files);

/* Copies each pipe to a temporary file, so that it can be read again. */
jfr_status input_files_copy_pipes(input_files *files, jfr_error *err);

/* A reader that leaves the loading of chunks to its caller. */
jfr_status input_file_open(const input_file *file, jfr_reader **reader, jfr_error *err);

/* Fails with JFR_INVALID if the output is the same regular file. */
jfr_status input_refuse_as_output(const jfr_input *input, const char *output, jfr_error *err);

#endif
