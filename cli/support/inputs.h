/* What the commands that read recordings share. */
#ifndef JFRKIT_CLI_INPUTS_H
#define JFRKIT_CLI_INPUTS_H

#include "cli/support/options.h"
#include "dataset/dataset.h"

option_reader read_jobs, read_time_point;

/* Rows for a table of options, which fill a jfr_dataset_opts. */
#define INPUT_OPTIONS(opts)                                                                        \
    OPTION("jobs", 'j', "N", read_jobs, size_t, &(opts)->jobs,                                     \
           "Use N threads (default: one per processor)"),                                          \
        OPTION_BIT("keep-duplicates", 0, &(opts)->flags, JFR_DATASET_KEEP_DUPLICATES,              \
                   "Count a chunk each time it is met, not once")
#define TIME_RANGE_OPTIONS(opts)                                                                   \
    OPTION("from", 0, "TIME", read_time_point, const char *, &(opts)->from,                        \
           "Leave out events before TIME: ms or 30s or 2m from the start, the same with a minus "  \
           "from the end, epoch ms, hh:mm:ss, or an ISO date"),                                    \
        OPTION("to", 0, "TIME", read_time_point, const char *, &(opts)->to,                        \
               "Leave out events after TIME")

/* Wrong usage if there is no path, or standard input is named twice or is a terminal. */
jfr_status cli_check_inputs(cli_words paths, jfr_error *err);

/* Completes what the options have set, with these inputs and the console as the listener. The
 * caller frees opts->inputs, also after a failure. */
jfr_status cli_set_inputs(jfr_dataset_opts *opts, cli_words paths, jfr_error *err);

/* Opens a dataset on such options. */
jfr_status cli_dataset_open(jfr_dataset **out, jfr_dataset_opts opts, cli_words paths,
                            jfr_error *err);

#endif
