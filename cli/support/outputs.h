/* Outputs with manners: never an input, no binary on a terminal, nothing left after a signal. Any
 * thread may call these. */
#ifndef JFRKIT_CLI_OUTPUTS_H
#define JFRKIT_CLI_OUTPUTS_H

#include "base/output.h"
#include "cli/support/options.h"

typedef struct {
    jfr_output_opts file;
    bool binary; /* Compressed output always is. */
} cli_output_opts;

/* Wrong usage (JFR_INVALID) if path is one of the inputs, or a recording in a directory among them.
 */
jfr_status cli_check_not_an_input(const char *path, cli_words inputs, jfr_error *err);

/* Wrong usage if a report would replace a recording, as after `--out *.jfr`. */
jfr_status cli_check_not_a_recording(const char *path, jfr_error *err);

/* Fails while an agent holds its lock on the file: it would go on writing to the replaced one. */
jfr_status cli_check_not_being_recorded(const char *path, jfr_error *err);

/* Wrong usage if the name promises an archive, or a compression that is never written. */
jfr_status cli_check_ending(const char *path, jfr_error *err);

/* Makes the checks for inputs and the ending, and refuses binary output to a terminal. path may be
 * "-". After a failure *out is NULL. */
jfr_status cli_output_open(jfr_output **out, const char *path, cli_words inputs,
                           cli_output_opts opts, jfr_error *err);

/* Commits the output if status is JFR_OK and abandons it otherwise, and gives the status of it
 * all. output and bytes_written may be NULL. */
jfr_status cli_output_close(jfr_output *output, jfr_status status, uint64_t *bytes_written,
                            jfr_error *err);

/* Outputs that appear together or not at all. Zeroed means empty. */
typedef JFR_VEC(jfr_output *) cli_output_set;

/* Adds an output that has been written to its end. It takes the output also when it fails. */
jfr_status cli_output_set_aside(cli_output_set *set, jfr_output *output, jfr_error *err);

/* As cli_output_close(), for all of them. */
jfr_status cli_output_set_close(cli_output_set *set, jfr_status status, jfr_error *err);

/* Makes a directory for outputs, and its parents, unless it exists. */
jfr_status cli_make_directory(const char *path, jfr_error *err);

#endif
