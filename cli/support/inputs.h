/* What the commands that read recordings share. */
#ifndef JFRKIT_CLI_INPUTS_H
#define JFRKIT_CLI_INPUTS_H

#include "cli/support/options.h"
#include "dataset/time_range.h"

/* Zero means default. */
typedef struct {
    unsigned jobs;
    bool keep_duplicates;
} input_settings;

option_reader read_jobs, read_time_point;

/* Rows for a table of options, which fill an input_settings and a time_range. */
#define INPUT_OPTIONS(settings)                                                                    \
    OPTION("jobs", 'j', "N", read_jobs, unsigned, &(settings)->jobs,                               \
           "Use N threads (default: one per processor)"),                                          \
        OPTION_FLAG("keep-duplicates", 0, &(settings)->keep_duplicates,                            \
                    "Count a chunk each time it is met, not once")
#define TIME_RANGE_OPTIONS(range)                                                                  \
    OPTION("from", 0, "TIME", read_time_point, time_point, &(range)->from,                         \
           "Leave out events before TIME: ms or 30s or 2m from the start, the same with a minus "  \
           "from the end, epoch ms, hh:mm:ss, or an ISO date"),                                    \
        OPTION("to", 0, "TIME", read_time_point, time_point, &(range)->to,                         \
               "Leave out events after TIME")

/* Wrong usage if there is no path, or standard input is named twice or is a terminal. */
jfr_status cli_check_inputs(cli_words paths, jfr_error *err);

/* Checks the paths, and makes a scan over them that reports to the console. Close it also after a
 * failure. */
jfr_status cli_walk_open(scan_options *walk, cli_words paths, const input_settings *settings,
                         jfr_error *err);
void cli_walk_close(scan_options *walk);

#endif
